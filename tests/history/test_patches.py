"""The diff reader against Git's own counts, and against any cut of the stream."""

from hypothesis import given, settings
from hypothesis import strategies as st

from commit_miner.history import Repository, read_commits
from commit_miner.history.patches import LOG_FORMAT, parse_log
from tests.history.numstat import numstat
from tests.repos import Repo

PIECES = [b"diff --git a/x b/x", b"diff --commit 1", b"@@ -1 +1 @@", b"+", b"-", b"\\", b"\r", b"x"]
contents = st.lists(st.sampled_from([*PIECES, b"\xff", b"", b" "]), max_size=12).map(b"\n".join)
names = st.sampled_from([b"a.py", b"b c.py", b'"q".c', b"\xe9.go", b"d/ b/e.rs", b"t\tab", b"n\nl"])
histories = st.lists(
    st.dictionaries(names, st.none() | contents, max_size=4), min_size=1, max_size=6
)


@settings(max_examples=25)
@given(history=histories, size=st.integers(1, 40))
def test_counts_agree_with_git_however_the_stream_is_cut(tmp_path_factory, history, size):
    repo = Repo(tmp_path_factory.mktemp("history") / "repo")
    shas = repo.commits([("Change", files) for files in history])
    repository = Repository.open(repo)
    commits = list(read_commits(repository, shas))
    expected = numstat(repository, shas)
    for commit in commits:
        counted = [(file.path, file.added, file.removed) for file in commit.files]
        assert counted == expected[commit.sha]
        for file in commit.files:
            signs = [line.sign for hunk in file.hunks() for line in hunk.lines()]
            assert (signs.count("+"), signs.count("-")) == (file.added, file.removed)

    log = repository.run("log", "--patch", "-M", LOG_FORMAT, shas[0])
    chunks = (log[start : start + size] for start in range(0, len(log), size))
    assert list(parse_log(chunks)) == [(commit.sha, commit.files) for commit in commits]
