import io
import random
import tarfile
from contextlib import suppress

import pytest

from commit_miner.errors import MinerError
from commit_miner.history import Repository
from commit_miner.history.presence import Objects, copies, read_copy

FILES = {"a.c": b"int a;\n", "src/b.c": b"int b;\n"}


def tarball(path, files, mode="w:gz"):
    with tarfile.open(path, mode) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return path


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_commit_a_folder_and_a_tarball_are_the_same_tree(repo, tmp_path, mode):
    sha = repo.commit("Start", FILES)
    repo.git("checkout", "-qf", "main")
    packed = tarball(tmp_path / "x", {f"./x-1.0/{n}": c for n, c in FILES.items()}, mode)
    with Objects(Repository.open(repo)) as objects:
        for tree in (read_copy(repo), read_copy(packed)):
            assert tree.files == dict(objects.tree(sha).files)
            assert tree.blobs.content(tree.files["src/b.c"]) == b"int b;\n"


def test_links_are_not_followed_and_paths_that_leave_a_tarball_are_left_out(tmp_path):
    packed = tarball(tmp_path / "x.tgz", FILES | {"../out.c": b"x", "link.c": "a.c"})
    (tmp_path / "link.c").symlink_to(packed)
    assert set(read_copy(packed).files) == {*FILES, "link.c"}
    assert [read_copy(place).text("link.c") for place in (packed, tmp_path)] == [None, None]
    assert not (tmp_path.parent / "out.c").exists()


@pytest.mark.parametrize(
    ("limit", "value"), [("MOST_UNPACKED", 2 << 20), ("MOST_FILES", 2), ("MOST_HELD", 100)]
)
def test_a_tarball_past_a_limit_is_refused(tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(copies, limit, value)
    with pytest.raises(MinerError, match="over the limit"):
        read_copy(tarball(tmp_path / "x.tgz", {"zeros": bytes(3 << 20)} | FILES))


def test_a_huge_header_is_refused(tmp_path):
    with pytest.raises(MinerError, match="header"):
        read_copy(tarball(tmp_path / "x.tgz", {"a" * (2 << 20): b""}))


@pytest.mark.parametrize("mode", ["w", "w:gz", "w:bz2", "w:xz"])
def test_a_damaged_tarball_is_an_error_and_never_a_smaller_tree(tmp_path, mode):
    whole, rng = tarball(tmp_path / "x", FILES, mode).read_bytes(), random.Random(0)
    for _ in range(60):
        at = rng.randrange(min(len(whole), 2000))
        (tmp_path / "y").write_bytes(whole[:at] + rng.randbytes(1) + whole[at + 1 :])
        with suppress(MinerError):
            assert set(read_copy(tmp_path / "y").files) == set(FILES)
