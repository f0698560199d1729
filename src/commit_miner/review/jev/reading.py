"""Reading a job's commits as dossiers, with more context where a diff is small."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from commit_miner.history import Commit, read_commits
from commit_miner.review.engine import Job
from commit_miner.review.jev.dossier import Dossier

# Lines on each side of a change. A look takes the widest that adds no more than its allowance.
_FIRST_LOOK_CONTEXTS, _FIRST_LOOK_ALLOWANCE = (30, 12), 8_000
_SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE = (100, 50, 30, 12, 6), 32_000
_USUAL_LINE_BYTES = 36
_LARGEST_READ_TWICE = 8 << 20
_LARGEST_GROUP = 64


def read_dossiers(job: Job, capacity: int) -> Generator[list[Dossier], None, None]:
    """Yield groups in the job's order. The first are small, so that work starts at once."""
    group, size, limit = list[Dossier](), 0, 8
    with closing(read_commits(job.repository, job.shas, first_parent=job.first_parent)) as commits:
        for dossier in (Dossier.of(commit, job.rules) for commit in commits):
            group.append(dossier)
            size += dossier.bytes_read
            if len(group) == limit or size > _LARGEST_READ_TWICE:
                yield _for_first_look(job, group, capacity)
                group, size, limit = [], 0, min(2 * limit, _LARGEST_GROUP)
    yield _for_first_look(job, group, capacity)


def for_second_look(job: Job, dossier: Dossier, capacity: int) -> Dossier:
    lines = _context(dossier, _SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE, capacity)
    if not lines:
        return dossier
    (wider,) = _read(job, [dossier], lines)
    return dossier.with_context(lines, wider)


def second_look_growth(dossier: Dossier, capacity: int) -> int:
    """About how many bytes of context a second look would add."""
    lines = _context(dossier, _SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE, capacity)
    # Hunks merge and files end, so about half of the most that could be added is.
    return _growth(dossier, lines) // 2 if lines else 0


def _for_first_look(job: Job, group: Sequence[Dossier], capacity: int) -> list[Dossier]:
    wanted = [_context(one, _FIRST_LOOK_CONTEXTS, _FIRST_LOOK_ALLOWANCE, capacity) for one in group]
    widened = list(group)
    for lines in filter(None, set(wanted)):
        places = [index for index, wish in enumerate(wanted) if wish == lines]
        commits = _read(job, [group[index] for index in places], lines)
        for index, commit in zip(places, commits, strict=True):
            wider = group[index].with_context(lines, commit)
            # Very long lines can make a little context cost far more than was allowed for.
            most = min(capacity // 2, group[index].code_bytes + 3 * _FIRST_LOOK_ALLOWANCE)
            if wider.code_bytes <= most:
                widened[index] = wider
    return widened


def _context(dossier: Dossier, contexts: Sequence[int], allowance: int, capacity: int) -> int:
    """The lines of context to read it again with, or 0 to leave it as it is."""
    if dossier.commit.problem or dossier.bytes_read > _LARGEST_READ_TWICE:
        return 0
    room = min(allowance, capacity - dossier.code_bytes)
    return next((lines for lines in contexts if 0 < _growth(dossier, lines) <= room), 0)


def _growth(dossier: Dossier, lines: int) -> int:
    edited = (file for file in dossier.code if file.change in ("modified", "renamed"))
    hunks = sum(1 + file.patch.count(b"\n@@") for file in edited)
    return hunks * 2 * (lines - dossier.context) * _USUAL_LINE_BYTES


def _read(job: Job, dossiers: Sequence[Dossier], context: int) -> Iterator[Commit]:
    shas = [dossier.commit.sha for dossier in dossiers]
    return read_commits(job.repository, shas, first_parent=job.first_parent, context=context)
