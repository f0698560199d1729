"""How often `find` ranks an advisory's fix first, and whether its scores can be trusted.

    python -m benchmarks.find MIRRORS LABELS DATABASE... [--split dev] [--errors]

The arguments are those of `training.trace.find`. Links, commit ids and issue numbers are removed
from the records. Neither the ranking nor the embedded model was fitted on these repositories.
"""

import argparse
import statistics
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import read_commits, read_headers
from commit_miner.trace.find.finder import Finder
from commit_miner.trace.find.results import Found
from training.trace.advisories import Sample, same_change, samples


class Result(NamedTuple):
    """Each list has a value for each of the top five candidates."""

    found: Found
    linked: list[bool]
    among_copies: list[bool]
    same: list[bool]

    @property
    def score(self) -> float:
        return self.found.candidates[0].score


GROUPS: dict[str, Callable[[Result], bool]] = {
    "all": lambda _: True,
    "fixed version tagged": lambda result: any(w.is_exact for w in result.found.windows),
    "the others": lambda result: not any(w.is_exact for w in result.found.windows),
    "called convincing": lambda result: result.found.is_convincing,
    "not called convincing": lambda result: not result.found.is_convincing,
    "scored 0.9 or more": lambda result: result.score >= 0.9,
    "scored 0.5 to 0.9": lambda result: 0.5 <= result.score < 0.9,
}


def measure(sample: Sample, errors: bool) -> Iterator[Result]:
    repository = sample.repository
    finder = Finder(repository, sample.name)
    for case in sample.cases:
        found = finder.find(case.advisory(), 5, any_project=True)
        shas = [candidate.sha for candidate in found.candidates]
        same = same_change(
            repository, case.fixes, read_commits(repository, shas, first_parent=True)
        )
        changes = [{one.sha, *(copy.sha for copy in one.copies)} for one in found.candidates]
        yield Result(
            found,
            [sha in case.fixes for sha in shas],
            [not case.fixes.isdisjoint(change) for change in changes],
            [sha in same for sha in shas],
        )
        if errors and shas[0] not in same:
            commits = read_headers(repository, [min(case.fixes), shas[0]])
            print(case.path.stem, *(commit.subject[:70] for commit in commits), sep=" | ")


def rates(rows: Sequence[list[bool]]) -> str:
    first, listed = sum(row[0] for row in rows), sum(map(any, rows))
    return f"first {first / len(rows):.1%}, top five {listed / len(rows):.1%}"


def main(mirrors: Path, labels: Path, databases: list[Path], split: str, errors: bool) -> None:
    results = list[Result]()
    for sample in samples(mirrors, labels, databases, split):
        own = list(measure(sample, errors))
        print(f"{sample.name} ({len(own)}): {rates([r.same for r in own])}", flush=True)
        results += own
    for group, belongs in GROUPS.items():
        if rows := list(filter(belongs, results)):
            print(f"{group} ({len(rows)}), mean score {statistics.mean(r.score for r in rows):.2f}")
            print(f"    the linked commit: {rates([r.linked for r in rows])}")
            print(f"    it is that or a listed copy: {rates([r.among_copies for r in rows])}")
            print(f"    the same change: {rates([r.same for r in rows])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("databases", type=Path, nargs="+")
    parser.add_argument("--split", choices=("held-out", "dev"), default="held-out")
    parser.add_argument("--errors", action="store_true")
    main(**vars(parser.parse_args()))
