"""A repository whose commits are written without running Git, for making thousands."""

from tests.repos import Repo


class LooseRepo(Repo):
    """Takes text files only."""

    def __init__(self, path):
        super().__init__(path)
        self.trees, self.messages = {}, {}

    def commit(self, message, files=None, *, branch="main", parents=None):
        parents = parents or ([self.tips[branch]] if branch in self.tips else [])
        merged = (self.trees[parents[0]] if parents else {}) | (files or {})
        files = {path: text for path, text in merged.items() if text is not None}
        self.clock += 60
        lines = [f"tree {self._tree(files).hex()}", *(f"parent {sha}" for sha in parents)]
        lines += [
            f"{who} Ada <ada@example.com> {self.clock} +0000" for who in ("author", "committer")
        ]
        sha = self._store(b"commit", "\n".join([*lines, "", message]).encode()).hex()
        self.trees[sha], self.messages[sha] = files, message
        self.point(branch, sha)
        return sha

    def point(self, branch, sha):
        self.tips[branch] = sha
        (self.path / ".git/refs/heads" / branch).write_text(f"{sha}\n")

    def named(self, message):
        return {sha for sha, text in self.messages.items() if text == message}

    def _tree(self, files):
        entries = {}
        for path, text in files.items():
            name, slash, rest = path.partition("/")
            entries.setdefault(name + slash, {})[rest] = text
        return self._store(b"tree", b"".join(map(self._tree_entry, sorted(entries.items()))))

    def _tree_entry(self, entry):
        name, files = entry
        if name.endswith("/"):
            return b"40000 %s\0%s" % (name[:-1].encode(), self._tree(files))
        return b"100644 %s\0%s" % (name.encode(), self._store(b"blob", files[""].encode()))
