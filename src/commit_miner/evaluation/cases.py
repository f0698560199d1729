"""From the rows of a label table to commits in repositories."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.evaluation.truth import Truth, parse_truth
from commit_miner.history import Repository, Source
from commit_miner.tables import SHA_COLUMN, Row, read_table

_COLUMNS = {
    "repo": ("repository", "project", "repo url"),
    "sha": SHA_COLUMN,
    "label": ("verdict", "decision"),
    "cwe": ("cwes", "cwe id"),
    "silent": (),
}
_OWNER_AND_NAME = re.compile(r"(?!\.+/)[\w.-]+/(?!\.+$)[\w.-]+")
_SHA = re.compile(r"[0-9a-f]{4,64}")


@dataclass(frozen=True, order=True)
class Skipped:
    """A row that is in no figure, and why."""

    line: int
    sha: str
    reason: str


@dataclass(frozen=True)
class Case:
    """One commit, with all that the rows on `lines` say of it."""

    repo: str
    sha: str
    truth: Truth
    lines: tuple[int, ...]

    def skipped(self, reason: str) -> Iterator[Skipped]:
        return (Skipped(line, self.sha, reason) for line in self.lines)


@dataclass
class Cases:
    rows: int = 0
    by_repository: dict[Repository, list[Case]] = field(default_factory=dict)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True)
class Places:
    """Where the names in a `repo` column lead."""

    clones: Path
    source: str = ""
    """The repository of rows that name none."""
    repos: Path | None = None
    """A folder of clones, for rows that say `OWNER/NAME`."""

    def find(self, name: str, table: Path) -> Source:
        if not name:
            return Source.parse(self.source or ".")
        if self.repos and (clone := _clone_of(name, self.repos)):
            return Source.parse(clone)
        for folder in (table.parent / os.path.expanduser(name), Path(name)):  # noqa: PTH111
            if folder.is_dir():
                return Source.parse(folder)
        if _OWNER_AND_NAME.fullmatch(name):
            where = f"in {self.repos}" if self.repos else "here: name its parent with --repos"
            raise MinerError(f"no clone of {name} is {where}")
        return Source.parse(name)


def read_cases(path: str | os.PathLike[str], places: Places) -> Cases:
    """Every row ends up in a case or is skipped."""
    cases = Cases()
    by_name: dict[str, list[tuple[Row, Truth]]] = defaultdict(list)
    for row in read_table(path, _COLUMNS, required=("sha", "label")):
        cases.rows += 1
        cells = row.cells
        try:
            truth = parse_truth(cells["label"], cells["cwe"], cells["silent"])
            if not _SHA.fullmatch(cells["sha"].lower()):
                raise MinerError("that is not a sha" if cells["sha"] else "it has no sha")
            by_name[cells["repo"]].append((row, truth))
        except MinerError as error:
            cases.skipped.append(_skipped(row, str(error)))
    if "" in by_name and len(by_name) > 1 and not places.source:
        reason = "it names no repository: fill it in or give --source"
        cases.skipped += (_skipped(row, reason) for row, _ in by_name.pop(""))

    said: dict[tuple[Repository, str], list[Case]] = defaultdict(list)
    for name, rows in by_name.items():
        try:
            source = places.find(name, Path(path))
            repository, shas = _look_up(source, [row.cells["sha"] for row, _ in rows], places)
        except (MinerError, OSError) as error:
            reason = (
                f"its repository: {error.strerror}" if isinstance(error, OSError) else str(error)
            )
            cases.skipped += (_skipped(row, reason) for row, _ in rows)
            continue
        shown = name if _OWNER_AND_NAME.fullmatch(name) else source.name
        for (row, truth), sha in zip(rows, shas, strict=True):
            if sha:
                said[repository, sha].append(Case(shown, sha, truth, (row.line,)))
            else:
                cases.skipped.append(_skipped(row, f"unknown or ambiguous commit in {shown}"))

    for (repository, _), repeats in said.items():
        if case := _joined(repeats):
            cases.by_repository.setdefault(repository, []).append(case)
        else:
            for repeat in repeats:
                cases.skipped += repeat.skipped("rows for the same commit disagree")
    return cases


def _skipped(row: Row, reason: str) -> Skipped:
    return Skipped(row.line, row.cells["sha"][:64], reason)


def _clone_of(name: str, repos: Path) -> Path | None:
    """The clone of `OWNER/NAME`, or of a URL that ends so, in any of the usual layouts."""
    short = "/".join(re.split("[/:]", name.rstrip("/").removesuffix(".git"))[-2:])
    owner, _, project = short.rpartition("/")
    for spelling in (short, *(owner + joint + project for joint in ("+", "__", "_")), project):
        for pattern in (spelling, f"{spelling}.git", f"{spelling}/repo"):
            if not re.fullmatch(r"[\w+-][\w.+-]*(/[\w+-][\w.+-]*)*", pattern):
                continue
            either_case = re.sub("[a-z]", lambda m: f"[{m[0]}{m[0].upper()}]", pattern.lower())
            for folder in sorted(repos.glob(either_case)):
                if (folder / ".git").exists() or (folder / "HEAD").is_file():
                    return folder
    return None


def _look_up(
    source: Source, names: list[str], places: Places
) -> tuple[Repository, list[str | None]]:
    """A clone made earlier is fetched again only if it lacks something."""
    if source.is_cloned(places.clones):
        repository = source.open(places.clones, refresh=False)
        if not repository.cut_off and all(shas := repository.find_commits(names)):
            return repository, shas
    repository = source.open(places.clones)
    return repository, repository.find_commits(names)


def _joined(repeats: list[Case]) -> Case | None:
    truth: Truth | None = Truth()
    for repeat in repeats:
        truth = truth and truth.joined(repeat.truth)
    lines = tuple(line for repeat in repeats for line in repeat.lines)
    return Case(repeats[0].repo, repeats[0].sha, truth, lines) if truth else None
