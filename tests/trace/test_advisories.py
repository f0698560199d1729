import json
from itertools import pairwise

import pytest
import yaml

from commit_miner.errors import MinerError
from commit_miner.history import Repository
from commit_miner.trace.advisories.records import MAX_CHARACTERS, parse_advisory
from commit_miner.trace.releases import parse_version, read_tags, tags_of

SHA = "0123456789abcdef0123456789abcdef01234567"
OSV = {
    "id": "PYSEC-2026-7",
    "aliases": ["CVE-2025-1234"],
    "details": "A long header overflows a buffer.",
    "published": "2026-01-02T00:00:00Z",
    "affected": [
        {
            "package": {"name": "parser", "ecosystem": "PyPI"},
            "ranges": [
                {"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.10"}]},
                {"type": "GIT", "events": [{"introduced": "0"}, {"fixed": SHA}]},
            ],
        }
    ],
    "database_specific": {"cwe_ids": ["CWE-787"]},
}
CVE = {
    "cveMetadata": {"cveId": "CVE-2025-1234", "datePublished": "2026-01-02T00:00:00"},
    "containers": {
        "cna": {
            "descriptions": [{"lang": "en", "value": OSV["details"]}],
            "affected": [
                {"product": "parser", "versions": [{"status": "affected", "version": "< 1.10"}]}
            ],
            "problemTypes": [{"descriptions": [{"cweId": "CWE-787"}]}],
            "references": [{"url": f"https://example.com/parser/commit/{SHA}"}],
        }
    },
}


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(OSV),
        "\ufeff" + json.dumps([OSV], indent=2).replace("\n", "\r\n"),
        yaml.safe_dump(OSV).replace("'1.10'", "1.10"),
        json.dumps(CVE),
        f"```json\n{json.dumps(OSV)}\n```\n",
    ],
    ids=["osv", "as saved on windows", "yaml", "cve", "fenced"],
)
def test_each_kind_of_record_gives_the_same_facts(text):
    advisory = parse_advisory(text)
    assert (advisory.text, advisory.packages) == (OSV["details"], ("parser",))
    assert (advisory.fixed, advisory.cwes, advisory.commits) == (("1.10",), ("CWE-787",), (SHA,))
    assert (advisory.published, advisory.year) == (1_767_312_000, 2025)
    assert "CVE-2025-1234" in advisory.ids


@pytest.mark.parametrize(
    ("text", "fixed", "last_affected"),
    [
        ("Parser before 1.2.3 and 2.x prior to v2.0.1 crashes.", ("1.2.3", "2.0.1"), ()),
        ("This is patched in Waitress 2.1.1.", ("2.1.1",), ()),
        ("Version 0.3.8 contains a patch for this.", ("0.3.8",), ()),
        ("Parser through 1.2.3 crashes.", (), ("1.2.3",)),
        ("Parser 1.2.3 and earlier crash. Upgrade to 1.3.0rc1.", ("1.3.0rc1",), ("1.2.3",)),
        ("[Security] HTTP 1.1 requests crash it.", (), ()),
    ],
)
def test_versions_are_read_from_prose(text, fixed, last_affected):
    advisory = parse_advisory(text)
    assert (advisory.fixed, advisory.last_affected) == (fixed, last_affected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (json.dumps(OSV)[:-9], "well-formed"),
        ('{"a":' * 100_000, "well-formed"),
        ("id: X\ndetails: 'open\n", "well-formed"),
        ("id: X\ndetails: &a [x, x]\naliases: [*a, *a]\n", "aliases"),
        ("id: X\ndetails: " + "[" * 100, "too deeply"),
        (json.dumps([OSV, OSV]), "not one OSV"),
        ('{"id": "X", "affected": 7, "details": {}}', "describes nothing"),
        (" \n", "describes nothing"),
        ("x" * (MAX_CHARACTERS + 1), "over the limit"),
    ],
    ids=range(9),
)
def test_bad_records_are_refused(text, cause):
    with pytest.raises(MinerError, match=cause):
        parse_advisory(text)


@pytest.mark.parametrize(
    "tag",
    [
        "v7.61.0",
        "7.61",
        "curl-7_61_0",
        "log4j-7.61.0",
        "rel/v7.61.0.Final",
        "R_7_61",
        "v7.61.0+incompatible",
    ],
)
def test_a_tag_is_a_version_however_it_is_spelled(tag):
    assert parse_version(tag) == parse_version("7.61.0")


def test_versions_sort_as_releases_do():
    order = [
        "1.9",
        "1.10.dev1",
        "1.10a2",
        "v1.10.0-beta.1",
        "1.10rc2",
        "1.10-RC10",
        "1.10",
        "1.10a",
    ]
    assert all(a < b for a, b in pairwise(map(parse_version, order)))


def test_a_monorepo_package_gets_its_own_tags(repo):
    sha = repo.commit("Start", {"README": "x\n"})
    for name in ("v1.0.0", "v1.1.0", "v1.2.0", "client/v1.0.0", "client/v1.1.0", "nightly"):
        repo.git("tag", name, sha)
    tags, wanted = read_tags(Repository.open(repo)), [parse_version("1.1.0")]
    names = {
        package: [tag.name for tag in tags_of(tags, [package], wanted)]
        for package in ("example.com/app", "example.com/app/client")
    }
    assert names == {
        "example.com/app": ["v1.0.0", "v1.1.0", "v1.2.0"],
        "example.com/app/client": ["client/v1.0.0", "client/v1.1.0"],
    }
