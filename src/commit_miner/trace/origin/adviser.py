"""A language model as the adviser of `origin`. It only names text to search for, and compares."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from commit_miner.engines.llm.prompt import one_line
from commit_miner.history import Commit, Repository, Role, read_commits
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.trace.comparing import Comparison, Contender, Weighing, sharing_names_with, show
from commit_miner.trace.origin.lines import changed_text, code_files
from commit_miner.trace.origin.long_shots import with_long_shots
from commit_miner.trace.origin.search import Search
from commit_miner.trace.origin.suspects import Suspect
from commit_miner.trace.second_reader import SecondReader

_MOST_PATTERNS = 6
_CONTEXT = 10
_LIKELY = 0.5
_SUGGESTING = f"""\
This Git commit fixes a flaw. We will search the project's history for the commit that brought the \
flaw in. Reply with one JSON object of two lists. Their entries are plain text within one line, \
not regular expressions.
- patterns: up to {_MOST_PATTERNS} short, distinctive pieces of the old, flawed code, such as a \
call, a condition or a name, that probably first appeared together with the flaw.
- topics: up to {_MOST_PATTERNS} words or two-word phrases that the subject of that commit \
probably has. Name the features without which the flaw could not be reached."""
_COMPARING = """\
The Git commit under `fix` repairs a flaw. Decide which of the earlier commits, given oldest \
first, brought that flaw in: before it the flaw could not be triggered, and after it it could. \
That is the commit that first wrote the faulty logic, or that removed a safeguard, or that added \
the feature which existing code then failed to allow for. A commit that only moved, renamed, \
reworked or partly repaired code that was flawed already is not the one."""


class Hints(NamedTuple):
    patterns: Sequence[str] = ()
    """To search code for."""
    topics: Sequence[str] = ()
    """To search subjects for."""


class Adviser:
    def __init__(self, reader: SecondReader, repository: Repository, fix: str) -> None:
        self._reader, self._repository = reader, repository
        (self._fix,) = read_commits(repository, [fix], first_parent=True, context=_CONTEXT)

    @cached_property
    def hints(self) -> Hints:
        fields = {name: {"type": "array", "items": {"type": "string"}} for name in Hints._fields}
        reply = self._reader.ask(
            lambda capacity: Prompt(_SUGGESTING, show(self._fix, capacity // 2), fields), _hints
        )
        return Hints(**reply or {})

    def rerank(self, search: Search, ranked: Sequence[Suspect]) -> list[Suspect]:
        """`ranked` and the long shots that the model backs, in a new order."""
        suspects = with_long_shots(self._repository, search, ranked, self.hints.topics)
        files = code_files(self._fix)
        clues = [changed_text(files, " -"), *chain(*self.hints)]
        # A basis can quote the fixed files, and only source may be sent.
        may_quote = all(file.role is Role.SOURCE for file in files)
        contenders = [Contender(s.commit.sha, s.score or 0, s.basis * may_quote) for s in suspects]
        weighings = Comparison(
            self._reader,
            self._repository,
            _COMPARING,
            lambda capacity: {"fix": show(self._fix, capacity)},
            sharing_names_with("\n".join(clues)),
            partial(_near, self._fix),
        ).weigh(contenders)
        if all(one.chance is None for one in weighings):
            return list(ranked)
        pairs = sorted(zip(weighings, suspects, strict=True), key=lambda pair: -pair[0].score)
        # An unknown origin affects every release, and a guess must not narrow that.
        if not ranked and pairs[0][0].score < _LIKELY:
            return []
        own = {suspect.commit.sha for suspect in ranked}
        return [_weighed(s, w) for w, s in pairs if w.chance or s.commit.sha in own]


def _weighed(suspect: Suspect, weighing: Weighing) -> Suspect:
    said = "" if weighing.chance is None else f"; language model: {weighing.chance:.2f}"
    return replace(suspect, score=weighing.score, basis=suspect.basis + said)


def _hints(reply: Mapping[str, Any]) -> Mapping[str, Any]:
    lists = {name: given for name in Hints._fields if isinstance(given := reply.get(name), list)}
    if not lists:
        raise ValueError("it gives no list of patterns")
    return {name: [one_line(x, 200) for x in own[:_MOST_PATTERNS]] for name, own in lists.items()}


def _near(fix: Commit, commit: Commit) -> Commit:
    """Only the files that share a name with one of the fix's, if there are any."""
    fixed = {PurePosixPath(file.path).stem for file in code_files(fix)}
    near = tuple(file for file in commit.files if PurePosixPath(file.path).stem in fixed)
    return replace(commit, files=near or commit.files)
