"""Which folder of upstream a copy was taken from, and where in the copy it lies."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Layout:
    """Each folder ends with a slash, or is empty for the root."""

    upstream: str = ""
    copy: str = ""
    strays: Mapping[str, str] = field(default_factory=dict)
    """Upstream files that the copy keeps somewhere else, such as a header among the sources."""

    def path(self, upstream: str) -> str | None:
        """Where an upstream file would be in the copy; None if it is outside what was copied."""
        if upstream in self.strays or not upstream.startswith(self.upstream):
            return self.strays.get(upstream)
        return self.copy + upstream.removeprefix(self.upstream)

    @classmethod
    def of(cls, pairs: Mapping[str, str]) -> "Layout":
        """The layout that explains most of these upstream paths and their paths in the copy."""
        votes: Counter[tuple[str, ...]] = Counter()
        for upstream, copy in pairs.items():
            theirs, ours = upstream.split("/"), copy.split("/")
            while theirs and ours and theirs[-1] == ours[-1]:
                del theirs[-1], ours[-1]
            votes[tuple("".join(f"{part}/" for part in parts) for parts in (theirs, ours))] += 1
        upstream, copy = max(votes, key=votes.__getitem__, default=("", ""))
        layout = cls(upstream, copy)
        return replace(layout, strays={a: b for a, b in pairs.items() if layout.path(a) != b})
