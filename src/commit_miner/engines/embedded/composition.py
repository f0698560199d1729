"""What a change is made of, as shares of the whole: words alone cannot say "only" or "mostly"."""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from commit_miner.engines.embedded.bags import Bag
from commit_miner.engines.embedded.features import Floats
from commit_miner.history import Commit, FileChange, Role

# The first match wins. These are looser than roles, which decide what an engine may skip.
_AREAS = tuple(
    re.compile(pattern)
    for pattern in (
        r"^\.(github|circleci|gitlab|travis)|jenkinsfile|(^|/)\.?ci/|appveyor|azure-pipelines",
        r"(^|/)(package\.json|go\.(mod|sum)|cargo\.toml|pom\.xml|gemfile|requirements)|[.-]lock",
        r"makefile|cmake|docker|\.(gradle|mk|gn|am|ac|toml|cfg|sh|csproj)$|(^|/)(scripts|setup\.)",
        r"change(s|log)|release.?notes|(^|/)news",
        r"bench|perf",
        r"test|(^|[/._-])(spec|e2e)|fixture|mock|\.snap$",
        r"(^|/)(docs?|website|site|examples?|samples?)/|\.(mdx?|rst|txt|adoc)$",
        r"\.(s?css|less|html?|vue|[jt]sx|svg|png|tpl)$",
        r"\.(json|ya?ml|xml|properties|ini)$|(^|/)\.[^/]*$",
        r"",
    )
)
_CODE = len(_AREAS) - 1
_CHANGED = re.compile(rb"\n([+-])[ \t]*([^\n]+)")
_COMMENT = (b"//", b"# ", b"* ", b"/*", b"*/", b"-- ", b'"""')
_SAMPLED_FILES, _SAMPLED_BYTES = 3, 1500


def measures(bag: Bag, sizes: Floats) -> Floats:
    """All that a head knows besides words: `sizes` holds the shapes and the compositions."""
    return np.hstack([sizes, np.log1p(bag.sizes, dtype=np.float32)])


def compositions(commits: Sequence[Commit]) -> Floats:
    """For each commit: each area's share of files and of lines, then what its code lines are."""
    rows = np.array([_counts(commit) for commit in commits], np.float32)
    files, lines, sample = np.split(rows.reshape(-1, 2 * len(_AREAS) + 4), [len(_AREAS), -4], 1)
    return np.hstack(
        [
            files / np.maximum(files.sum(axis=1, keepdims=True), 1),
            lines / np.maximum(lines.sum(axis=1, keepdims=True), 1),
            np.log1p(lines[:, _CODE:]),
            sample[:, 1:] / np.maximum(sample[:, :1], 1),
        ]
    )


def _counts(commit: Commit) -> list[int]:
    files, lines, code = [0] * len(_AREAS), [0] * len(_AREAS), []
    for file in commit.files:
        area = _area(file.path)
        files[area] += 1
        lines[area] += file.added + file.removed
        if area == _CODE and file.role is Role.SOURCE:
            code.append(file)
    return [*files, *lines, *_sample(code)]


def _sample(files: Sequence[FileChange]) -> tuple[int, int, int, int]:
    """How many lines were looked at, and how many are comments, moved, or added."""
    start = b"".join(file.patch[:_SAMPLED_BYTES] for file in files[:_SAMPLED_FILES])
    changed = _CHANGED.findall(start)
    added = [text for sign, text in changed if sign == b"+"]
    moved = {text for sign, text in changed if sign == b"-"}.intersection(added)
    comments = sum([text.startswith(_COMMENT) for _, text in changed])
    return len(changed), comments, 2 * len(moved), len(added)


@lru_cache(maxsize=1 << 15)
def _area(path: str) -> int:
    path = path.lower()
    return next(index for index, pattern in enumerate(_AREAS) if pattern.search(path))
