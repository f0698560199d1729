"""A scan's wall time, start-up included, against the least that the simulator allows."""

import os
import subprocess
import sys
import time

from benchmarks.jev_sets import CommitSet, parser_for, pointed_at
from benchmarks.measure import PROGRAM
from tests.simulator.process import SimulatorProcess

_FIRST = """
import sys, commit_miner
path, head, folder = sys.argv[1:]
for review in commit_miner.scan(path, range=head, engine="jev", limit=500, data_dir=folder):
    print(review.type, flush=True)
    break
"""


def first_result(one: CommitSet, folder: str) -> float:
    """Seconds from starting Python to the first saved review."""
    start = time.perf_counter()
    command = [sys.executable, "-c", _FIRST, one.path, one.head, folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as scan:
        if not scan.stdout.readline():
            sys.exit(f"The scan of {one.name} gave no result")
        return time.perf_counter() - start


def measure(one: CommitSet, options) -> tuple[float, float]:
    rates = {name: getattr(options, name) for name in ("requests_per_second", "tokens_per_second")}
    simulator = SimulatorProcess(latency=options.latency, latency_per_1000_tokens=0.006, **rates)
    with pointed_at(simulator) as folder:
        told = {f"JEV_{name.upper()}": str(rate) for name, rate in rates.items() if rate}
        command = [PROGRAM, "scan", one.path, "--range", one.head, "-n", "500", "--engine=jev"]
        env = os.environ | told if options.tell else None
        start = time.perf_counter()
        subprocess.run(
            [*command, "-w", str(options.workers)], env=env, check=True, capture_output=True
        )
        wall, calls = time.perf_counter() - start, simulator.take_calls()
        first = first_result(one, f"{folder}/first")
    answered = [call for call in calls if call.status == 200]
    used = len(answered), sum(call.tokens for call in answered)
    floor = max(
        sum(call.latency for call in answered) / options.workers,
        # The simulator allows a burst of one second's worth.
        *(
            amount / rate - 1 if rate else 0
            for amount, rate in zip(used, rates.values(), strict=True)
        ),
    )
    print(
        f"{one.name}: {wall:.1f} s, floor {floor:.1f} s ({wall / floor - 1:+.1%}),"
        f" first result {first:.2f} s, {len(calls) - len(answered)} calls refused"
    )
    return wall, floor


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--latency", type=float, default=0.25)
    parser.add_argument("--workers", type=int, default=8)
    parser.add_argument("--requests-per-second", type=float, default=0)
    parser.add_argument("--tokens-per-second", type=float, default=0)
    parser.add_argument("--tell", action="store_true", help="give the scan the simulator's rates")
    options = parser.parse_args()
    wall, floor = map(sum, zip(*(measure(one, options) for one in options.sets), strict=True))
    print(f"together: {wall:.1f} s, floor {floor:.1f} s ({wall / floor - 1:+.1%})")
