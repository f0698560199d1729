"""Git's own count of changed lines, to check the diff reader against."""

from commit_miner.history import git
from commit_miner.history.patches import decode_path


def numstat(repository, shas):
    """For each sha, the (path, added, removed) of its files."""
    options = ("--stdin", "--no-walk=unsorted", "--numstat", "-z", "-M", "-l1000", "--format=%H")
    fields = iter(repository.run("log", *options, stdin=git.lines(shas)).split(b"\0")[:-1])
    counts = {}
    for field in fields:
        if b"\t" not in field:
            files = counts[field.decode()] = []
            continue
        added, removed, path = field.lstrip(b"\n").split(b"\t", 2)
        path = path or [next(fields), next(fields)][1]
        files.append(
            (decode_path(path), *(None if n == b"-" else int(n) for n in (added, removed)))
        )
    return counts
