import pytest

from commit_miner.errors import MinerError
from commit_miner.history import Repository, Source
from tests.repos import git


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("https://example.com/a/b.git/", "https://example.com/a/b"),
        ("https://me:s3cr@t@example.com/a/b", "https://example.com/a/b"),
        ("HTTPS://token@example.com/a/b?access_token=x", "https://example.com/a/b"),
        ("ssh://git:pw@example.com:22/a/b.git", "ssh://git@example.com:22/a/b"),
        ("git@example.com:a/b.git", "git@example.com:a/b"),
    ],
)
def test_a_url_loses_its_credentials_and_gives_a_page(repo, typed, name):
    source = Source.parse(typed)
    assert (source.name, repr(source)) == (name, f"Source(name={name!r})")
    repo.git("remote", "add", "origin", typed)
    for origin in (source, Source.parse(repo)):
        assert origin.web_url(Repository.open(repo)) == "https://example.com/a/b"


@pytest.mark.parametrize("text", ["", "owner/repo", "ext::sh -c id", "me:secret@host/x", "-oX:y"])
def test_anything_else_is_refused(text):
    with pytest.raises(MinerError, match="not a Git URL") as refusal:
        Source.parse(text)
    assert "secret" not in str(refusal.value)


def test_subdirectories_worktrees_and_bare_repositories(repo, tmp_path):
    first, second = repo.commit("One", {"src/a.py": "a\n"}), repo.commit("Two")
    repo.git("checkout", "-qf")
    repo.git("worktree", "add", "-q", "--detach", tmp_path / "linked", first)
    git(repo.path, "clone", "-q", "--bare", ".", "inner.git")
    for typed, name, head in [
        (repo.path / "src", repo.path, second),
        (repo.path / ".git", repo.path, second),
        (tmp_path / "linked/src", tmp_path / "linked", first),
        (repo.path / "inner.git", repo.path / "inner.git", second),
    ]:
        source = Source.parse(typed)
        assert (source.name, source.open(tmp_path).resolve("HEAD")) == (str(name), head)
