"""`scan --llm` on the dev commits, from a strong model's recorded answers.

    python -m benchmarks.llm.scan record MIRRORS SAMPLE.csv --folder FOLDER [--share P]
    python -m benchmarks.llm.scan fit MIRRORS SAMPLE.csv [--folder FOLDER]
    python -m benchmarks.llm.scan measure MIRRORS SAMPLE.csv [--folder FOLDER]

MIRRORS holds each repository as `OWNER+NAME/repo`. SAMPLE.csv is a table for `eval`, with the fixes
that advisories name. `record` writes out the requests that have no answer, `fit` rewrites
`engines/llm/fitted.py`, and `measure` replays the answers through `eval`.
"""

import argparse
import csv
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.llm.recording import Recording, kept
from commit_miner.engines.cascade import Share
from commit_miner.engines.combining import Blend, log_odds
from commit_miner.engines.embedded.card import model_name
from commit_miner.engines.embedded.engine import EmbeddedEngine
from commit_miner.engines.interface import Job
from commit_miner.engines.llm import fitted
from commit_miner.engines.llm.engine import LlmEngine
from commit_miner.engines.llm.prompt import parse_opinion
from commit_miner.evaluation import evaluate, metrics
from commit_miner.judge.chat.prompt import ChatRequest
from tests.simulator.chat import ChatHost, Choice, text_of
from training.labelling.table import read_labels
from training.trace.advisories import open_mirror

_ID = 12
_FIRST_WEIGHT = 0.2
"""Against the model's. A free fit gives it almost none, but most users' models are weaker."""


class Row(NamedTuple):
    repo: str
    sha: str
    label: int
    cwe: str = ""
    silent: str = ""


class Dev:
    """Both sets of labels, with the embedded engine's score and the request's size for each."""

    def __init__(self, mirrors: Path, sample: Path, folder: Path | None) -> None:
        self.mirrors, self.recording = mirrors, Recording("scan", folder)
        self.recording.collect(lambda reply, _: _condensed(parse_opinion(reply)))
        self.tables = {
            "advisory": [Row(**row | {"label": int(row["label"])}) for row in _rows(sample)],
            "complete": [Row(one.repo, one.sha, int(one.is_fix)) for one in read_labels("dev")],
        }
        rows = [row for table in self.tables.values() for row in table]
        self.first = kept(folder, model_name(), lambda: dict(self._scores(rows)))
        self.tokens = kept(
            folder, "tokens", lambda: {sha: ChatRequest(b).tokens for sha, b in self.bodies(rows)}
        )

    def narrow(self, every: int) -> None:
        """Keep each `every`th repository, in alphabetical order."""
        names = sorted({row.repo.lower() for row in self.tables["advisory"]})[::every]
        for table in self.tables.values():
            table[:] = [row for row in table if row.repo.lower() in names]

    def sent(self, table: str, share: Share) -> list[Row]:
        """As a cascade picks them, in each repository."""
        sent, groups = [], defaultdict[str, list[Row]](list)
        for row in self.tables[table]:
            groups[row.repo].append(row)
        for rows in groups.values():
            scored = (row for row in rows if row.sha in self.first)
            best, *rest = sorted(scored, key=lambda r: (self.first[r.sha], r.sha), reverse=True)
            rest = rest[: share.places(len(rows)) - 1]
            sent += [best, *(r for r in rest if self.first[r.sha] >= (share.ruled_out or 0))]
        return sent

    def bodies(self, rows: list[Row]) -> Iterator[tuple[str, dict]]:
        for job in self._jobs(rows):
            yield from zip(job.shas, LlmEngine("replay").requests(job), strict=True)

    def answer(self, sha: str) -> list | None:
        return self.recording.answers.get(sha[:_ID])

    def _scores(self, rows: list[Row]) -> Iterator[tuple[str, float]]:
        for job in self._jobs(rows):
            for batch in EmbeddedEngine(1).review(job):
                yield from ((r.sha, r.security) for r in batch if r.security is not None)

    def _jobs(self, rows: list[Row]) -> Iterator[Job]:
        folders = {
            path.name.lower().replace("+", "/"): path.name for path in self.mirrors.iterdir()
        }
        for name in sorted({row.repo for row in rows}):
            shas = sorted({row.sha for row in rows if row.repo == name})
            yield Job(
                open_mirror(self.mirrors, folders[name.lower()]),
                shas,
                first_parent=True,
                explain=False,
            )


def record(dev: Dev, share: Share) -> None:
    """What the cascade sends, and the fixes that it keeps back."""
    rows = [row for table in dev.tables for row in dev.sent(table, share)]
    rows += [row for table in dev.tables.values() for row in table if row.label]
    wanted = dev.bodies([row for row in rows if not dev.answer(row.sha)])
    dev.recording.wanted = {sha[:_ID]: (body, None) for sha, body in wanted}
    dev.recording.queue()


def fit(dev: Dev, share: Share) -> None:
    """The blend and cutoff need complete labels. People's labels give the CWE's accuracy."""
    rows = [row for row in dev.sent("complete", share) if dev.answer(row.sha)]
    pairs = [(dev.first[r.sha], min(max(dev.answer(r.sha)[0], 0.01), 0.99)) for r in rows]
    odds, truth = np.vectorize(log_odds)(pairs), np.array([row.label for row in rows], bool)
    model = LogisticRegression().fit(odds @ [[_FIRST_WEIGHT], [1]], truth)
    slope, bias = model.coef_.item(), model.intercept_.item()
    blend = Blend(*(round(weight, 2) for weight in (slope * _FIRST_WEIGHT, slope, bias)))
    scores = np.array([blend.of(*pair) for pair in pairs])
    cutoff = max(np.arange(30, 61, 5) / 100, key=lambda cut: metrics.hits(truth, scores >= cut).f1)
    fixes = [row for row in dev.sent("advisory", share) if row.cwe and dev.answer(row.sha)]
    right = np.mean([dev.answer(r.sha)[1] in re.findall(r"CWE-\d+", r.cwe) for r in fixes])
    path = Path(fitted.__file__)
    text = path.read_text()
    for name, value in {"BLEND": blend, "CUTOFF": cutoff, "CWE_ACCURACY": round(right, 2)}.items():
        text = re.sub(rf"^{name} = .*", f"{name} = {value}", text, flags=re.MULTILINE)
    path.write_text(text)
    print(text)


def measure(dev: Dev, share: Share) -> None:
    for name, table in dev.tables.items():
        sent = dev.sent(name, share)
        tokens = sum(dev.tokens[row.sha] for row in table) / sum(dev.tokens[r.sha] for r in sent)
        found = sum(row.label for row in sent) / sum(row.label for row in table)
        print(f"{name} labels: {len(sent):,} of {len(table):,} commits are sent,", end=" ")
        print(f"with {found:.1%} of the fixes, in {tokens:.1f} times fewer input tokens")
        answered = [row for row in table if dev.answer(row.sha)]
        replies = {text_of(body): _reply(dev.answer(sha)) for sha, body in dev.bodies(answered)}
        with ChatHost(reply=lambda body, known=replies: known.get(text_of(body), _reply())) as host:
            os.environ["OPENAI_BASE_URL"] = host.url
            for llm in (None, "replay"):
                result = _evaluate(dev, table, llm=llm)
                print(
                    f"    {llm or 'embedded'}, {result.unfinished} unanswered:", *_figures(result)
                )
            # Every fix has an answer, so this recall is that of sending every commit.
            most = _evaluate(dev, answered, llm="replay", cascade_share=1).security.flagged.recall
        share_kept = result.security.flagged.recall / most
        print(f"    it flags {share_kept:.1%} as many fixes as sending every commit would")


def _evaluate(dev: Dev, table: list[Row], **options):
    with tempfile.TemporaryDirectory() as folder:
        with (path := Path(folder, "labels.csv")).open("w", newline="") as file:
            csv.writer(file).writerows([Row._fields, *table])
        return evaluate(path, repos=dev.mirrors, data_dir=folder, cache=False, **options)


def _figures(result) -> Iterator[str]:
    scores, flags = result.security, result.security.flagged
    yield f"AP {scores.ranking.average_precision:.3f},"
    if scores.silent:
        yield f"silent AP {scores.silent.average_precision:.3f},"
    if scores.cwe:
        yield f"first CWE {scores.cwe.top_1:.3f},"
    yield f"F1 {flags.f1:.3f} (precision {flags.precision:.3f}, recall {flags.recall:.3f}),"
    yield f"calibration error {scores.calibration_error:.3f}"


def _condensed(opinion) -> list:
    return [opinion["probability"], opinion["category"], *opinion["cwes"]]


def _reply(answer: list | None = None) -> dict:
    if answer is None:
        return Choice(message={"refusal": "No answer was recorded."})
    return {"probability": answer[0], "category": answer[1] or "other", "cwes": answer[2:]}


def _rows(path: Path) -> list[dict[str, str]]:
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=("record", "fit", "measure"))
    parser.add_argument("mirrors", type=Path)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--share", type=float, default=fitted.SHARE.most)
    parser.add_argument("--every", type=int, default=1, help="take only each Nth repository")
    args = parser.parse_args()
    task = {"record": record, "fit": fit, "measure": measure}[args.task]
    dev = Dev(args.mirrors, args.sample, args.folder)
    dev.narrow(args.every)
    task(dev, fitted.SHARE._replace(most=args.share))
