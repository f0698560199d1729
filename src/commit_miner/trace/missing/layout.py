"""Which folder of upstream a copy was taken from, and where in the copy it lies."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple


class Layout(NamedTuple):
    """Each folder ends with a slash, or is empty for the root."""

    upstream: str = ""
    copy: str = ""

    def path(self, upstream: str) -> str | None:
        """Where an upstream file would be in the copy; None if it is outside the copied folder."""
        is_inside = upstream.startswith(self.upstream)
        return self.copy + upstream.removeprefix(self.upstream) if is_inside else None

    @classmethod
    def of(cls, pairs: Iterable[tuple[str, str]]) -> "Layout":
        """The layout that explains most of these pairs of an upstream path and its copy's."""
        votes: Counter[Layout] = Counter()
        for upstream, copy in pairs:
            theirs, ours = upstream.split("/"), copy.split("/")
            while theirs and ours and theirs[-1] == ours[-1]:
                del theirs[-1], ours[-1]
            votes[cls(*("".join(f"{part}/" for part in parts) for parts in (theirs, ours)))] += 1
        return max(votes, key=votes.__getitem__, default=cls())
