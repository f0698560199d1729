"""Our parsers answer any input with a result or a `MinerError`."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from commit_miner import Filters, MinerError
from commit_miner.history import Hunk, PathRules, Source, role_of
from commit_miner.report.text import UNSAFE, clean, visible
from commit_miner.scanning.fleet.listing import read_sources
from commit_miner.scanning.options import parse_date
from commit_miner.scanning.verdicts import import_verdicts


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=3), max_size=14).map("".join)


@given(
    soup(
        "https://",
        "ssh://",
        "a@",
        "h.com",
        ":",
        "/",
        "?",
        ".git",
        "\0",
        "x" * 300,
        "cwe-7",
        "!",
        "\\",
    )
)
def test_typed_values(text):
    parsers = (
        Source.parse,
        parse_date,
        Filters,
        lambda t: Filters(cwes=t),
        lambda t: PathRules((t,)),
    )
    for parse in parsers:
        with suppress(MinerError):
            parse(text)
    assert not UNSAFE.search(clean(text) + visible(text).replace("\t", ""))
    role_of(text)


@given(
    soup(
        "sha,label,at,cwe\n",
        "1" * 40,
        ",1,",
        ",",
        ";",
        '"',
        "\n",
        "\r",
        "0001-01-01",
        "~",
        "\0",
        "x" * 300,
    )
)
def test_files(tmp_path_factory, text):
    folder = tmp_path_factory.getbasetemp()
    (folder / "fuzz.csv").write_bytes(text.encode())
    with suppress(MinerError):
        import_verdicts(folder / "fuzz.csv", data_dir=folder / "fuzz")
    with suppress(MinerError):
        read_sources(folder / "fuzz.csv")


@given(soup("@@ -1,2 +3 @@", "\n", "+", "-", " ", "\\", "\r"))
def test_hunks(text):
    for hunk in Hunk.split(text.encode()):
        assert text.count("\n") >= len(list(hunk.lines()))
