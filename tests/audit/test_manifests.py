import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commit_miner import MinerError
from commit_miner.audit.manifests import reading
from commit_miner.audit.packages import Upstream
from commit_miner.audit.targets import read_targets
from commit_miner.tables import read_text

SHA = "ab" * 20
GIT = Upstream("https://forge.invalid/o/r", "", SHA)
SAMPLES = {
    "uv.lock": f"""version = 1
        [[package]]
        name = "app"
        source = {{ editable = "." }}
        [[package]]
        name = "shop"
        version = "1.2"
        source = {{ registry = "https://index.invalid/simple" }}
        [[package]]
        name = "fork"
        version = "0.1"
        source = {{ git = "https://forge.invalid/o/r.git?rev=main#{SHA}" }}
    """,
    "poetry.lock": f"""[[package]]
        name = "shop"
        version = "1.2"
        [[package]]
        name = "fork"
        version = "0.1"
        [package.source]
        type = "git"
        url = "git@forge.invalid:o/r.git"
        reference = "main"
        resolved_reference = "{SHA}"
        [metadata]
        content-hash = "0"
    """,
    "pylock.toml": f"""lock-version = "1.0"
        [[packages]]
        name = "shop"
        version = "1.2"
        index = "https://index.invalid/simple"
        [[packages]]
        name = "fork"
        vcs = {{ type = "git", url = "https://forge.invalid/o/r", commit-id = "{SHA}" }}
    """,
    "requirements.txt": f"""# Locked
        Shop[fast]==1.2 ; python_version > "3" \\
            --hash=sha256:00  # via app
        -e .
        -e git+https://forge.invalid/o/r.git@{SHA}#egg=fork
    """,
    "package-lock.json": {
        "lockfileVersion": 3,
        "packages": {
            "": {"name": "app"},
            "node_modules/own": {"resolved": "packages/own", "link": True},
            "node_modules/a/node_modules/alias": {"name": "shop", "version": "1.2"},
            "node_modules/fork": {"resolved": f"git+ssh://git@forge.invalid/o/r.git#{SHA}"},
        },
    },
    "npm-shrinkwrap.json": {
        "lockfileVersion": 1,
        "dependencies": {
            "alias": {
                "version": "npm:shop@1.2",
                "dependencies": {"fork": {"version": f"git+https://forge.invalid/o/r#{SHA}"}},
            }
        },
    },
    "Cargo.lock": f"""[[package]]
        name = "app"
        version = "0.1.0"
        [[package]]
        name = "shop"
        version = "1.2"
        source = "sparse+https://index.invalid/"
        [[package]]
        name = "fork"
        version = "0.1.0"
        source = "git+https://forge.invalid/o/r?branch=main#{SHA}"
    """,
    "bom.json": {
        "bomFormat": "CycloneDX",
        "metadata": {"component": {"name": "app"}},
        "components": [
            {
                "purl": "pkg:npm/shop@1.2",
                "components": [
                    {
                        "name": "fork",
                        "externalReferences": [{"type": "vcs", "url": f"{GIT.url}#{SHA}"}],
                    }
                ],
            }
        ],
    },
    "app.spdx.json": {
        "spdxVersion": "SPDX-2.3",
        "documentDescribes": ["app"],
        "relationships": [{"spdxElementId": "app", "relationshipType": "DEPENDS_ON"}],
        "packages": [
            {"SPDXID": "app", "name": "app"},
            {"externalRefs": [{"referenceType": "purl", "referenceLocator": "pkg:gem/shop@1.2"}]},
            {"name": "fork", "downloadLocation": f"git+{GIT.url}@{SHA}"},
        ],
    },
    "list": f"Our packages\n- pkg:pypi/shop@1.2\npkg:generic/fork?vcs_url=git%2B{GIT.url}%40{SHA}",
}


def text_of(sample):
    return sample if isinstance(sample, str) else json.dumps(sample)


def read(folder, name, sample, encoding="utf-8"):
    (folder / name).write_text(text_of(sample), encoding=encoding)
    return read_targets([str(folder / name)], {}, read_text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_gives_its_dependencies_alone(tmp_path, name, encoding):
    shop, fork = read(tmp_path, name, SAMPLES[name], encoding)
    assert (shop.name.lower(), shop.version, shop.upstream) == ("shop", "1.2", None)
    assert (fork.name, fork.upstream) == ("fork", GIT)


def test_go_modules_are_taken_as_replaced(tmp_path):
    text = """module example.invalid/app
        require (
            a.invalid/kept v1.0.0 // indirect
            a.invalid/own v0.0.0
            a.invalid/old v1.0.0
        )
        replace a.invalid/own => ../own
        replace a.invalid/old v1.0.0 => b.invalid/new/v2 v2.1.0
    """
    purls = [package.purl for package in read(tmp_path, "go.mod", text)]
    assert purls == ["pkg:golang/a.invalid/kept@v1.0.0", "pkg:golang/b.invalid/new/v2@v2.1.0"]


def test_requirements_follow_includes_and_say_what_is_unpinned(tmp_path):
    (tmp_path / "base.txt").write_text("-r requirements.txt\n-i https://own.invalid\nshop==1.2\n")
    loose, star, shop = read(tmp_path, "requirements.txt", "-r base.txt\nshop\na>=1\nb==1.*\n")
    assert "not pinned" in loose.problem and "not pinned" in star.problem
    assert (shop.version, shop.index) == ("1.2", "https://own.invalid")


def test_a_folder_is_searched_and_an_unread_lockfile_is_not_passed_over(tmp_path):
    for path in ("api/requirements-dev.txt", "node_modules/x/requirements.txt", "web/yarn.lock"):
        (tmp_path / path).parent.mkdir(parents=True)
        (tmp_path / path).write_text(f"{path[:3]}==1\n")
    api, yarn = read_targets([str(tmp_path)], {}, read_text)
    assert (api.purl, yarn.name) == ("pkg:pypi/api@1", "yarn.lock")
    assert "not read" in yarn.problem


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("uv.lock", " \n", "is empty"),
        ("uv.lock", "[[package]\n", "malformed.*line 1"),
        ("uv.lock", "[[package]]\nversion = '1'", "has no name"),
        ("package.json", '{"name": "app"}', "neither a package-lock.json nor an SBOM"),
        ("bom.json", "[" * 100_000, "malformed"),
        ("bom.json", '{"components": []}', "No dependency"),
        ("go.mod", "module a\nrequire (\n b v1", "not closed"),
        (
            "requirements.txt",
            "shop==1\nhunter2 is my password",
            "line 2 of requirements.txt is not",
        ),
        ("requirements.txt", "a==1\n" * 11, "over 10 packages"),
    ],
    ids=range(9),
)
def test_a_bad_manifest_is_named_with_its_fault(tmp_path, monkeypatch, name, text, cause):
    monkeypatch.setattr(reading, "MOST_PACKAGES", 10)
    with pytest.raises(MinerError, match=cause) as raised:
        read(tmp_path, name, text)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "url", "folder"),
    [
        ("git+https://token@github.com/o/r.git", "https://github.com/o/r", ""),
        ("github:o/r", "https://github.com/o/r", ""),
        ("git://www.github.com/o/r/", "https://github.com/o/r", ""),
        ("scm:git:git@gitlab.com:g/sub/r.git", "https://gitlab.com/g/sub/r", ""),
        ("https://github.com/o/r/tree/main/packages/a", "https://github.com/o/r", "packages/a"),
    ],
)
def test_a_registrys_url_becomes_https(text, url, folder):
    assert Upstream.untrusted(text) == (url, folder, "")


@pytest.mark.parametrize(
    "text",
    [
        "file:///etc",
        "/etc/x/y",
        "ext::sh -c id",
        "--upload-pack=id",
        "https://-x/y",
        "https://h/../y",
    ],
)
def test_any_other_url_is_dropped(text):
    assert Upstream.untrusted(text) is None


@settings(max_examples=300)
@given(st.sampled_from(list(SAMPLES)), st.data())
def test_a_damaged_manifest_is_read_or_refused(name, data):
    text = text_of(SAMPLES[name])
    start = data.draw(st.integers(0, len(text)))
    insert = data.draw(st.text('[]{}"=@#:/\\ \n-1a\0', max_size=4) | st.sampled_from(["1", "[]"]))
    damaged = text[:start] + insert + text[start + data.draw(st.integers(0, 12)) :]
    try:
        packages = read_targets([name], {}, lambda _: damaged)
    except MinerError:
        return
    assert all(package.purl.startswith("pkg:") for package in packages)


def test_a_bad_manifest_among_good_ones_is_unchecked(tmp_path):
    (tmp_path / "requirements.txt").write_text("shop==1\n")
    (tmp_path / "uv.lock").write_text("")
    shop, empty = read_targets([str(tmp_path)], {}, read_text)
    assert shop.problem is None and "is empty" in empty.problem
