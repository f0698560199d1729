"""Lists of commits and of repositories, as they are really written."""

import pytest

import commit_miner
from commit_miner.scanning.commit_lists import read_commit_list
from commit_miner.scanning.fleet.listing import read_sources

A, B = "a1" * 20, "b2" * 20


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        f"{A} {B}\n",
        f"{A}, {B}",
        f"{A} and {B}\n",
        f"Commit\r\n{A}\r\n{B}\r\n",
        f"issue;hash\n#1;{A}\n#2;{B}\n",
        f"+ {A} Merge commit '{'c3' * 20}'\n- {B} defaced\n",
        f"* {A} (HEAD) One\n|\\\n| * {B} Two\n",
        f"# commit\n1. `{A}`: one\n2. [link](https://forge.invalid/o/r/commit/{B}) two\n",
        f"commit {A}\nAuthor: Ada\n\n    One\n\ncommit {B} (tag: v1)\nMerge: 1 2\n",
        f'{{"sha":"{A}","subject":"x"}}\n{{"sha":"{B}"}}\n',
    ],
)
def test_commits(tmp_path, text, encoding):
    (tmp_path / "list").write_bytes(text.encode(encoding))
    assert read_commit_list(tmp_path / "list") == (A, B)


def test_our_own_csv_is_a_list_of_commits(repo, run, rows, tmp_path):
    shas = repo.commits([("One, two", {}), ("#3", {})])
    run("scan", repo, "-o", tmp_path / "scan.csv")
    assert [r["sha"] for r in rows("scan", repo, "--commits-from", tmp_path / "scan.csv")] == shas


def test_a_folder_is_never_taken_for_a_heading(tmp_path):
    for name in ("sources", "lib 1.2"):
        (tmp_path / name).mkdir()
    (tmp_path / "list").write_text("sources\nlib 1.2\nrepo\n")
    expected = [str(tmp_path / "sources"), str(tmp_path / "lib 1.2"), "repo"]
    assert read_sources(tmp_path / "list") == [(text, None) for text in expected]


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("github.com/o/r 1.2.0", ("https://github.com/o/r", "1.2.0..HEAD")),
        ("https://h.invalid/r@v1.2", ("https://h.invalid/r", "v1.2..HEAD")),
        ("https://h.invalid/r, curl-8_4_0", ("https://h.invalid/r", "curl-8_4_0..HEAD")),
        ("git@h.invalid:r.git\tv1..release/2", ("git@h.invalid:r.git", "v1..release/2")),
        ("git@10.0.0.1:r-1.2", ("git@10.0.0.1:r-1.2", None)),
        ("https://ada@10.0.0.1/r1.2", ("https://ada@10.0.0.1/r1.2", None)),
    ],
)
def test_a_line_may_carry_a_version_or_range(tmp_path, line, expected):
    (tmp_path / "list").write_text(f"Repository, version\n{line}\n")
    assert read_sources(tmp_path / "list") == [expected]


def test_a_fleet_takes_each_range_of_a_repository(repo):
    for number in range(5):
        repo.git("tag", f"v1.{number}", repo.commit(f"{number}"))
    found = commit_miner.scan_fleet([f"{repo.path} 1.3", f"{repo.path} v1.0..v1.1"])
    assert sorted(review.subject for review in found) == ["1", "4"]
