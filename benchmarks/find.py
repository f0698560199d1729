"""How often `find` ranks an advisory's fix first, and how long an advisory takes.

    python -m benchmarks.find MIRRORS DATABASE... [--only OWNER/NAME] [--errors]

MIRRORS holds each repository as `OWNER+NAME/repo`, and each DATABASE is a folder of OSV records.
Links, commit ids and issue numbers are removed from the records. Neither the ranking nor the
embedded model was fitted on these repositories.
"""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import read_commits, read_headers
from commit_miner.trace.find.run import Found, find_fix
from training.trace.advisories import Case, cases, index, open_mirror, same_change

REPOSITORIES = """
ikus060/rdiffweb vyperlang/vyper matrix-org/synapse Pylons/waitress ipython/ipython
jupyter-server/jupyter_server python-pillow/Pillow urllib3/urllib3 gogs/gogs rclone/rclone
osrg/gobgp opencontainers/runc authzed/spicedb pterodactyl/wings gohugoio/hugo pion/dtls
charmbracelet/soft-serve quic-go/quic-go sigstore/cosign navidrome/navidrome apache/answer
filebrowser/filebrowser"""


class Result(NamedTuple):
    case: Case
    found: Found
    linked: list[bool]
    same: list[bool]
    seconds: float

    @property
    def is_full(self) -> bool:
        """It says more than its title, and a tag matches its fixed version."""
        record = json.loads(self.case.text)
        is_described = not record["details"].startswith(record.get("summary") or "\0")
        return is_described and any(window.is_exact for window in self.found.windows)


GROUPS: dict[str, Callable[[Result], bool]] = {
    "all": lambda _: True,
    "PyPA": lambda result: result.case.name.startswith("PYSEC"),
    "Go": lambda result: result.case.name.startswith("GO"),
    "described, version tagged": lambda result: result.is_full,
    "the others": lambda result: not result.is_full,
    "called convincing": lambda result: result.found.is_convincing,
    "not called convincing": lambda result: not result.found.is_convincing,
}


def measure(mirrors: Path, name: str, linked: dict[Path, set[str]], errors: bool) -> list[Result]:
    repository, results = open_mirror(mirrors, name), []
    for case in cases(repository, name, linked):
        started = time.perf_counter()
        found = find_fix(repository.git_dir, case.text)
        seconds, shas = time.perf_counter() - started, [one.sha for one in found.candidates]
        same = same_change(
            repository, case.fixes, read_commits(repository, shas, first_parent=True)
        )
        hits = ([sha in right for sha in shas] for right in (case.fixes, same))
        results.append(Result(case, found, *hits, seconds))
        if errors and shas[0] not in same:
            subjects = [
                c.subject[:70] for c in read_headers(repository, [min(case.fixes), shas[0]])
            ]
            print(case.name, *subjects, sep=" | ")
    return results


def rates(rows: Sequence[list[bool]]) -> str:
    first, listed = sum(row[0] for row in rows), sum(map(any, rows))
    return f"first {first / len(rows):.1%}, top five {listed / len(rows):.1%}"


def main(mirrors: Path, databases: list[Path], only: list[str] | None, errors: bool) -> None:
    linked, results = index(databases), list[Result]()
    for name in only or REPOSITORIES.split():
        own = measure(mirrors, name, linked[name.partition("/")[2].lower()], errors)
        seconds = statistics.median(result.seconds for result in own)
        print(f"{name}: {len(own)} advisories, {own[0].found.searched:,} commits,", end=" ")
        print(f"median {seconds:.2f} s, {rates([result.same for result in own])}", flush=True)
        results += own
    for group, belongs in GROUPS.items():
        if rows := list(filter(belongs, results)):
            print(f"{group} ({len(rows)}): the linked commit {rates([r.linked for r in rows])};")
            print(f"    it or the same change {rates([r.same for r in rows])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("databases", type=Path, nargs="+")
    parser.add_argument("--only", action="append", metavar="OWNER/NAME")
    parser.add_argument("--errors", action="store_true")
    main(**vars(parser.parse_args()))
