import os

import pytest

from commit_miner.errors import MinerError
from commit_miner.mcp import roots as module
from commit_miner.mcp.roots import Roots
from tests.repos import Repo


@pytest.fixture
def inside(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in-not").mkdir()
    (tmp_path / "in-not" / "file").write_text("outside")
    return tmp_path / "in"


def refusal(action, *args):
    with pytest.raises(MinerError) as caught:
        action(*args)
    assert caught.value.kind == "file_access" and caught.value.hint
    return str(caught.value)


def put(path, content=b"text"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_files_inside_any_root_are_read(inside, tmp_path):
    (tmp_path / "alias").symlink_to(inside)
    roots = Roots((tmp_path / "alias", tmp_path / "in-not"))
    (inside / "link").symlink_to(put(inside / "src/environment.py", "\ufeffé".encode()))
    assert roots.read("link", 9) == roots.read(str(inside / "src/../link"), 9) == "é"
    assert roots.read("../in-not/file", 9) == "outside"


def test_outside_looks_the_same_whether_or_not_it_exists(inside):
    (inside / "link").symlink_to("../in-not/file")
    (inside / "folder").symlink_to("../in-not")
    for path in ["../in-not/file", "../in-not/absent", f"{inside}-not/file", "link", "folder/file"]:
        assert refusal(Roots((inside,)).read, path, 99) == f"{path} is outside the file roots"


@pytest.mark.parametrize(
    "name",
    [
        ".env",
        ".ENV",
        ".env.example",
        ".envrc",
        "prod.env",
        ".netrc",
        "id_rsa",
        "a/tls.pem",
        "secrets.py",
        ".credentials",
        ".ssh/config",
        ".docker/x",
        ".config/gh/hosts.yml",
        ".git/config",
        ".git/modules/m/config",
    ],
)
def test_credentials_are_refused_by_either_name(inside, name):
    (inside / "link").symlink_to(put(inside / name))
    assert "credentials" in refusal(Roots((inside,)).read, name, 99)
    assert "credentials" in refusal(Roots((inside,)).read, "link", 99)


def test_only_small_regular_text_files_are_read(inside, monkeypatch):
    os.mkfifo(inside / "pipe")
    monkeypatch.setenv("JEV_KEY_FILE", str(put(inside / "mine")))
    (inside / "twin").hardlink_to(inside / "mine")
    for name, content in {"nul": b"a\0", "latin": b"caf\xe9", "big": b"x" * 31}.items():
        put(inside / name, content)
    said = {"pipe": "regular", ".": "regular", "twin": "key file", "nul": "UTF-8", "latin": "UTF-8"}
    for name, why in (said | {"big": "31 bytes", "absent": "No such", "a\0": "NUL"}).items():
        assert why in refusal(Roots((inside,)).read, name, 10)


def test_a_folder_swapped_for_a_link_after_the_check_is_not_followed(inside, monkeypatch):
    put(inside / "folder/file")
    read = module._read_regular

    def swap_then_read(*args, **keywords):
        (inside / "folder").rename(inside / "moved")
        (inside / "folder").symlink_to("../in-not")
        return read(*args, **keywords)

    monkeypatch.setattr(module, "_read_regular", swap_then_read)
    assert "cannot be read" in refusal(Roots((inside,)).read, "folder/file", 99)


def test_the_setting(inside, monkeypatch):
    monkeypatch.setenv("JEV_FILE_ROOTS", "OFF")
    assert "off" in refusal(Roots.from_env().read, "file", 9)
    monkeypatch.setenv("JEV_FILE_ROOTS", f"{inside}{os.pathsep}relative")
    with pytest.raises(MinerError, match="relative entry"):
        Roots.from_env()


def test_a_repository_must_lie_wholly_inside(inside, tmp_path):
    outer = Repo(tmp_path / "outer")
    outer.commit("First", {"a": "1"})
    (outer.path / "part").mkdir()
    put(inside / "pointer/.git", f"gitdir: {outer.path}/.git".encode())
    outer.git("worktree", "add", "--detach", str(inside / "tree"))
    roots = Roots((inside, outer.path / "part"))
    for source in (str(outer.path / "part"), "pointer", "../outer"):
        assert "outside" in refusal(roots.source, source)
    assert "https" in refusal(roots.source, outer.path.as_uri())
    assert roots.source("tree") == str(inside / "tree")
