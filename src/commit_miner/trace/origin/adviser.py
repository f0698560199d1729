"""A language model as the adviser of `origin`. It only names patterns and weighs commits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from commit_miner.engines.llm.prompt import one_line
from commit_miner.history import Commit, Repository, read_commits
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.trace.origin.lines import code_files
from commit_miner.trace.origin.suspects import Suspect
from commit_miner.trace.second_reader import SecondReader, sharing_names_with, show

_MOST_PATTERNS = 6
_PATTERNS = f"""\
This Git commit fixes a flaw. We will search the project's history for the commit that brought the \
flaw in. Reply with one JSON object whose `patterns` are up to {_MOST_PATTERNS} short, distinctive \
pieces of the old, flawed code, such as a call, a condition or a name, that probably first \
appeared together with the flaw. Each is plain text within one line, not a regular expression."""
_WEIGHING = """\
The Git commit under `fix` repairs a flaw. Decide which of the earlier commits, given oldest \
first, brought that flaw in: before it the flaw was not there, and after it it was. A commit that \
only moved, renamed or reformatted code that was flawed already is not the one."""


class LlmAdviser:
    def __init__(self, reader: SecondReader, repository: Repository) -> None:
        self._reader, self._repository = reader, repository

    def suggest_patterns(self, fix: Commit) -> Sequence[str]:
        (whole,) = self._read([fix])
        fields = {"patterns": {"type": "array", "items": {"type": "string"}}}
        reply = self._reader.ask(
            lambda capacity: Prompt(_PATTERNS, show(whole, capacity // 2), fields), _patterns
        )
        return list(reply["patterns"]) if reply else []

    def weigh(self, fix: Commit, suspects: Sequence[Suspect]) -> Sequence[float]:
        whole, *commits = self._read([fix, *(suspect.commit for suspect in suspects)])
        old_code = (
            line.text
            for file in code_files(whole)
            for hunk in file.hunks()
            for line in hunk.lines()
            if line.old
        )
        weighings = self._reader.compare(
            _WEIGHING,
            lambda capacity: {"fix": show(whole, capacity)},
            sharing_names_with("\n".join(old_code)),
            [(_near(one, fix), s.score or 0) for one, s in zip(commits, suspects, strict=True)],
        )
        return [one.factor for one in weighings] if weighings else [1.0] * len(suspects)

    def _read(self, commits: Sequence[Commit]) -> list[Commit]:
        shas = [commit.sha for commit in commits]
        return list(read_commits(self._repository, shas, first_parent=True))


def _patterns(reply: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(given := reply.get("patterns"), list):
        raise ValueError("it gives no list of patterns")
    return {"patterns": [one_line(pattern, 200) for pattern in given[:_MOST_PATTERNS]]}


def _near(commit: Commit, fix: Commit) -> Commit:
    """Only the files that share a name with one of the fix's, if there are any."""
    fixed = {PurePosixPath(file.path).stem for file in code_files(fix)}
    near = tuple(file for file in commit.files if PurePosixPath(file.path).stem in fixed)
    return replace(commit, files=near or commit.files)
