"""How well each diff matches an advisory, as a whole and file by file."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from commit_miner.trace.find.diffs import Diff, FileWords
from commit_miner.trace.find.query import Query, file_name, idf, total

Terms = frozenset[str]


class Match(NamedTuple):
    """The advisory's terms in each part of a file's change."""

    path: Terms
    added: Terms
    removed: Terms
    around: Terms
    functions: Terms

    @classmethod
    def of(cls, file: FileWords, query: Query) -> "Match":
        path = query.terms_in(file.path.encode())
        return cls(path, *map(query.terms_in.among, file[2:]))

    @classmethod
    def joined(cls, matches: Sequence["Match"]) -> "Match":
        parts = ([match[at] for match in matches] for at in range(len(cls._fields)))
        return cls(*(Terms().union(*part) for part in parts))


class DiffEvidence:
    """A term counts for more, the fewer of these diffs and of all messages hold it."""

    def __init__(
        self, diffs: Sequence[Diff], query: Query, in_messages: dict[str, float], ids: Sequence[str]
    ) -> None:
        self._diffs, self._query, self._ids = diffs, query, set(ids)
        self._files = [[Match.of(file, query) for file in diff.code] for diff in diffs]
        self.matches = [Match.joined(files) for files in self._files]
        counts = Counter(term for whole in self.matches for term in whole.around | whole.path)
        own = {term: idf(counts[term], len(diffs)) for term in query.terms}
        self._prose = {
            term: query.prose.get(term, 1) * own[term] * in_messages[term]
            for term in query.prose.keys() | query.joined
        }
        self._code = {term: own[term] ** 2 for term in query.code | query.symbols}
        self._repair = {term: own[term] ** 2 for term in query.repairs}
        self._scale = math.sqrt(total(self._prose, query.prose) + 0.3)
        # What no diff holds, such as a reporter's name, says nothing against any of them.
        self._findable = total(self._prose, counts) + 0.3
        self._findable_code = total(self._code, counts) + 0.3
        self._touching = Counter(file.path for diff in diffs for file in diff.code)

    def of(self, at: int) -> dict[str, float]:
        diff, whole, query = self._diffs[at], self.matches[at], self._query
        damping = _damping(sum(file.lines for file in diff.code))
        tests, notes = query.terms_in.among(diff.tests), query.terms_in.among(diff.notes)
        changed, everywhere = whole.added | whole.removed, whole.around | whole.path

        def prose(terms: Terms, damping: float = damping) -> float:
            return math.sqrt(total(self._prose, terms) / self._scale * damping)

        def rare(worth: dict[str, float], terms: Iterable[str], damping: float = damping) -> float:
            return math.sqrt(total(worth, terms) * damping)

        pairs = list(zip(diff.code, self._files[at], strict=True))
        by_file = [prose(m.around | m.path, _damping(file.lines)) for file, m in pairs] or [0]
        by_path = [prose(match.path, 1) for _, match in pairs] or [0]
        named = [naming(file.path, query) for file in diff.code] or [0]
        is_named = not self._ids.isdisjoint(diff.ids)
        return {
            **diff.shape,
            "paths": prose(whole.path),
            "changed": prose(changed),
            "new_words": prose(whole.added - whole.removed),
            "removed": prose(whole.removed),
            "around": prose(whole.around),
            "functions": prose(whole.functions),
            "title_in_diff": prose(everywhere & query.title),
            "tests": prose(tests, _damping(len(diff.tests) // 3)),
            "notes": prose(notes, _damping(len(diff.notes) // 3)),
            "cover": total(self._prose, everywhere | tests) / self._findable * damping,
            "best_file": max(by_file),
            "mean_file": sum(by_file) / len(by_file),
            "best_path": max(by_path),
            "mean_path": sum(by_path) / len(by_path),
            "changed_code": rare(self._code, changed),
            "around_code": rare(self._code, everywhere),
            "function_code": rare(self._code, whole.functions),
            "tests_code": rare(self._code, tests | notes),
            "code_cover": total(self._code, everywhere) / self._findable_code,
            "symbols": rare(self._code, whole.functions & query.symbols),
            "added_repair": rare(self._repair, whole.added),
            "new_repair": rare(self._repair, whole.added - whole.removed),
            "tests_repair": rare(self._repair, tests | notes),
            "named_file": max(named),
            "named_share": sum(named) / len(named),
            "named_alone": max(
                (n / self._touching[f.path] for n, f in zip(named, diff.code, strict=False)),
                default=0,
            ),
            "in_package": any(not query.folders.isdisjoint(f.path.split("/")) for f in diff.code),
            "diff_names_it": is_named and bool(diff.code),
            "only_announces": is_named and not diff.code,
            "diff_names_another": bool(diff.ids) and not is_named,
        }


def naming(path: str, query: Query) -> float:
    """How surely the advisory names a file: by path, by name, as a class, or as a plain word."""
    if any(f"/{path}".endswith(f"/{name.lstrip('./')}") for name in query.files):
        return 1
    name = file_name(path)
    if any(file.rpartition("/")[2] == path.rpartition("/")[2] for file in query.files):
        return 0.8
    return 0.7 if name in query.identifiers else 0.3 * (name in query.names)


def _damping(lines: int) -> float:
    """A large diff meets any advisory's words by chance."""
    return math.pow(1 + min(lines, 1000) / 40, -0.35)
