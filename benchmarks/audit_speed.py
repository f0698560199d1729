"""`audit` with its repositories cached: a first run, a rerun with nothing new, and memory.

Takes the arguments of `audit`. Give `--advisories`, and map Git hosts to local clones with
`insteadOf`, to leave the network out.
"""

import sys
import tempfile

from benchmarks.measure import PROGRAM, measure, seconds

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        audit = [PROGRAM, "--data-dir", scratch, "audit", *sys.argv[1:]]
        cloning = measure(audit, codes=(0, 1))
        print(f"with cloning  {cloning.seconds:6.1f} s  {cloning.resident_megabytes:.0f} MB")
        first = seconds([*audit, "--no-cache"], codes=(0, 1))
        again = seconds(audit, codes=(0, 1))
        print(f"cached        {first:6.1f} s\nnothing new   {again:6.1f} s  {again / first:.2f}")
