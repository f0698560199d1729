"""Reading commands on a store of a million reviews: one real scan, copied under made-up shas."""

import argparse
import hashlib
import tempfile
from dataclasses import asdict

import commit_miner
from benchmarks.measure import PROGRAM, median_ms
from commit_miner.store import Database, Entries, Reviews, Scans


def fill(folder: str, repository: str, size: int) -> None:
    saved = commit_miner.scan(repository, all=True, engine="local", data_dir=folder).finish()
    originals = list(saved.reviews())
    with Database(folder) as database:
        scans = Scans(database)
        for copy in range(size // len(originals)):
            shas = [hashlib.sha1(f"{copy}{r.sha}".encode()).hexdigest() for r in originals]
            source = scans.source_key(f"https://example.com/copy{copy}")
            key, id_ = scans.create(source, asdict(saved.options), saved.info.categories)
            with scans.running(id_):
                Entries(database, key).add_pending(source, shas)
                Reviews(database, key).save(dict(enumerate(originals)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository")
    parser.add_argument("--size", type=int, default=1_000_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        fill(folder, arguments.repository, arguments.size)
        whole = commit_miner.list_scans(data_dir=folder)[-1]
        top = commit_miner.open_scan(whole.id, data_dir=folder).security_fixes()[0].sha[:10]
        commit_miner.scan(arguments.repository, engine="local", data_dir=folder).finish()
        total = sum(scan.total for scan in commit_miner.list_scans(data_dir=folder))
        print(f"{total:,} reviews; the large scan has {whole.total:,}")
        for name, command in {
            "list": ["list"],
            "show, 250 commits": ["show", "latest"],
            "show, large scan": ["show", whole.id],
            "show --commit": ["show", whole.id, "--commit", top],
            "show --only security": ["show", whole.id, "--only", "security"],
            "show --cwe 125": ["show", whole.id, "--cwe", "125"],
            "... --min-probability": ["show", whole.id, "--only=security", "--min-probability=.5"],
        }.items():
            print(f"{name:<24}{median_ms([PROGRAM, '--data-dir', folder, *command]):6.0f} ms")
