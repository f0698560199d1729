"""Which commit fixed an advisory."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from commit_miner.advisories.model import Advisory
from commit_miner.advisories.reading import advisory_files, parse_advisories, parse_advisory
from commit_miner.engines.factory import build_engine
from commit_miner.engines.options import EngineName, EngineOptions
from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.scanning.saved import DataDir
from commit_miner.store.database import folders
from commit_miner.tables import read_text
from commit_miner.trace.find.finder import Finder, OtherProject
from commit_miner.trace.find.results import Found, Skipped
from commit_miner.trace.progress import Progress, silent

_ABOUT_THE_FOLDER = re.compile(r"readme|licen[cs]e|contributing|changelog", re.IGNORECASE)

Place = str | os.PathLike[str]


def find_fix(
    source: Place,
    advisory: Place | Advisory,
    *,
    limit: int = 5,
    fixed_in: str | Sequence[str] = (),
    engine: EngineName = "local",
    llm: str | None = None,
    max_cost: float | None = None,
    any_project: bool = False,
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
) -> Found:
    """`advisory` is the text of a record or a description, or a `Path` to a file that holds it.

    `fixed_in` replaces the advisory's own versions.
    """
    if not isinstance(advisory, Advisory):
        advisory = parse_advisory(advisory if isinstance(advisory, str) else read_text(advisory))
    _check(advisory)
    versions = [fixed_in] if isinstance(fixed_in, str) else fixed_in
    options = EngineOptions(engine=engine, llm=llm, max_cost=max_cost).resolved()
    run = _Run(source, limit, options, data_dir, on_notice)
    return run.find(advisory, versions, any_project, on_progress)


def find_fixes(
    source: Place,
    advisories: os.PathLike[str] | Iterable[Advisory],
    *,
    limit: int = 5,
    engine: EngineName = "local",
    llm: str | None = None,
    max_cost: float | None = None,
    any_project: bool = False,
    data_dir: DataDir = None,
    on_notice: Callable[[str], None] = silent,
    on_progress: Progress = silent,
) -> Iterator[Found | Skipped]:
    """Like `find_fix` for each advisory in a folder, reading the history only once."""
    options = EngineOptions(engine=engine, llm=llm, max_cost=max_cost).resolved()
    run = _Run(source, limit, options, data_dir, on_notice)
    entries = list(_read(Path(advisories)) if isinstance(advisories, os.PathLike) else advisories)
    if not entries:
        raise MinerError("There is no advisory to search for", "Check the folder or the file.")
    for at, entry in enumerate(entries):
        on_progress(at, len(entries), "advisories")
        if isinstance(entry, Skipped):
            yield entry
            continue
        name = next(iter(entry.ids), entry.summary)
        if entry.withdrawn:
            yield Skipped(name, f"It was {entry.withdrawn}", False)
            continue
        try:
            _check(entry)
            yield run.find(entry, (), any_project, silent)
        except MinerError as error:
            yield Skipped(name, str(error), not isinstance(error, OtherProject))


def _read(folder: Path) -> Iterator[Advisory | Skipped]:
    for path in advisory_files(folder) if folder.is_dir() else [folder]:
        try:
            if not _ABOUT_THE_FOLDER.fullmatch(path.stem):
                yield from parse_advisories(read_text(path))
        except MinerError as error:
            yield Skipped(str(path), str(error), True)


def _check(advisory: Advisory) -> None:
    if re.search(r"[^\W\d]{3}", advisory.text) or advisory.commits:
        return
    if advisory.withdrawn:
        name = next(iter(advisory.ids), "The advisory")
        raise MinerError(f"{name} was {advisory.withdrawn.rstrip('.')}", "There is no fix to find.")
    raise MinerError("The advisory describes nothing", "It needs a summary or details.")


class _Run:
    def __init__(
        self,
        source: Place,
        limit: int,
        options: EngineOptions,
        data_dir: DataDir,
        on_notice: Callable[[str], None],
    ) -> None:
        if limit < 1:
            raise MinerError(f"A limit of {limit} lists nothing", "Give 1 or more.")
        self._limit, self._reranker = limit, None
        engine = build_engine(options)
        if engine.sends_code:
            from commit_miner.trace.find.rerank import reranker_for

            self._reranker = reranker_for(options, data_dir)
        parsed = Source.parse(source)
        self._finder = Finder(parsed.open(folders(data_dir)[1]), parsed.name)
        on_notice((self._reranker or engine).description)

    def find(
        self, advisory: Advisory, fixed_in: Sequence[str], any_project: bool, progress: Progress
    ) -> Found:
        if not self._reranker:
            return self._finder.find(advisory, self._limit, fixed_in, any_project, progress)
        found = self._finder.find(
            advisory, max(self._limit, self._reranker.depth), fixed_in, any_project, progress
        )
        found = self._reranker.rerank(self._finder.repository, found)
        return replace(found, candidates=found.candidates[: self._limit])
