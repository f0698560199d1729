"""A fleet's whole histories beside one `git log -p` of each, then a rerun."""

import argparse
import tempfile

import commit_miner
from benchmarks.measure import PROGRAM, measure
from commit_miner.fleet.listing import read_sources
from commit_miner.store import Database

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", help="a file of local repositories")
    listing = parser.parse_args().list
    sources = read_sources(listing)
    floor = sum(measure(["git", "-C", source, "log", "-p"]).seconds for source in sources)
    with tempfile.TemporaryDirectory() as folder:
        command = [PROGRAM, "--data-dir", folder, "fleet", listing, "--all"]
        seconds, peak, _ = measure(command, codes=(0, 1))
        commits = commit_miner.list_scans(data_dir=folder)[0].classified
        size = Database(folder).path.stat().st_size
        print(f"{len(sources)} repositories, {commits:,} commits; git log -p {floor:.1f} s")
        print(
            f"fleet {seconds:.1f} s ({seconds / floor:.2f}x), {peak:.0f} MB, store {size >> 20} MiB"
        )
        print(f"rerun {measure(command, codes=(0, 1)).seconds:.1f} s")
