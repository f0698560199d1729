"""How often `origin` names the right commit first, and how long a fix takes.

    python -m benchmarks.origin MIRRORS PAIRS.csv [--every N]
    python -m benchmarks.origin MIRRORS OWNER/NAME [--every N]

MIRRORS holds each repository as `OWNER+NAME/repo`. The CSV has the columns `repo`, `fix_sha` and
`introducing_sha`; a repository's name instead takes 40 fixes whose messages name the faulty
commit. "Blame alone" hides the commit ids in each fix's message. The baseline is the newest commit
that `git blame -w` gives for the removed lines. Times cover the whole call, tags included.
"""

import argparse
import statistics
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from commit_miner.history import Commit, Repository, read_commits, read_headers
from commit_miner.trace.origin.clues import code_files
from commit_miner.trace.origin.run import rank, trace_origin
from commit_miner.trace.origin.suspects import investigate
from training.trace.advisories import open_mirror
from training.trace.pairs import declared, labelled, without_ids


def newest_blamed(repository: Repository, fix: Commit) -> list[str]:
    shas = set()
    for file in code_files(fix):
        removed = ([line.old for line in hunk.lines() if line.old] for hunk in file.hunks())
        if spans := [f"-L{lines[0]},{lines[-1]}" for lines in removed if lines]:
            path = file.old_path or file.path
            output = repository.run(
                "blame", "-w", "-l", "--root", *spans, fix.parents[0], "--", path
            )
            shas.update(line[:40].decode() for line in output.splitlines())
    commits = sorted(read_headers(repository, sorted(shas)), key=lambda c: -(c.timestamp or 0))
    return [commit.sha for commit in commits[:1]]


def main(mirrors: Path, pairs: str, every: int, times_only: bool) -> None:
    if pairs.endswith(".csv"):
        groups = labelled(Path(pairs))
    else:
        groups = {pairs: declared(open_mirror(mirrors, pairs), 40)}
    results: defaultdict[tuple[str, str], list[list[bool]]] = defaultdict(list)
    seconds = []
    for name, pair in [(name, pair) for name, own in groups.items() for pair in own][::every]:
        repository, started = open_mirror(mirrors, name), time.perf_counter()
        (origin,) = trace_origin(repository.git_dir, pair.fix)
        seconds.append(time.perf_counter() - started)
        answers = {"origin": [suspect.commit.sha for suspect in origin.suspects]}
        if not times_only:
            (fix,) = read_commits(repository, [pair.fix], first_parent=True, context=0)
            suspects = origin.suspects
            if (message := without_ids(fix.message)) != fix.message:
                suspects = tuple(rank(investigate(repository, replace(fix, message=message))))
            answers["blame alone"] = [suspect.commit.sha for suspect in suspects]
            answers["newest blamed"] = newest_blamed(repository, fix)
        for method, shas in answers.items():
            for group in ("all", "curl" if name == "curl/curl" else "others"):
                results[group, method].append([sha in pair.causes for sha in shas])
    for (group, method), rows in sorted(results.items()):
        first, answered = sum(row[:1] == [True] for row in rows), sum(map(bool, rows))
        print(f"{group:7} {method:14} F1 {2 * first / (answered + len(rows)):.2f}:", end=" ")
        print(f"{first} right of {answered} answered, {len(rows)} fixes;", end=" ")
        print(f"listed for {sum(map(any, rows))}")
    print(f"Median {statistics.median(seconds):.2f} s a fix, longest {max(seconds):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("pairs")
    parser.add_argument("--every", type=int, default=1, help="take only each Nth fix")
    parser.add_argument("--times-only", action="store_true", help="skip the comparisons")
    main(**vars(parser.parse_args()))
