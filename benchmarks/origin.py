"""How often `origin` names the right commit first, and lists the right releases.

    python -m benchmarks.origin MIRRORS curl [--every N]
    python -m benchmarks.origin MIRRORS PAIRS.csv [--every N]

MIRRORS holds each repository as `OWNER+NAME/repo`. `curl` takes the advisories in curl/curl-www,
which give the affected versions. The CSV has the columns `repo`, `fix_sha` and `introducing_sha`;
its curl rows are left out, and the affected releases are those between the two commits. The
baseline is B-SZZ: the newest commit that `git blame -w` gives for the removed lines.
"""

import argparse
import os
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Commit, Repository, read_headers
from commit_miner.history.releases import Releases, parse_version
from commit_miner.trace.origin.lines import code_files
from commit_miner.trace.origin.run import Origin, trace_origin
from training.trace.advisories import open_mirror
from training.trace.pairs import Pair, curl_advisories, labelled

CURL = "curl/curl"
BANDS = ((0, 0.25), (0.25, 0.5), (0.5, 1.01))


class Result(NamedTuple):
    pair: Pair
    first: str | None
    score: float | None
    introduced_by: Sequence[str]
    baseline: Sequence[str]
    listed: set[str]
    vulnerable: set[str]
    seconds: float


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


def compare_releases(repository: Repository, pair: Pair, origin: Origin) -> tuple[set[str], ...]:
    """The final releases that are listed, and those that are vulnerable."""
    finals = [r for r in Releases(repository).final if r.tag in origin.tags]
    if pair.versions:
        first, last = map(parse_version, pair.versions)
        assert first and last
        # Lower versions came out later only as a long-term branch, which the advisories ignore.
        finals = [r for r in finals if not r.tag.startswith(("tiny", "rc-"))]
        vulnerable = {r.tag for r in finals if first <= r.version <= last}
    else:
        # On other branches a pair does not say what was backported, so only the fix's own counts.
        holds, fix = origin.reach.graph.holds, pair.fix
        finals = [r for r in finals if holds(fix, r.sha) or holds(r.sha, fix)]
        flawed = (r for r in finals if any(holds(r.sha, cause) for cause in pair.causes))
        vulnerable = {r.tag for r in flawed if not holds(r.sha, fix)}
    return {r.tag for r in finals} & set(origin.affected), vulnerable


def measure(repository: Repository, pair: Pair) -> Result:
    started = sum(os.times()[:4])
    (origin,) = trace_origin(repository.git_dir, pair.fix)
    seconds = sum(os.times()[:4]) - started
    first = next(((s.commit.sha, s.score) for s in origin.suspects), (None, 0))
    baseline = newest_blamed(repository, origin.fix)
    listed, vulnerable = compare_releases(repository, pair, origin)
    return Result(pair, *first, origin.introduced_by, baseline, listed, vulnerable, seconds)


def report(results: Sequence[Result]) -> Iterator[str]:
    known = [result for result in results if result.pair.causes]
    for name, answers in {
        "First suspect": [[r.first] if r.first else [] for r in known],
        "introduced_by": [r.introduced_by for r in known],
        "B-SZZ": [r.baseline for r in known],
    }.items():
        right = sum(len(r.pair.causes & set(own)) for r, own in zip(known, answers, strict=True))
        given = sum(map(len, answers))
        yield f"{name}: F1 {2 * right / (given + len(known)):.2f}, {right} right of {given} given"
    for low, high in BANDS:
        if band := [r for r in known if r.first and r.score is not None and low <= r.score < high]:
            said = statistics.mean(r.score or 0 for r in band)
            share = statistics.mean(r.first in r.pair.causes for r in band)
            yield f"{len(band)} first suspects scored {said:.2f} on average; {share:.0%} are right"
    hits = sum(len(r.listed & r.vulnerable) for r in results)
    yield f"Vulnerable releases listed: {hits / sum(len(r.vulnerable) for r in results):.1%}"
    yield f"Listed releases that are vulnerable: {hits / sum(len(r.listed) for r in results):.1%}"
    yield f"Exact set: {statistics.mean(r.listed == r.vulnerable for r in results):.1%}"
    seconds = [result.seconds for result in results]
    yield f"{len(results)} fixes, {len(known)} with a known cause"
    yield f"CPU time: median {statistics.median(seconds):.1f} s, longest {max(seconds):.1f} s"


def cases(mirrors: Path, pairs: str) -> list[tuple[Repository, Pair]]:
    if pairs == "curl":
        curl = open_mirror(mirrors, CURL)
        return [(curl, p) for p in curl_advisories(open_mirror(mirrors, "curl/curl-www"), curl)]
    groups = labelled(Path(pairs)).items()
    return [(open_mirror(mirrors, name), p) for name, own in groups if name != CURL for p in own]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("pairs")
    parser.add_argument("--every", type=int, default=1, help="take only each Nth fix")
    args = parser.parse_args()
    chosen = cases(args.mirrors, args.pairs)[:: args.every]
    print(*report([measure(*case) for case in chosen]), sep="\n")
