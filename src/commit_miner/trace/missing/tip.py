"""The branch's files as they stand, asked for by upstream's names for them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from posixpath import basename, commonprefix

from commit_miner.history import Commit, Repository
from commit_miner.history.fingerprints import main_files
from commit_miner.history.objects import read_blobs, read_tree
from commit_miner.trace.missing.edits import Standing, edits_of, padded

_CACHE_BYTES = 48 << 20


class Tip:
    def __init__(
        self, repository: Repository, sha: str, renames: Mapping[str, str], prefix: str = ""
    ) -> None:
        """`renames` are the branch's own; `prefix` is the folder that holds an imported copy."""
        self._repository = repository
        self._tree = read_tree(repository, sha)
        self._renames = renames
        self._prefix = prefix
        self._former: dict[str, str] = {}
        self._born: set[str] = set()
        self._texts: dict[str, bytes | None] = {}
        self._named: defaultdict[str, list[str]] = defaultdict(list)
        for path in self._tree:
            self._named[basename(path)].append(path)

    def learn(self, commits: Iterable[Commit]) -> None:
        """Follow upstream's renames in commits given oldest first, and load their files."""
        paths = set[str]()
        for commit in commits:
            for file in commit.files:
                if file.old_path:
                    self._former[file.path] = self._former.get(file.old_path, file.old_path)
                elif file.change == "added":
                    self._born.add(file.path)
                paths.update((file.path, file.old_path or file.path))
        if sum(map(len, filter(None, self._texts.values()))) > _CACHE_BYTES:
            self._texts.clear()
        self._load(paths)

    def path(self, upstream: str) -> str | None:
        """What the branch calls that file, if it has it."""
        if self._prefix + upstream in self._tree:
            return self._prefix + upstream
        former = self._former.get(upstream, upstream)
        for name in (upstream, former):
            path = self._prefix + name
            for _ in range(10):  # Renames can go in a circle.
                if path in self._tree:
                    return path
                path = self._renames.get(path, path)
        if self.is_new_upstream(upstream):
            return None
        namesakes = self._named.get(basename(former), ())
        return max(
            namesakes, key=lambda p: len(commonprefix([p[::-1], former[::-1]])), default=None
        )

    def is_new_upstream(self, upstream: str) -> bool:
        return self._former.get(upstream, upstream) in self._born

    def text(self, upstream: str) -> bytes | None:
        """None if the branch lacks the file, or its content cannot be read."""
        path = self.path(upstream)
        if path and path not in self._texts:
            self._load([upstream])
        return self._texts[path] if path else None

    def is_unreadable(self, upstream: str) -> bool:
        return self.path(upstream) is not None and self.text(upstream) is None

    def standing(self, commit: Commit) -> Counter[Standing]:
        """How many of the commit's main hunks are yet to be made, made, or neither."""
        counts: Counter[Standing] = Counter()
        for file in main_files(commit).values():
            text = self.text(file.path)
            for edit in edits_of(file):
                if file.change == "added" and not self.path(file.path):
                    counts["before"] += 1
                elif file.change == "deleted":
                    counts["before" if self.path(file.path) else "after"] += 1
                elif file.change == "added":
                    counts["after" if text == edit.new else "unclear"] += 1
                else:
                    counts[edit.standing(text) if text else "unclear"] += 1
        return counts

    def _load(self, upstream: Iterable[str]) -> None:
        paths = {path for path in map(self.path, upstream) if path and path not in self._texts}
        blobs = read_blobs(self._repository, (self._tree[path] for path in paths))
        for path in paths:
            content = blobs.get(self._tree[path])
            self._texts[path] = None if content is None else padded(content)
