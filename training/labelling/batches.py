"""A folder of batches for a labelling model to read, and of its answers.

`todo/NAME.txt` shows numbered commits, with no project, id, score or label in view.
`done/NAME.txt` answers with a line for each: `NUMBER P TYPE`, and a CWE's number from P of 20.
`keys/NAME.json` says which commit each number stands for.
"""

import json
import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from commit_miner.history import Commit
from training.labelling.excerpts import excerpt, type_by_rule
from training.labelling.table import Label, Sample

BATCH_CHARACTERS = 90_000
_ANSWER = re.compile(
    r"^(\d+) +(\d+) +(fix|feat|refactor|perf|docs|test|build)(?: +(\d+))? *$", re.MULTILINE
)


def write_batches(
    folder: Path, name: str, sample: Sample, commits: Iterable[tuple[str, Commit]]
) -> int:
    """Shuffle commits across their projects, and return how many need reading."""
    by_rule, shown = [], []
    for repo, commit in commits:
        if kind := type_by_rule(commit):
            by_rule.append(Label(sample, repo, commit.sha, None, kind))
        else:
            shown.append(((sample, repo, commit.sha), excerpt(commit)))
    random.Random(name).shuffle(shown)
    _write(folder / "rule" / f"{name}.json", json.dumps(by_rule))

    batches: list[list[tuple[tuple[Sample, str, str], str]]] = []
    room = 0
    for key, text in shown:
        size = len(text) + len("### 1000\n\n")
        if size > room:
            batches.append([])
            room = BATCH_CHARACTERS
        batches[-1].append((key, text))
        room -= size
    for index, batch in enumerate(batches):
        keys, texts = zip(*batch, strict=True)
        _write(folder / "keys" / f"{name}-{index:03}.json", json.dumps(keys))
        numbered = (f"### {number}\n{text}\n" for number, text in enumerate(texts, 1))
        _write(folder / "todo" / f"{name}-{index:03}.txt", "".join(numbered))
    return len(shown)


def read_answers(folder: Path) -> Iterator[Label]:
    """Every label so far. A commit that was skipped, or answered unreadably, has none."""
    for path in sorted(folder.glob("rule/*.json")):
        yield from (Label(*row) for row in json.loads(path.read_text()))
    for path in sorted(folder.glob("done/*.txt")):
        keys = json.loads((folder / "keys" / f"{path.stem}.json").read_text())
        for number, p, kind, cwe in _ANSWER.findall(path.read_text()):
            if 1 <= int(number) <= len(keys) and int(p) <= 100:
                yield Label(*keys[int(number) - 1], int(p), kind, cwe and f"CWE-{cwe}")


def asked(folder: Path) -> set[str]:
    """The shas that were put in some batch, answered or not."""
    paths = [*folder.glob("rule/*.json"), *folder.glob("keys/*.json")]
    return {row[2] for path in paths for row in json.loads(path.read_text())}


def _write(path: Path, text: str) -> None:
    """In one step, since a reader may be waiting for the file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.parent.with_name("draft")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
