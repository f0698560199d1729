"""The diff reader against Git's own `--numstat`, on every non-merge commit of real repositories."""

import argparse
import sys
from collections import Counter

from commit_miner.history import Repository, Selection, read_commits, select
from tests.history.numstat import numstat

_BATCH = 2000


def check(path: str) -> Counter[str]:
    repository, outcomes = Repository.open(path), Counter[str]()
    shas = select(repository, Selection(all=True))
    for start in range(0, len(shas), _BATCH):
        ours = {}
        for commit in read_commits(repository, shas[start : start + _BATCH]):
            if commit.problem or len(commit.parents) > 1:
                outcomes["partial" if commit.problem else "merge"] += 1
            else:
                ours[commit.sha] = commit.files
        for sha, expected in numstat(repository, list(ours)).items() if ours else ():
            # Git counts a link's target and a submodule's sha as lines; the reader does not.
            # Nor does Git count the lines of code that has a NUL byte.
            special = {f.path for f in ours[sha] if f.content in ("symlink", "submodule")}
            special |= {path for path, added, _ in expected if added is None}
            counted = [(f.path, f.added, f.removed) for f in ours[sha] if f.path not in special]
            agrees = counted == [row for row in expected if row[0] not in special]
            outcomes["agree" if agrees else "differ"] += 1
            if not agrees:
                print("differs:", path, sha)
    return outcomes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    total = sum(map(check, parser.parse_args().repositories), Counter[str]())
    print(dict(total))
    sys.exit(bool(total["differ"]))
