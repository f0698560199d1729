"""Picking the records that may matter out of a whole database on disk."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from commit_miner.advisories.model import Advisory
from commit_miner.advisories.reading import advisory_files, parse_advisories
from commit_miner.errors import MinerError
from commit_miner.tables import read_text


def check_folder(folder: str | os.PathLike[str]) -> None:
    if not Path(folder).exists():
        raise MinerError(f"No such folder: {folder}", "Name a folder of OSV records.")


def read_folder(
    folder: str | os.PathLike[str], may_matter: Callable[[str], bool]
) -> Iterator[Advisory]:
    """The standing records whose text, in lower case, passes a quick test. One file works too."""
    check_folder(folder)
    for path in advisory_files(folder) if Path(folder).is_dir() else [Path(folder)]:
        if may_matter((text := read_text(path)).lower()):
            try:
                records = parse_advisories(text, needs_dates=False)
            except MinerError as error:
                raise MinerError(f"{path}: {error}", error.hint) from None
            yield from (one for one in records if one.format != "text" and not one.withdrawn)
