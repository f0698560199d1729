"""The commits that advisories name, from tables with `repo`, `sha`, `advisory` and `cwe`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from commit_miner.history import Repository, read_headers
from training.corpus import Corpus, read_table

_MOVED = Path(__file__).with_name("moved.csv")


class Named(NamedTuple):
    repo: str
    advisory: str
    cwes: str


def named_commits(corpus: Corpus, tables: Iterable[Path]) -> dict[str, Named]:
    """By full sha. A merge stands for the commit that it brought in, if that was only one."""
    moved = {row["old"]: row["new"] for row in read_table(_MOVED)}
    by_repo = defaultdict(list)
    for row in (row for table in tables for row in read_table(table)):
        by_repo[moved.get(row["repo"].lower(), row["repo"].lower())].append(row)
    found = defaultdict(list)
    for repo in sorted(by_repo.keys() & corpus.projects.keys()):
        for sha, row in _resolved(corpus.open(repo), by_repo[repo]):
            found[repo, sha].append(row)
    return {
        sha: Named(repo, min(row["advisory"] for row in rows), _cwes(rows))
        for (repo, sha), rows in found.items()
    }


def _cwes(rows: list[dict[str, str]]) -> str:
    return ";".join(sorted({cwe for row in rows for cwe in re.findall(r"CWE-\d+", row["cwe"])}))


def _resolved(
    repository: Repository, rows: list[dict[str, str]]
) -> Iterator[tuple[str, dict[str, str]]]:
    shas = repository.find_commits([row["sha"] for row in rows])
    commits = {c.sha: c for c in read_headers(repository, [sha for sha in shas if sha])}
    for sha, row in zip(shas, rows, strict=True):
        if not sha or not (parents := commits[sha].parents):
            continue
        if len(parents) == 1:
            yield sha, row
            continue
        brought = repository.look_up("rev-list", "--no-merges", "-2", f"{parents[0]}..{sha}")
        if len(brought.split()) == 1:
            yield brought.strip(), row
