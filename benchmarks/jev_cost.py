"""Requests, bytes and forecasts against the simulator, with a check that nothing is left out."""

import sys
from collections import Counter, defaultdict
from collections.abc import Iterator

from benchmarks.jev_sets import CommitSet, parser_for, pointed_at
from commit_miner.engines.interface import Job
from commit_miner.engines.jev.engine import JevEngine
from commit_miner.history import Repository, Role, Selection, read_commits, select
from commit_miner.redact import MASK, mask
from commit_miner.review.taxonomy import CATEGORIES, WIDER_CWES
from tests.simulator import Simulator

FIRST_QUESTIONS = CATEGORIES.keys() - {cwe.id for cwe in WIDER_CWES}


def measure(one: CommitSet) -> Counter[str]:
    repository = Repository.open(one.path)
    job = Job(repository, select(repository, Selection(range=one.head, limit=500)))
    with pointed_at(simulator := Simulator()) as folder:
        forecast = JevEngine().forecast(job)
        with one.scan(folder) as scan:
            reviews = list(scan)
        calls, simulator.calls = simulator.calls, []
        with one.scan(folder) as scan:
            scan.finish()
    large = [review.coverage for review in reviews if review.coverage.kind == "selected"]
    asked_all = [review for review in reviews if review.probabilities.keys() >= FIRST_QUESTIONS]
    return Counter(
        commits=len(reviews),
        flagged=sum("cwe_20" in review.probabilities for review in reviews),
        requests=len(calls),
        reference_requests=one.reference_requests,
        bytes=sum(call.size for call in calls),
        reference_bytes=one.reference_megabytes * 1e6,
        tokens=sum(call.tokens for call in calls),
        forecast_tokens=forecast.tokens,
        forecast_requests=forecast.requests,
        rescan_requests=len(simulator.calls),
        large=len(large),
        large_lines=sum(coverage.lines_read for coverage in large),
        large_lines_in_final=sum(coverage.lines_in_final for coverage in large),
        lacking_questions=sum(not r.is_clean_merge and r not in asked_all for r in reviews),
        **_lines_sent(job, [call.body["state"] for call in calls]),
    )


def _lines_sent(job: Job, states: list[dict]) -> Counter[str]:
    """Looks for each changed source line in the states that hold its commit's subject."""
    sent, counts = defaultdict(list), Counter[str]()
    for state in states:
        message = state.get("message", state.get("commit", {}).get("message", ""))
        sent[message.partition("\n")[0]] += _strings(state)
    for commit in read_commits(job.repository, job.shas):
        text = "\n".join(sent[mask(commit.subject)])
        lines = set(text.split("\n"))
        for file in commit.files:
            patch = file.patch.decode(errors="replace") if file.role is Role.SOURCE else ""
            for line in mask(patch).split("\n"):
                if line.startswith(("+", "-")):
                    # A very long line goes in parts that overlap by 50 characters.
                    parts = (line[start : start + 50] for start in range(1, len(line), 50))
                    is_sent = line in lines or (len(line) > 1000 and all(p in text for p in parts))
                    counts.update(lines=1, unsent_lines=not is_sent, masked_lines=MASK in line)
    return counts


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        for inner in value.values():
            yield from _strings(inner)
    else:
        yield str(value)


def report(name: str, n: Counter[str]) -> None:
    print(
        f"{name}: {n['commits']} commits, {n['flagged']} with a second look\n"
        f"  {n['requests']} requests, {n['reference_requests'] / n['requests']:.2f}x fewer;"
        f" {n['bytes'] / 1e6:.2f} MB, {n['reference_bytes'] / n['bytes']:.2f}x fewer;"
        f" {n['tokens']} tokens, ${n['tokens'] * 0.042e-6:.3f}\n"
        f"  forecast {n['forecast_tokens'] / n['tokens'] - 1:+.1%} in tokens,"
        f" {n['forecast_requests'] / n['requests'] - 1:+.1%} in requests;"
        f" rescan {n['rescan_requests']} requests\n"
        f"  {n['unsent_lines']} of {n['lines']} changed source lines unsent,"
        f" {n['masked_lines']} masked; {n['lacking_questions']} commits lack a question\n"
        f"  {n['large']} large commits, whose final reviews saw"
        f" {n['large_lines_in_final']} of {n['large_lines']} lines"
    )


if __name__ == "__main__":
    total = Counter[str]()
    for commit_set in parser_for(__doc__).parse_args().sets:
        report(commit_set.name, counts := measure(commit_set))
        total += counts
    report("together", total)
    sys.exit(bool(total["unsent_lines"] or total["lacking_questions"]))
