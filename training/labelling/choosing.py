"""Choosing commits to label beyond whole stretches, where a label teaches most."""

import random
import re
from collections.abc import Container, Iterator

import numpy as np

from commit_miner.engines.embedded.model import Model
from commit_miner.history import Commit, read_commits
from training.corpus import Corpus
from training.labelling.excerpts import source_files

_SCORED, _MOST_TELLING = 600, 80
_TELLING = re.compile(r"cve-\d|ghsa-|vulnera|advisor|security (fix|issue|rel)|xss|overflow")
# Each topic, and how many commits a repository gives for it.
_TOPICS = {
    r"not? (a |an |really a )?(security|vulnerab|exploitable)|non-security": 6,
    r"[\u0400-\u04ff\u3040-\u9fff\uac00-\ud7af]{3}": 4,
    r"cve-\d|ghsa-|vulnera|exploit|attack|malicious|\bsecurity\b|crafted|untrusted": 10,
    r"xss|csrf|ssrf|xxe|redos|inject|travers|sanitiz|escap|smuggl|spoof|pollut|symlink": 10,
    r"overflow|over-?read|out.of.bound|\boob\b|use.after|\buaf\b|double.free|infinite.loop": 7,
    r"authori[sz]|permission|privilege|access.(control|check)|bypass|\bacl\b|owner|tenant": 10,
    r"credential|password|secret|cookie|\bauth\b|authenticat|redirect|session|redact": 10,
    r"(connection|conn|session).{0,30}(reus|re-us|match|cache|pool)|reus.{0,30}conn|proxy": 5,
    r"\b(tls|ssl|x509|ocsp|hsts|sni)\b|certificate|hostname|signature|verif": 8,
    r"faster|speed|optimi[sz]|performance|allocation": 4,
}


def by_words(corpus: Corpus, repo: str, taken: Container[str]) -> Iterator[Commit]:
    """Commits whose message touches on a topic. Half of each are among the newest."""
    history = _fresh(corpus, repo, taken)
    chance, chosen = random.Random(repo), set[str]()
    openings = [(commit.sha, commit.message[:300].lower()) for commit in history]
    for pattern, count in _TOPICS.items():
        search = re.compile(pattern).search
        shas = [sha for sha, text in openings if sha not in chosen and search(text)]
        for pool in (shas[: 3 * count], shas[3 * count :]):
            chosen.update(chance.sample(pool, min(len(pool), (count + 1) // 2)))
    return corpus.commits(repo, (commit.sha for commit in history if commit.sha in chosen))


def by_rule(corpus: Corpus, repo: str, taken: Container[str]) -> Iterator[Commit]:
    """Docs, tests and manifests whose message tells of a flaw. They need no reading."""
    telling = [c.sha for c in _fresh(corpus, repo, taken) if _TELLING.search(c.subject.lower())]
    return (c for c in corpus.commits(repo, telling[:_MOST_TELLING]) if not source_files(c))


def by_score(corpus: Corpus, repo: str, taken: Container[str]) -> Iterator[Commit]:
    """Recent commits, drawn by score: all that might be fixes, and few of the rest."""
    shas = [commit.sha for commit in _fresh(corpus, repo, taken)[:_SCORED]]
    commits = list(filter(source_files, read_commits(corpus.open(repo), shas)))
    scores = np.array([p.probabilities["security_fix"] for p in Model.load().predict(commits)])
    drawn = np.random.default_rng(0).random(len(scores)) < 3 * scores
    return corpus.commits(repo, (c.sha for c, kept in zip(commits, drawn, strict=True) if kept))


def _fresh(corpus: Corpus, repo: str, taken: Container[str]) -> list[Commit]:
    """Without backports and other repeats of a subject."""
    first: dict[str, Commit] = {}
    for commit in corpus.history(repo):
        first.setdefault(commit.subject, commit)
    return [commit for commit in first.values() if commit.sha not in taken]
