"""Tiny real repositories, written through `git fast-import` so that any bytes can go in."""

import hashlib
import os
import subprocess
import zlib
from dataclasses import dataclass

START = 1_700_000_000  # 2023-11-14 22:13:20 UTC
ENV = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Ada"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "ada@example.com"),
}


@dataclass
class Symlink:
    target: str


@dataclass
class Submodule:
    sha: str


def git(directory, *args, stdin=b""):
    done = subprocess.run(["git", *args], cwd=directory, env=ENV, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace").strip()


class Repo:
    """Commits go straight into the object store; nothing is checked out."""

    def __init__(self, path, *init_flags):
        path.mkdir(parents=True)
        self.path, self.tips, self.clock = path, {}, START
        self.git("init", "-q", "--template=", "-b", "main", *init_flags)

    def __fspath__(self):
        return str(self.path)

    def git(self, *args, stdin=b""):
        return git(self.path, *args, stdin=stdin)

    def commit(self, message, files=None, *, branch="main", parents=None, **details):
        """Commit `files` (path: text, bytes, Symlink, Submodule, or None to delete)."""
        if parents is None:
            parents = [self.tips[branch]] if branch in self.tips else []
        return self._import(branch, self._entry(branch, message, files or {}, parents, **details))

    def commits(self, changes):
        """Many (message, files) pairs on main at once. Returns their shas, newest first."""
        parents = [self.tips["main"]] if "main" in self.tips else []
        entries = [
            self._entry("main", message, files, [] if index else parents)
            for index, (message, files) in enumerate(changes)
        ]
        self._import("main", b"".join(entries))
        return self.git("rev-list", f"--max-count={len(entries)}", "main").split()

    def bomb(self, depth, width, content="ha\n"):
        """Commit `width ** depth` files, from `depth` small trees that repeat each other."""
        entry = b"100644", self._store(b"blob", _bytes(content))
        for _ in range(depth):
            names = sorted(b"f%d" % number for number in range(width))
            tree = b"".join(b"%s %s\0%s" % (entry[0], name, entry[1]) for name in names)
            entry = b"40000", self._store(b"tree", tree)
        self.tips["main"] = self.git("commit-tree", entry[1].hex(), "-p", "main", "-m", "Bomb")
        self.git("update-ref", "refs/heads/main", self.tips["main"])

    def _store(self, kind, content):
        raw = b"%s %d\0%s" % (kind, len(content), content)
        name = hashlib.sha1(raw).hexdigest()
        (folder := self.path / ".git/objects" / name[:2]).mkdir(exist_ok=True)
        (folder / name[2:]).write_bytes(zlib.compress(raw))
        return bytes.fromhex(name)

    def _import(self, branch, script):
        self.git("fast-import", "--quiet", "--force", "--date-format=raw-permissive", stdin=script)
        self.tips[branch] = self.git("rev-parse", f"refs/heads/{branch}")
        return self.tips[branch]

    def _entry(
        self, branch, message, files, parents, time=None, zone="+0000", author="Ada", encoding=None
    ):
        self.clock += 60
        lines = [
            f"commit refs/heads/{branch}",
            f"committer {author} <ada@example.com> {time or self.clock} {zone}",
            *([f"encoding {encoding}"] if encoding else []),
            _data(message),
            *(f"{'merge' if index else 'from'} {sha}" for index, sha in enumerate(parents)),
        ]
        for path, content in files.items():
            name = '"' + "".join(f"\\{byte:03o}" for byte in _bytes(path)) + '"'
            if content is None:
                lines.append(f"D {name}")
            elif isinstance(content, Submodule):
                lines.append(f"M 160000 {content.sha} {name}")
            elif isinstance(content, Symlink):
                lines += [f"M 120000 inline {name}", _data(content.target)]
            else:
                lines += [f"M 100644 inline {name}", _data(content)]
        return b"\n".join(map(_bytes, lines)) + b"\n\n"


def _bytes(text):
    return text.encode() if isinstance(text, str) else text


def _data(content):
    return b"data %d\n%s" % (len(_bytes(content)), _bytes(content))
