"""Which functions of a tree descend from one of upstream's, whatever was renamed or rewritten.

Lines cannot say: one renamed variable changes many. So functions are compared by their words,
and paired with upstream's as Git pairs renamed files, the most alike first.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product

from commit_miner.history.presence.functions import Function
from commit_miner.history.presence.trees import Tree

_LEAST_LIKENESS = 0.3
_SAME_NAME = 0.3
_SAME_FILE = 0.1
_BENEFIT_OF_DOUBT = 0.1
"""How much more alike a rival must be to claim a function, since a wrong claim hides a flaw."""


class Descent:
    """`original` is a function of `upstream`, and `homes` are the tree's names for its file."""

    def __init__(
        self, original: Function, upstream: Tree, tree: Tree, homes: Sequence[str]
    ) -> None:
        self.original = original
        self._upstream, self._tree, self._homes = upstream, tree, homes

    @cached_property
    def lookalikes(self) -> list[Function]:
        """The tree's functions that may descend from it. Cheaper than to ask which do."""
        original, homes = self.original, self._homes
        keys = original.search_keys
        found = self._tree.search(keys, original.path)
        paths = dict.fromkeys([*homes, *(p for p, held in found if held >= len(keys) // 8)])
        files = ((path, original.path if path in homes else path) for path in paths)
        return self._unpaired(self._tree, self._upstream, files)

    @property
    def heir(self) -> Function | None:
        """The function that the original has become."""
        name = self.original.name
        at_home = [
            Function(path, name, text, span)
            for path in self._homes
            if (text := self._tree.text(path))
            for span in text.spans_of(name)
        ]
        if len(at_home) == len(self.original.text.spans_of(name)) == 1:
            return at_home[0]
        return next((ours for ours, its in self._ancestors.items() if its is self.original), None)

    @property
    def claimed(self) -> list[Function]:
        """The functions that descend from others of upstream's."""
        return [ours for ours, its in self._ancestors.items() if its is not self.original]

    def close_ancestor(self, function: Function) -> Function | None:
        """What one of the `lookalikes` descends from, if the original is about as like it."""
        if function not in self._strays:
            return None
        ancestor = self._ancestors.get(function, self.original)  # One that is left over is a copy.
        is_close = self._kinship(function, self.original) >= self._kinship(function, ancestor)
        return ancestor if is_close else None

    @cached_property
    def _strays(self) -> list[Function]:
        return self._unknown_to(self._upstream, self.lookalikes)

    @cached_property
    def _ancestors(self) -> dict[Function, Function]:
        ancestors: dict[Function, Function] = {}
        pairs = product(self._strays, [self.original, *self._rivals()]) if self._strays else ()
        for ours, theirs in sorted(pairs, key=lambda pair: self._kinship(*pair), reverse=True):
            if ours not in ancestors and theirs not in ancestors.values():
                ancestors[ours] = theirs
        return ancestors

    def _rivals(self) -> list[Function]:
        """Upstream's other functions that the tree lacks, or has under another name."""
        original, homes = self.original, self._homes
        keys = original.search_keys.union(*(stray.search_keys for stray in self._strays))
        found = self._upstream.search(keys, original.path)
        paths = dict.fromkeys([original.path, *(one.path for one in self._strays), *dict(found)])
        files = ((path, homes[0] if homes and path == original.path else path) for path in paths)
        rivals = self._unknown_to(self._tree, self._unpaired(self._upstream, self._tree, files))
        return [one for one in rivals if (one.path, one.span) != (original.path, original.span)]

    def _kinship(self, ours: Function, theirs: Function) -> float:
        is_same_file = theirs.path == (
            self.original.path if ours.path in self._homes else ours.path
        )
        return (
            ours.likeness(theirs)
            + (ours.name == theirs.name) * (_SAME_NAME + _SAME_FILE * is_same_file)
            + (theirs is self.original) * _BENEFIT_OF_DOUBT
        )

    def _unpaired(
        self, tree: Tree, other: Tree, files: Iterable[tuple[str, str]]
    ) -> list[Function]:
        """The functions like the original that have its name, or that the other's file lacks."""
        found = []
        for path, other_path in files:
            if text := tree.text(path):
                beyond = text.functions_beyond(other.text(other_path))
                spans = dict.fromkeys([*text.spans_of(self.original.name), *beyond])
                found += [Function(path, text.functions[span.start], text, span) for span in spans]
        return [one for one in found if one.likeness(self.original) >= _LEAST_LIKENESS]

    def _unknown_to(self, tree: Tree, functions: Iterable[Function]) -> list[Function]:
        """Without those that were only moved. The original's name settles nothing."""
        name, path = self.original.name, self.original.path
        return [one for one in functions if one.name == name or not tree.search([one.name], path)]
