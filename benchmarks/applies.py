"""Whether `missing` is right about what applies, and about what does not concern a branch.

    python -m benchmarks.applies REPOSITORY UPSTREAM BRANCH

Upstream is compared with the branch's starting point. A seeded sample of each answer is then tried
with Git's three-way apply in a temporary index, and commits that the branch went on to backport
should not have been called not applicable.
"""

import random
import sys
import tempfile
from pathlib import Path

from benchmarks.missing import right_answers
from commit_miner.history import GitError, Repository
from commit_miner.trace.missing.comparison import compare
from commit_miner.trace.missing.findings import Finding
from commit_miner.trace.missing.sides import find_sides

SAMPLE = 60


def applies(repository: Repository, base: str, finding: Finding) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        env = {
            "GIT_INDEX_FILE": str(Path(folder, "index")),
            "GIT_OBJECT_DIRECTORY": folder,
            "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(repository.common_dir / "objects"),
        }
        repository.run("read-tree", base, env=env)
        try:
            for sha in (*finding.after, finding.sha):
                patch = repository.run("diff-tree", "-p", "-M", "--full-index", "--binary", sha)
                repository.run("apply", "--cached", "--3way", stdin=patch, env=env)
        except GitError:
            return False
    return True


def main(path: str, upstream: str, branch: str) -> None:
    repository = Repository.open(path)
    sides = find_sides(repository, upstream, repository, branch)
    findings = compare(find_sides(repository, upstream, repository, sides.base))
    for answer in ("clean", "after", "conflicts"):
        said = [finding for finding in findings if finding.applies == answer]
        sample = random.Random(0).sample(said, min(SAMPLE, len(said)))
        applied = sum(applies(repository, sides.base, finding) for finding in sample)
        print(f"{answer}: Git applied {applied} of {len(sample)}")
    taken = set().union(*right_answers(repository, list(sides.own)).values())
    states = [finding.state for finding in findings if finding.sha in taken]
    print(f"not applicable: {states.count('not_applicable')} of {len(states)} later backports")


if __name__ == "__main__":
    main(*sys.argv[1:])
