"""Reading commits ahead of their use."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from commit_miner.history import Commit, Repository, read_commits

_BATCH = 200
_BATCH_BYTES = 4 << 20
_BATCHES_AHEAD = 12


@contextmanager
def read_ahead(
    repository: Repository, shas: Sequence[str], *, first_parent: bool = False
) -> Iterator[Iterator[list[Commit]]]:
    """Batches of commits, read while earlier ones are in use."""

    def fill() -> list[Commit]:
        batch, size = [], 0
        for commit in commits:
            batch.append(commit)
            size += sum(len(file.patch) for file in commit.files)
            if len(batch) == _BATCH or size > _BATCH_BYTES:
                break
        return batch

    def batches() -> Iterator[list[Commit]]:
        while batch := coming.popleft().result():
            coming.append(pool.submit(fill))
            yield batch

    commits = read_commits(repository, shas, first_parent=first_parent)
    pool = ThreadPoolExecutor(1)
    coming = deque(pool.submit(fill) for _ in range(_BATCHES_AHEAD))
    try:
        yield batches()
    finally:
        pool.shutdown(cancel_futures=True)
        commits.close()
