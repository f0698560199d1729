"""The wall time of `scan --llm`, start-up included, against what latency and concurrency allow.

python -m benchmarks.llm.speed CLONE [-n COMMITS] [--latency SECONDS]
"""

import argparse
import math
import os
import tempfile

from benchmarks.measure import PROGRAM, seconds
from tests.simulator import ChatHost

_WORKERS = 8

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("-n", type=int, default=2000)
    parser.add_argument("--latency", type=float, default=3)
    args = parser.parse_args()
    with ChatHost(latency=args.latency) as host, tempfile.TemporaryDirectory() as folder:
        os.environ.update(OPENAI_BASE_URL=host.url, JEV_DATA_DIR=folder)
        wall = seconds([PROGRAM, "scan", args.clone, "-n", args.n, "--llm", "any", "-w", _WORKERS])
    floor = math.ceil(len(host.calls) / _WORKERS) * args.latency
    print(f"{len(host.calls)} calls: {wall:.1f} s, floor {floor:.1f} s ({wall / floor - 1:+.1%})")
