"""Recording, undoing and importing people's verdicts."""

import getpass
import os
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import Literal

from commit_miner.errors import MinerError
from commit_miner.history import GitError, Source
from commit_miner.review.records import Verdict
from commit_miner.review.spellings import parse_cwe, parse_cwes, parse_yes_no
from commit_miner.scanning.saved import DataDir
from commit_miner.store import Database, Verdicts
from commit_miner.store.reviews import reviewed_commits
from commit_miner.store.scans import TIME_FORMAT, now
from commit_miner.tables import SHA_COLUMN, Row, parse_time, read_table

Decision = Literal["confirm", "reject"]

_FULL_SHA = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
_COLUMNS = {
    "repo": ("repository", "source"),
    "sha": SHA_COLUMN,
    "label": ("verdict", "decision"),
    "cwe": ("cwes", "cwe id"),
    "note": ("notes", "comment"),
    "by": ("who",),
    "at": ("when", "date"),
}


def record_verdict(
    sha: str,
    decision: Decision,
    *,
    cwe: str | None = None,
    note: str = "",
    by: str | None = None,
    source: str | None = None,
    data_dir: DataDir = None,
) -> Verdict:
    """Say whether a commit is a security fix. Twins without a verdict of their own share it.

    `sha` is a prefix of a scanned commit, or any name for a commit of the repository `source`.
    """
    if decision not in ("confirm", "reject"):
        raise MinerError(f"Unknown verdict: {decision!r}", "Use confirm or reject.")
    cwe = parse_cwe(cwe) if cwe else None
    with Database(data_dir) as database:
        full, repo = _identify(database, sha, source)
        verdicts = Verdicts(database)
        # An imported call from a fast clock must not outrank one made after it.
        standing = verdicts.standing().get(full)
        at = max(now(), standing.at if standing else "")
        verdict = Verdict(full, decision, by or _login_name(), at, cwe, note, repo)
        verdicts.add(verdict)
    return verdict


def undo_verdict(
    sha: str, *, source: str | None = None, data_dir: DataDir = None
) -> Verdict | None:
    """Take back the verdict that stands for a commit, and return the one that stands then."""
    with Database(data_dir) as database:
        verdicts = Verdicts(database)
        full, _ = _identify(database, sha, source)
        if not (standing := verdicts.standing().get(full)):
            raise MinerError(f"{full[:10]} has no verdict", "`commit-miner verdict` lists them.")
        verdicts.undo(standing.sha)
        return verdicts.standing().get(full)


def list_verdicts(*, data_dir: DataDir = None) -> list[Verdict]:
    with Database(data_dir) as database:
        return list(Verdicts(database).latest().values())


def import_verdicts(
    path: str | os.PathLike[str],
    *,
    data_dir: DataDir = None,
    on_undone: Callable[[Verdict], None] = lambda _: None,
) -> int:
    """Add a file's verdicts, all or none, and count the new ones. The latest call stands.

    One that was undone here is left out, and given to `on_undone`.
    """
    with Database(data_dir) as database:
        store, verdicts = Verdicts(database), []
        latest, undone = store.latest(), store.undone()
        for row in read_table(path, _COLUMNS, required=("sha", "label")):
            try:
                verdict = _verdict_in(row, database)
            except MinerError as error:
                hint = f"{error.hint} Nothing was imported."
                raise MinerError(f"{path}, line {row.line}: {error}", hint) from None
            is_dated = bool(row.cells["at"])
            is_standing = _call(verdict) == _call(latest.get(verdict.sha))
            if any(_repeats(verdict, one, is_dated) for one in undone.get(verdict.sha, ())):
                if not is_standing:
                    on_undone(verdict)
            elif is_dated or not is_standing:
                verdicts.append(verdict)
        return store.merge(verdicts)


def _repeats(verdict: Verdict, undone: Verdict, is_dated: bool) -> bool:
    """Whether it is the call that was undone, or the same person's earlier draft of it."""
    if not is_dated:
        return _call(verdict) == _call(undone)
    if undone.decision and undone.decision != verdict.decision:
        return False
    return verdict.at == undone.at or (verdict.by == undone.by and verdict.at < undone.at)


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # A container may run as a user with no name.
        return "unknown"


def _call(verdict: Verdict | None) -> object:
    return verdict and (verdict.decision, verdict.cwe, verdict.note)


def _verdict_in(row: Row, database: Database) -> Verdict:
    cells = row.cells
    sha, repo = cells["sha"].lower(), cells["repo"]
    if not _FULL_SHA.fullmatch(sha):
        if not (found := _scanned(database, sha)):
            raise MinerError(f"{cells['sha']!r} is not a known commit", "Give its full sha.")
        sha, repo = found[0], repo or found[1]
    if (is_fix := parse_yes_no(cells["label"])) is None:
        raise MinerError(f"{cells['label']!r} is not a verdict", "Use 1 or confirm, 0 or reject.")
    decision: Decision = "confirm" if is_fix else "reject"
    cwes, note = parse_cwes(cells["cwe"]), cells["note"]
    if cwes[1:]:  # A verdict has one CWE.
        note = f"{note} (also {', '.join(cwes[1:])})".lstrip()
    by = cells["by"] or _login_name()
    return Verdict(sha, decision, by, _time(cells["at"]), next(iter(cwes), None), note, repo)


def _time(text: str) -> str:
    if not text:
        return now()
    time = parse_time(text)
    if time > datetime.now(UTC) + timedelta(days=1):
        raise MinerError(f"{text} is in the future", "Correct it.")
    return time.strftime(TIME_FORMAT)


def _identify(database: Database, name: str, source: str | None) -> tuple[str, str]:
    """A commit's full sha and its repository."""
    if source is None and (found := _scanned(database, name.lower())):
        return found
    try:
        origin = Source.parse(source or ".")
        return origin.open(database.clones).resolve(name), origin.name
    except GitError:
        if source:
            raise
        raise MinerError(
            f"No saved scan has a commit {name!r}", "Check the sha, or name its --source."
        ) from None


def _scanned(database: Database, prefix: str) -> tuple[str, str] | None:
    if not re.fullmatch(r"[0-9a-f]{4,64}", prefix):
        return None
    judged = {v.sha: v.repo for v in Verdicts(database).latest().values()}
    found = {sha: repo for sha, repo in judged.items() if sha.startswith(prefix)}
    found |= reviewed_commits(database, prefix)
    if len(found) > 1:
        raise MinerError(f"Several commits start with {prefix}", "Type more of the sha.")
    return next(iter(found.items()), None)
