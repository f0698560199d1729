"""How often `missing --fail-on security` is wrong, in seeded histories of moves, drift and picks.

    python -m benchmarks.gate [COUNT] [FIRST_SEED] [MOST_DRIFT]

COUNT vulnerable branches are made, and as many that have the fix or no longer have the code.
MOST_DRIFT limits the commits of drift between two steps of a story.
"""

import sys
import tempfile
from pathlib import Path

from commit_miner.history import Repository
from commit_miner.trace.missing.comparison import compare
from commit_miner.trace.missing.sides import find_sides
from tests.trace.missing.histories import FIX, History


def lacks_the_fix(history: History) -> bool:
    """What the gate says once the engine has flagged the fix."""
    repository, flagged = Repository.open(history.repo), history.repo.named(FIX)
    findings = compare(find_sides(repository, "main", repository, "stable"), lambda _: flagged)
    return any(finding.is_lacking for finding in findings if finding.sha in flagged)


def count_errors(seeds: range, most_drift: int, *, is_vulnerable: bool) -> int:
    errors = 0
    for seed in seeds:
        with tempfile.TemporaryDirectory() as folder:
            history = History(
                Path(folder, "repo"), seed, is_vulnerable=is_vulnerable, most_drift=most_drift
            )
            if lacks_the_fix(history) != is_vulnerable:
                errors += 1
                print(f"  seed {seed}, {history.story}: {', '.join(history.steps)}", flush=True)
    return errors


def main(count: int = 1000, first: int = 5000, most_drift: int = 2) -> None:
    seeds = range(first, first + count)
    passes = count_errors(seeds, most_drift, is_vulnerable=True)
    print(f"{passes} of {count:,} vulnerable branches passed")
    alarms = count_errors(seeds, most_drift, is_vulnerable=False)
    print(f"{alarms} of {count:,} others raised a false alarm")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
