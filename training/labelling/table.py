"""The committed, model-labelled commits: a file for each way of choosing them."""

import csv
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple, get_args

FOLDER = Path(__file__).parents[1] / "labels"
FIX = 50
"""The least `p` of a fix."""

Sample = Literal["dev", "stretches", "chosen", "advisories", "again"]
"""`dev` and `stretches` are whole runs of history, so they alone have the real mix of commits.

`chosen` commits were picked by their words or scores, and `advisories` for being named by one.
`again` is a second reading of commits from the others.
"""
SAMPLES: tuple[Sample, ...] = get_args(Sample)


class Label(NamedTuple):
    sample: Sample
    repo: str
    sha: str
    p: int | None
    """From 0 to 100, that it fixes a vulnerability. None if its paths ruled that out, unread."""
    type: str
    cwe: str = ""
    advisory: str = ""
    """The id of an advisory that names the commit. The labelling model was not shown it."""
    advisory_cwes: str = ""

    @property
    def is_fix(self) -> bool:
        return self.p is not None and (self.p >= FIX or bool(self.advisory))


def read_labels(*samples: Sample, folder: Path = FOLDER) -> list[Label]:
    labels = []
    for sample in samples:
        if (path := folder / f"{sample}.csv").exists():
            with path.open(newline="", encoding="utf-8") as file:
                _, *rows = csv.reader(file)
            labels += [Label(sample, r, sha, int(p) if p else None, *x) for r, sha, p, *x in rows]
    return labels


def write_labels(labels: Iterable[Label], folder: Path = FOLDER) -> None:
    """Replace the files. Of several labels for a commit in one sample, the last is kept."""
    rows = sorted({label[:3]: label for label in labels}.items())
    for sample in SAMPLES:
        with (folder / f"{sample}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(Label._fields[1:])
            writer.writerows(label[1:] for _, label in rows if label.sample == sample)
