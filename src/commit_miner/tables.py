"""Reading tables and lists as people really save or type them."""

import csv
import io
import json
import os
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from commit_miner.errors import MinerError

MAX_BYTES = 128 << 20
MAX_LINES = 1 << 20  # As in a spreadsheet.
SHA_COLUMN = ("commit", "hash", "commit id", "commit hash", "commit sha")
"""What else a column of shas may be called."""
_FENCE = "```"
_TITLE_ROWS = 20
_GUARDED = re.compile(r"'(?=\s*[=+\-@])")


class NoHeader(MinerError):
    """The text is not a table with the columns that were asked for."""


class Row(NamedTuple):
    line: int
    cells: Mapping[str, str]
    """By column name; a cell that is empty or absent is `""`."""


def read_text(path: str | os.PathLike[str]) -> str:
    """The text of a file in UTF-8 or UTF-16, or of standard input for `-`."""
    try:
        with sys.stdin.buffer if path == "-" else Path(path).open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        if len(raw) > MAX_BYTES:
            raise MinerError(f"{path} is over the limit of {MAX_BYTES >> 20} MB", "Split it.")
        return raw.decode(json.detect_encoding(raw))
    except OSError as error:
        raise MinerError(f"Cannot read {path}: {error.strerror}", "Check the path.") from None
    except UnicodeDecodeError as error:
        line = raw.count(b"\n", 0, error.start) + 1
        raise MinerError(f"{path}, line {line}: not UTF-8 text", "Save it as UTF-8.") from None


def parse_list(text: str) -> list[str]:
    """One entry a line, without blank lines, `#` comments, bullets, quotes or trailing commas."""
    lines = (
        re.sub(r"(^|\s)#.*", "", line) for line in text.splitlines() if not line.startswith(_FENCE)
    )
    entries = (re.sub(r"^\s*([-*•]|\d+[.)])\s", "", line).rstrip(",; \t") for line in lines)
    return list(filter(None, (entry.strip().strip("\"'`<>") for entry in entries)))


def read_table(
    path: str | os.PathLike[str], columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[Row]:
    """Rows of a CSV file. `columns` maps each wanted column's name to its other spellings.

    The header is the first row that holds every `required` column, under any common separator.
    """
    return parse_table(read_text(path), path, columns, required)


def parse_table(
    text: str, path: object, columns: Mapping[str, Collection[str]], required: Collection[str]
) -> Iterator[Row]:
    """`read_table` for text in hand. `path` is for messages."""
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise MinerError(f"{path} is over the limit of {MAX_LINES:,} lines", "Split it.")
    names = {_plain(alias): name for name, aliases in columns.items() for alias in (name, *aliases)}
    for separator in ",;\t|":
        rows = _rows(text, separator, path)
        if header := _header(rows, names, required):
            if twice := next((name for name in columns if header.count(name) > 1), None):
                raise MinerError(f"{path}: two columns mean {twice}", "Remove one.")
            return _body(rows, header, columns, required, path)
    raise NoHeader(
        f"{path} has no header row with the columns {', '.join(required)}",
        f"Start it with a line such as: {','.join(columns)}",
    )


def parse_time(text: str) -> datetime:
    """A date, perhaps with a time, in UTC. One that could be read in two ways is refused."""
    try:
        readings = [datetime.fromisoformat(text)]
    except ValueError:
        readings = _readings(text)
    with suppress(ValueError, OverflowError):
        [time] = set(readings)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    raise MinerError(f"{text!r} is not an unambiguous time", "Write it like 2026-01-31T09:30:00Z.")


def _readings(text: str) -> list[datetime]:
    """Day first and month first, each with other values for whatever is left out."""
    from dateutil import parser

    may_start_with_day = not re.match(r"\d{4}", text)
    try:
        with warnings.catch_warnings(action="error"):  # An unknown time zone is only a warning.
            return [
                parser.parse(text[:100], default=datetime(2000, 1, 1)),
                parser.parse(text[:100], default=datetime(2001, 3, 3), dayfirst=may_start_with_day),
            ]
    except (ValueError, ArithmeticError, Warning):
        return []


def _header(
    rows: Iterator[tuple[int, list[str]]], names: Mapping[str, str], required: Collection[str]
) -> list[str | None] | None:
    with suppress(MinerError):  # Under the wrong separator, quotes fall in the wrong places.
        for _, cells in islice(rows, _TITLE_ROWS):
            header = [names.get(_plain(cell)) for cell in cells]
            # A comment such as `# commit` is no header.
            if set(required) <= set(header) and (cells[1:] or not cells[0].startswith("#")):
                return header
    return None


def _body(
    rows: Iterator[tuple[int, list[str]]],
    header: list[str | None],
    columns: Mapping[str, Collection[str]],
    required: Collection[str],
    path: object,
) -> Iterator[Row]:
    for line, cells in rows:
        named = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        # `#12` in a column of issue numbers or notes starts no comment.
        is_data = header[0] not in (*required, "repo") and all(map(named.get, required))
        if cells[0].startswith("#") and not is_data:
            continue
        if any(cells[len(header) :]):
            raise MinerError(
                f"{path}, line {line}: more cells than the header has columns",
                "Put quotes around a cell that holds the separator.",
            )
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
            if any(cells) and not cells[0].startswith(_FENCE):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise MinerError(f"{path}, line {line}: {error}", "Check that line's quotes.") from None


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.casefold())
