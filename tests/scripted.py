"""An engine that says what a test tells it to."""

from commit_miner.engines.interface import summarize
from commit_miner.history import Source
from commit_miner.review.evidence import sections_of
from commit_miner.review.records import Coverage, Review, Scorer
from commit_miner.review.taxonomy import CATEGORIES
from commit_miner.review.usage import Usage
from commit_miner.scanning.options import Options
from commit_miner.scanning.start import start
from commit_miner.store import Database


class ScriptedEngine:
    """`script` maps a subject to its probabilities, or to "failed" or "pending"."""

    description = "scripted engine"
    categories = frozenset(CATEGORIES)
    usage = Usage()
    activity = ""
    sends_code = costs_money = True
    needs_whole_scan = False

    def __init__(self, script):
        self.script = script

    def review(self, job):
        scorer = Scorer("jev", "scripted", dict.fromkeys(CATEGORIES, 0.65)).at(job.threshold)
        for commit in job.read():
            said = self.script.get(commit.subject, {})
            if said == "failed":
                yield [Review.of(commit, status="failed", warnings=["The judge gave no answer."])]
            elif said != "pending":
                lines = sum(file.added + file.removed for file in commit.files)
                review = Review.of(
                    commit,
                    scorer=scorer,
                    probabilities={"security_fix": 0.01, "bug_fix": 0.01} | said,
                    cwe_ranking=("CWE-79", "CWE-20", "CWE-200", "CWE-125", "CWE-22"),
                    coverage=Coverage("full" if lines else "metadata", lines, lines, lines),
                    files=tuple(summarize(file, is_read=True) for file in commit.files),
                    evidence=tuple(sections_of(commit)),
                )
                yield [review]


def scripted_scan(repo, script, **options):
    """Scan `repo` into the test's store, and return the `SavedScan`."""
    options = Options(engine="jev", **options)
    return start(Database(), Source.parse(repo), options, ScriptedEngine(script)).finish()
