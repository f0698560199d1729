"""What one side of a comparison took back."""

from collections.abc import Iterator, Mapping

from commit_miner.history import Repository
from commit_miner.history.fingerprints import Fingerprint
from commit_miner.history.reverts import Fate, Link, fates, find_links
from commit_miner.trace.missing.sides import Header


class Reverts:
    def __init__(self, repository: Repository, tip: str, commits: Mapping[str, Header]) -> None:
        older = {parent for entry in commits.values() for parent in entry.parents} - commits.keys()
        revisions = [tip, *(f"^{sha}" for sha in sorted(older))]
        self._links = find_links(repository, revisions) if commits else []
        self._fates: dict[str, Fate] | None = None
        self._targets = {link.sha: link.target for link in self._links if link.kind == "reverts"}
        self._by_patch: dict[int, str] = {}

    def watch(self, print_: Fingerprint) -> None:
        """Shown commits oldest first, catch the reverts that do not call themselves so."""
        if print_.patch is None:
            return
        earlier = self._by_patch.pop(hash((print_.undo, print_.paths)), None)
        if earlier and print_.sha not in self._targets:
            self._targets[print_.sha] = earlier
            self._links.append(Link(print_.sha, "reverts", earlier))
            self._fates = None
        self._by_patch[hash((print_.patch, print_.paths))] = print_.sha

    def target(self, sha: str) -> str | None:
        """The commit that this one reverts."""
        return self._targets.get(sha)

    def undoer(self, sha: str) -> str | None:
        """The commit that reverted this one, unless it landed again."""
        if self._fates is None:
            self._fates = fates(self._links)
        fate = self._fates.get(sha, Fate())
        return None if fate.relanded_by else fate.reverted_by

    def undone(self) -> Iterator[tuple[str, str]]:
        """Each commit that stays reverted, with its revert."""
        for sha in dict.fromkeys(link.target for link in self._links):
            if by := self.undoer(sha):
                yield sha, by
