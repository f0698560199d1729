"""Scans in which one call in five fails at random, compared with clean ones."""

import sys
import time

import commit_miner
from benchmarks.jev_sets import CommitSet, parser_for, pointed_at
from tests.simulator import TRANSIENT, Simulator

# A reply that cannot be used is not retried, so these leave work for `resume`.
FAILURES = (*TRANSIENT, "missing_answer", "out_of_range", "not_json")


def results(saved: commit_miner.SavedScan) -> dict[str, tuple]:
    return {
        review.sha: (review.status, review.type, dict(review.probabilities), review.coverage)
        for review in saved.reviews()
    }


def differences(one: CommitSet) -> int:
    with pointed_at(Simulator(keeps_bodies=False)) as folder, one.scan(folder) as scan:
        clean = results(scan.finish())
    simulator = Simulator(keeps_bodies=False, failure_rate=0.2, failures=FAILURES)
    with pointed_at(simulator) as folder:
        start = time.perf_counter()
        with one.scan(folder) as scan:
            first = last = results(scan.finish())
        resumes = 0
        while any(status != "complete" for status, *_ in last.values()) and resumes < 20:
            resumes += 1
            with commit_miner.resume(data_dir=folder) as scan:
                last = results(scan.finish())
    failed = {sha for sha, (status, *_) in first.items() if status == "failed"}
    wrong = sum(first.get(sha) != clean[sha] for sha in clean.keys() - failed)
    different = sum(last.get(sha) != clean[sha] for sha in clean)
    print(
        f"{one.name}: {len(simulator.calls)} calls in {time.perf_counter() - start:.0f} s;"
        f" {len(failed)} commits failed and {wrong} were lost or wrong;"
        f" after {resumes} resumes, {different} of {len(clean)} differ"
    )
    return wrong + different


if __name__ == "__main__":
    sys.exit(bool(sum(map(differences, parser_for(__doc__).parse_args().sets))))
