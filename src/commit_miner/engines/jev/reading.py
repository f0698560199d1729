"""Reading a job's commits as payloads, with more context where a diff is small."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from itertools import chain

from commit_miner.engines.hosted.payload import Payload
from commit_miner.engines.interface import Job
from commit_miner.history import Commit, read_commits
from commit_miner.judge.encoding import size_of

# Lines on each side of a change. A look takes the widest that adds no more than its allowance.
_FIRST_LOOK_CONTEXTS, _FIRST_LOOK_ALLOWANCE = (30, 12), 8_000
_SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE = (100, 50, 30, 12, 6), 32_000
_USUAL_LINE_BYTES = 36
_LARGEST_READ_TWICE = 8 << 20
_LARGEST_GROUP = 64
_COMMITS_PER_SHARED_REQUEST = 8
_FRAMING_BYTES = 150


def read_groups(job: Job, capacity: int) -> Generator[list[Payload], None, None]:
    """Each commit with content on its own, and those with only metadata a few at a time."""
    shared, room = list[Payload](), capacity
    with closing(_read_batches(job, capacity)) as batches:
        for payload in chain.from_iterable(batches):
            size = size_of([payload.message, payload.others]) + _FRAMING_BYTES
            if payload.has_content or payload.commit.is_missing or size > capacity // 2:
                yield [payload]
                continue
            if size > room or len(shared) == _COMMITS_PER_SHARED_REQUEST:
                yield shared
                shared, room = [], capacity
            shared.append(payload)
            room -= size
    if shared:
        yield shared


def _read_batches(job: Job, capacity: int) -> Generator[list[Payload], None, None]:
    """In the job's order. The first are small, so that work starts at once."""
    group, size, limit = list[Payload](), 0, 8
    with closing(job.read()) as commits:
        for payload in (Payload.of(commit, job.rules) for commit in commits):
            group.append(payload)
            size += payload.bytes_read
            if len(group) == limit or size > _LARGEST_READ_TWICE:
                yield _for_first_look(job, group, capacity)
                group, size, limit = [], 0, min(2 * limit, _LARGEST_GROUP)
    yield _for_first_look(job, group, capacity)


def for_second_look(job: Job, payload: Payload, capacity: int) -> Payload:
    lines = _context(payload, _SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE, capacity)
    if not lines:
        return payload
    (wider,) = _read(job, [payload], lines)
    return payload.with_context(lines, wider)


def second_look_growth(payload: Payload, capacity: int) -> int:
    """About how many bytes of context a second look would add."""
    lines = _context(payload, _SECOND_LOOK_CONTEXTS, _SECOND_LOOK_ALLOWANCE, capacity)
    # Hunks merge and files end, so about half of the most that could be added is.
    return _growth(payload, lines) // 2 if lines else 0


def _for_first_look(job: Job, group: Sequence[Payload], capacity: int) -> list[Payload]:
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


def _context(payload: Payload, contexts: Sequence[int], allowance: int, capacity: int) -> int:
    """The lines of context to read it again with, or 0 to leave it as it is."""
    if payload.commit.problem or payload.bytes_read > _LARGEST_READ_TWICE:
        return 0
    room = min(allowance, capacity - payload.code_bytes)
    return next((lines for lines in contexts if 0 < _growth(payload, lines) <= room), 0)


def _growth(payload: Payload, lines: int) -> int:
    edited = (file for file in payload.code if file.change in ("modified", "renamed"))
    hunks = sum(1 + file.patch.count(b"\n@@") for file in edited)
    return hunks * 2 * (lines - payload.context) * _USUAL_LINE_BYTES


def _read(job: Job, payloads: Sequence[Payload], context: int) -> Iterator[Commit]:
    shas = [payload.commit.sha for payload in payloads]
    return read_commits(job.repository, shas, first_parent=job.first_parent, context=context)
