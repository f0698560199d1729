import tracemalloc

import pytest

from commit_miner import MinerError
from commit_miner.tables import MAX_BYTES, parse_time, read_table, read_text


def test_a_file_past_the_limit_is_refused_without_reading_it(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(20 * MAX_BYTES)
    tracemalloc.start()
    with pytest.raises(MinerError, match="over the limit of 128 MB"):
        read_text(tmp_path / "huge.csv")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.1 * MAX_BYTES


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"sha\nab\ncaf\xe9\n", "line 3: not UTF-8"),
        (b"sha\n" + b"a" * 200_000, "line 2: field larger"),
        (b"sha,commit\n", "two columns mean sha"),
        (b"id\n1\n", "no header row"),
        (b"sha\r" * 1_100_000, "limit of 1,048,576 lines"),
    ],
    ids=["encoding", "long cell", "twin columns", "no header", "too long"],
)
def test_the_cause_is_named(tmp_path, content, cause):
    (tmp_path / "table.csv").write_bytes(content)
    with pytest.raises(MinerError, match=cause):
        list(read_table(tmp_path / "table.csv", {"sha": ["commit"]}, required=["sha"]))


def test_a_row_may_start_with_a_hash(tmp_path):
    (tmp_path / "table.csv").write_text("# Title\nissue,sha\n#12,ab\n# A comment\n13,cd\n")
    rows = read_table(tmp_path / "table.csv", {"sha": []}, required=["sha"])
    assert [row.cells["sha"] for row in rows] == ["ab", "cd"]


@pytest.mark.parametrize(
    "text", ["2024-03-14 9:30", "3/14/2024 9:30 AM", "14.03.2024 09:30", "14 Mar 2024 10:30 +0100"]
)
def test_a_time_is_read_however_it_is_spelled(text):
    assert parse_time(text).isoformat() == "2024-03-14T09:30:00+00:00"


@pytest.mark.parametrize("text", ["01/02/2024", "March 14", "9:30", "2024-03-14 9:30 XYZ", "soon"])
def test_an_ambiguous_time_is_refused(text):
    with pytest.raises(MinerError, match="not an unambiguous time"):
        parse_time(text)
