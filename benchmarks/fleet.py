"""A fleet's whole histories beside one `git log -p` of each, then a rerun."""

import argparse
import tempfile

import commit_miner
from benchmarks.measure import PROGRAM, measure, seconds
from commit_miner.scanning.fleet.listing import read_sources
from commit_miner.store import Database

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", help="a file of local repositories, none a partial clone")
    listing = parser.parse_args().list
    sources = [entry.text for entry in read_sources(listing)]
    floor = sum(seconds(["git", "-C", source, "log", "-p"]) for source in sources)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryDirectory() as other:
        command = [PROGRAM, "fleet", listing, "--all", "--data-dir"]
        taken = seconds([*command, folder])
        commits = commit_miner.list_scans(data_dir=folder)[0].classified
        size = Database(folder).path.stat().st_size
        print(f"{len(sources)} repositories, {commits:,} commits; git log -p {floor:.1f} s")
        print(f"fleet {taken:.1f} s ({taken / floor:.2f}x), store {size >> 20} MiB")
        print(f"rerun {seconds([*command, folder]):.1f} s")
        print(f"memory {measure([*command, other]).resident_megabytes:.0f} MB in resident sets")
