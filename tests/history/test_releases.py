import random
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.history import Repository, Selection, select
from commit_miner.history.git import GitError
from commit_miner.history.releases import Releases, Tag, parse_version, upstream_version
from commit_miner.history.releases.packages import releases_of
from commit_miner.history.releases.tags import numbered


@pytest.fixture
def releases(repo):
    """Tags in order of time; those joined by `=` share a commit."""

    def releases(names, **wanted):
        groups = enumerate(names.split())
        tags = [Tag(name, f"{at:040}", at) for at, group in groups for name in group.split("=")]
        return Releases(Repository.open(repo), tags=tags, **wanted)

    return releases


def names(releases):
    return " ".join(release.tag for release in releases)


def test_versions_sort_as_releases_do():
    order = """0.9.8 0.9.8a 0.9.8z 0.9.8za 0.9.8zb 1.9 1.10.dev1 1.10a2 v1.10.0-beta.1 1.10rc2
    1.10-RC10 1.10 1.10.post1 7.1.0-9 7.1.0-30 7.1.1-0 7.7p1 7.7p2"""
    assert all(a < b for a, b in pairwise(map(parse_version, order.split())))


@pytest.mark.parametrize(
    ("tags", "version", "expected"),
    [
        ("v7.61.0", "7.61", "v7.61.0"),
        ("curl-7_60_0 curl-7_61_0", "7.61.0", "curl-7_61_0"),
        ("log4j-2.17.0 rel/2.17.1", "2.17.0", "log4j-2.17.0"),
        ("netty-4.1.9.Final", "4.1.9", "netty-4.1.9.Final"),
        ("V_7_7_P1 V_7_7_P2", "7.7", "V_7_7_P1"),
        ("V_7_7_P1 V_7_7_P2", "7.7p2", "V_7_7_P2"),
        ("json-c-0.13-20171207 json-c-0.14-20200419", "0.14", "json-c-0.14-20200419"),
        ("OpenSSL_0_9_8za OpenSSL_0_9_8zb", "0.9.8zb", "OpenSSL_0_9_8zb"),
        ("7.1.0-29 7.1.0-30", "7.1.0-30", "7.1.0-30"),
        ("LIBXML2_2_6_9 LIBXML2_2_7", "2.7", "LIBXML2_2_7"),
        ("libssh2-1.9.0", "1.9.0", "libssh2-1.9.0"),
        ("FILE5_47 FILE5_48", "5.48", "FILE5_48"),
        ("REL9_6_1_2 REL9_6_2", "9.6.2", "REL9_6_2"),
        ("r1rv83 r1rv84", "1.84.0", "r1rv84"),
        ("neomutt-20180716", "2018-07-16", "neomutt-20180716"),
        ("v254 v255 v255.1", "255", "v255"),
        ("v2.0.0-rc.1 v2.0.0", "2.0.0rc1", "v2.0.0-rc.1"),
        ("v20.10.3", "v20.10.3+incompatible", "v20.10.3"),
        ("v32.0.0", "32.0.0-jre", "v32.0.0"),
        ("v1.2.0-rc1 v1.2.1", "1.2.0", None),
        ("v1.2.0", "1.2.0rc1", None),
        ("v1.2.0", "1.2.0-1", None),
        ("OpenSSL_1_0_2a", "1.0.2", None),
        ("7.1.0-0 7.1.0-30", "7.1.0-31", None),
        ("cart@1.0.0 till@1.0.0", "1.0.0", None),
    ],
)
def test_a_version_finds_its_tag_or_none(releases, tags, version, expected):
    found = releases(tags).find(version)
    assert (found and found.tag) == expected


def test_a_distribution_s_version_finds_upstream_s_tag(releases):
    assert upstream_version("1:8.4p1-5+deb11u1") == "8.4p1"
    known = releases("v1.2.0 7.1.0-0 7.1.0-30")
    for version in ("1.2.0-1", "2:1.2.0+dfsg-3ubuntu1", "1.2.0-r4", "1.2.0-9.el8_4"):
        assert known.find(version, repackaged=True).tag == "v1.2.0"
    assert known.find("8:7.1.0.30+dfsg-1", repackaged=True).tag == "7.1.0-30"
    for version in ("7.1.0-99", "v1.2.0-0.20210101120000-0123456789ab"):
        assert known.find(version, repackaged=True) is None


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("v1.0 last-cvs-commit BEFORE_PAM_2 CVE-2021-3541 v1.1 nightly", "v1.0 v1.1"),
        ("v3.0.0 v3.0.1=v3=3.0.x v3.1.0 v3.1.1=v3.1", "v3.0.0 v3.0.1 v3.1.0 v3.1.1"),
        ("v1.0 v34 v1.1 2017-06-06 v2.0", "v1.0 v1.1 v2.0"),
        ("v0.14.0 v15.0.0 v0.14.1 v15.0.1", "v0.14.0 v0.14.1 v15.0.0 v15.0.1"),
        ("frr-7.1 docker/7.1 frr-7.2 docker/7.2", "frr-7.1 frr-7.2"),
        ("polar-1.3.9 mbed-1.3.10 mbed-2.0.0 v2.1.0", "polar-1.3.9 mbed-1.3.10 mbed-2.0.0 v2.1.0"),
        ("ares-1_2_0 curl-7_19_4 ares-1_3_0 v1.4.0", "ares-1_2_0 ares-1_3_0 v1.4.0"),
        ("v1.0.0-0 v1.0.0 v1.0.0-1 rc-1.1.0-1", "v1.0.0 v1.0.0-1"),
        ("2014.1 2015.1 8.0.0 9.0.0", "2014.1 2015.1 8.0.0 9.0.0"),
    ],
)
def test_which_tags_are_final_releases_and_in_what_order(releases, tags, expected):
    assert names(releases(tags).final) == expected


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ({}, "v1.0.0 v1.1.0"),
        ({"package": "example.com/app/v2"}, "v1.0.0 v1.1.0"),
        ({"package": "example.com/app/sub/dir/v2"}, "sub/dir/v1.0.0"),
        ({"folder": "sub/dir/inner/a.go"}, "sub/dir/v1.0.0"),
        ({"folder": "other/dir"}, "v1.0.0 v1.1.0"),
        ({"package": "@shop/cart"}, "@shop/cart@1.0.0"),
        ({"folder": "packages/cart/src"}, "@shop/cart@1.0.0"),
        ({"package": "org.shop:till_core"}, "till-core-0.3.0"),
    ],
)
def test_a_monorepo_s_package_has_its_own_releases(releases, wanted, expected):
    tags = "v1.0.0=sub/dir/v1.0.0 @shop/cart@1.0.0 v1.1.0 till-core-0.3.0"
    assert names(releases(tags, **wanted)) == expected


def test_an_unknown_package_borrows_no_other_s_releases(releases):
    tags = "cart@1.0.0=till@1.0.0 cart@1.1.0 till@2.0.0"
    assert not releases(tags, package="scale")
    assert len(releases(tags)) == 4


@given(st.lists(st.text("v0129._-+/@arcx", min_size=1, max_size=12), max_size=8), st.text())
def test_any_tags_and_any_version_are_read(names, version):

    tags = [Tag(name, str(at), at) for at, name in enumerate(names)]
    assert {r.tag for r in releases_of(numbered(tags, []), [], "", version)} <= set(names)
    assert parse_version(version) == parse_version(version.strip())


def test_the_first_release_of_each_commit_is_what_git_says(repo):
    shas, dice = [repo.commit("Start", {"a": "0"})], random.Random(3)
    tree = repo.git("rev-parse", "HEAD^{tree}").strip()
    for n in range(25):
        parents = [word for sha in dice.sample(shas[-5:], 1 + (n % 4 == 3)) for word in ("-p", sha)]
        shas.append(repo.git("commit-tree", tree, *parents, "-m", str(n)).strip())
    for minor, sha in enumerate(dice.sample(shas[:-2], 6), 1):
        repo.git("tag", f"v1.{minor}.0", sha)
    holders = {sha: repo.git("tag", "--contains", sha).split() for sha in shas}
    found = Releases(Repository.open(repo)).first_holding(shas)
    assert {sha: r.tag for sha, r in found.items()} == {s: min(t) for s, t in holders.items() if t}


def test_a_version_works_as_a_revision_and_a_real_ref_wins(repo):
    shas = [repo.commit(f"Step {n}", {"a": str(n)}) for n in range(4)]
    for minor, sha in enumerate(shas, 1):
        repo.git("tag", f"curl-8_{minor}_0", sha)
    repo.git("branch", "8.4.0", shas[0])
    repository = Repository.open(repo)
    for text in ("8.1.0..8.3.0", "8.1...curl-8_3_0", "v8.3.0 ^8.2.0~1"):
        assert select(repository, Selection(range=text)) == [shas[2], shas[1]]
    assert repository.resolve("8.4.0") == shas[0]
    assert repository.resolve(f"v8.2.1-0.20210101120000-{shas[3][:12]}") == shas[3]
    with pytest.raises(GitError, match=r"8\.9\.0"):
        repository.resolve("8.9.0")
