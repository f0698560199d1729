"""Reading tables and lists as people really save or type them."""

import csv
import io
import os
import re
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from commit_miner.errors import MinerError

MAX_BYTES = 128 << 20
MAX_LINES = 1 << 20  # As in a spreadsheet.
_TITLE_ROWS = 20
_GUARDED = re.compile(r"'(?=\s*[=+\-@])")


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]
    """By column name; a cell that is empty or absent is `""`."""


def read_text(path: str | os.PathLike[str]) -> str:
    """A UTF-8 file's text, or standard input's for `-`."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise MinerError(f"{path} is over the limit of {MAX_BYTES >> 20} MB", "Split it.")
        return raw.decode("utf-8-sig")
    except OSError as error:
        raise MinerError(f"Cannot read {path}: {error.strerror}", "Check the path.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise MinerError(f"{path}, line {line}: not UTF-8 text", "Save it as UTF-8.") from None


def read_list(path: str | os.PathLike[str]) -> list[str]:
    """One entry a line, without blank lines, `#` comments, bullets, quotes or trailing commas."""
    lines = (re.sub(r"(^|\s)#.*", "", line) for line in read_text(path).splitlines())
    entries = (re.sub(r"^\s*([-*•]|\d+[.)])\s", "", line).rstrip(",; \t") for line in lines)
    return list(filter(None, (entry.strip().strip("\"'`<>") for entry in entries)))


def read_table(
    path: str | os.PathLike[str], columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[Row]:
    """Rows of a CSV file. `columns` maps each wanted column's name to its other spellings.

    The header is the first row that holds every `required` column, under any common separator.
    """
    text = read_text(path)
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise MinerError(f"{path} is over the limit of {MAX_LINES:,} lines", "Split it.")
    names = {_plain(alias): name for name, aliases in columns.items() for alias in (name, *aliases)}
    for separator in ",;\t|":
        rows = _rows(text, separator, path)
        if header := _header(rows, names, required):
            if twice := next((name for name in columns if header.count(name) > 1), None):
                raise MinerError(f"{path}: two columns mean {twice}", "Remove one.")
            return _body(rows, header, columns, path)
    raise MinerError(
        f"{path} has no header row with the columns {', '.join(required)}",
        f"Start it with a line such as: {','.join(columns)}",
    )


def _header(
    rows: Iterator[tuple[int, list[str]]], names: Mapping[str, str], required: Collection[str]
) -> list[str | None] | None:
    with suppress(MinerError):  # Under the wrong separator, quotes fall in the wrong places.
        for _, cells in islice(rows, _TITLE_ROWS):
            header = [names.get(_plain(cell)) for cell in cells]
            if set(required) <= set(header):
                return header
    return None


def _body(
    rows: Iterator[tuple[int, list[str]]],
    header: list[str | None],
    columns: Mapping[str, Collection[str]],
    path: object,
) -> Iterator[Row]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise MinerError(
                f"{path}, line {line}: more cells than the header has columns",
                "Put quotes around a cell that holds the separator.",
            )
        named = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if not all(_plain(cell) == _plain(name) for name, cell in named.items()):
            yield Row(line, dict.fromkeys(columns, "") | named)


def _rows(text: str, separator: str, path: object) -> Iterator[tuple[int, list[str]]]:
    """Rows that hold something, each with the line that it starts on."""
    reader = csv.reader(
        io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=True
    )
    line = 1
    try:
        for raw in reader:
            cells = [cell[1:] if _GUARDED.match(cell) else cell.strip() for cell in raw]
            if any(cells) and not cells[0].startswith("#"):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MinerError(f"{path}, line {line}: {error}", "Check that line's quotes.") from None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
