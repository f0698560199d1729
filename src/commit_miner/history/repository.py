"""A repository, opened so that only its commits decide what is read."""

import io
import os
import re
from collections.abc import Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from subprocess import Popen

from commit_miner.digests import digest
from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.limits import GIT_MEMORY, check_size
from commit_miner.history.releases.revisions import replace_versions
from commit_miner.tuning import KEEP_MEMORY

BLANK = Path(__file__).with_name("blank")
_DIFFING = frozenset(("--patch", "--raw"))

_SEALED = {
    "GIT_CONFIG_GLOBAL": git.NOWHERE,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": str(BLANK / "no-grafts"),
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    **KEEP_MEMORY,
}
# That setting guards against a repository's own config and hooks, which are never run here.
_ALLOW_BARE = ("-c", "safe.bareRepository=all")
_SETTINGS = [
    *("-c", f"core.attributesFile={git.NOWHERE}"),
    *("-c", "core.useReplaceRefs=false"),
    *("-c", "core.fsmonitor=false"),
    # Git would otherwise map whole packs into each of its processes.
    *("-c", "core.packedGitLimit=16m"),
    *("-c", "core.packedGitWindowSize=1m"),
    *("-c", "core.deltaBaseCacheLimit=48m"),
]


@dataclass(frozen=True)
class Repository:
    """Objects are read through a blank Git directory that borrows this one's object store.

    So the repository's config, attributes, hooks, grafts and remotes are out of Git's sight.
    Only names (branches, tags, `HEAD~3`) are looked up in the repository itself.
    """

    git_dir: Path
    common_dir: Path
    object_format: str

    @classmethod
    def open(cls, directory: str | os.PathLike[str]) -> "Repository":
        """Find the repository that holds `directory`."""
        query = ["--path-format=absolute", "--git-dir", "--git-common-dir", "--show-object-format"]
        try:
            # The user's own config is read here alone, for its `safe.directory` entries.
            found = git.run(
                [*_ALLOW_BARE, "-C", os.fspath(directory), "rev-parse", *query],
                git.inherit(*git.CONFIG),
            )
        except GitError as error:
            raise _explain(error, Path(directory).absolute()) from None
        git_dir, common_dir, object_format = os.fsdecode(found).splitlines()
        return cls(Path(git_dir), Path(common_dir), object_format)

    def stream(
        self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None
    ) -> Generator[bytes, None, None]:
        """Run a command that takes object ids: no ref is visible to it."""
        # A walk's memory grows with the history, so only diffs have a cap.
        memory = None if _DIFFING.isdisjoint(args) else GIT_MEMORY
        return git.stream([*_SETTINGS, *args], {**self._borrowing, **(env or {})}, stdin, memory)

    def start(self, *args: str) -> Popen[bytes]:
        """Like `stream`, for a command that answers each line of input as it comes."""
        return git.start([*_SETTINGS, *args], self._borrowing)

    @property
    def _borrowing(self) -> dict[str, str]:
        return {
            **_SEALED,
            "GIT_DIR": str(BLANK / self.object_format),
            "GIT_OBJECT_DIRECTORY": str(self.common_dir / "objects"),
            "GIT_SHALLOW_FILE": str(self.common_dir / "shallow"),
        }

    def run(self, *args: str, stdin: bytes = b"", env: Mapping[str, str] | None = None) -> bytes:
        whole = io.BytesIO()
        with closing(self.stream(*args, stdin=stdin, env=env)) as chunks:
            for chunk in chunks:
                whole.write(chunk)
                check_size(size=whole.tell())
        return whole.getvalue()

    def look_up(self, *args: str, stdin: bytes = b"") -> str:
        """Run plumbing that needs refs. It sees the repository's config, so never ask for diffs."""
        env = {**_SEALED, "GIT_DIR": str(self.git_dir)}
        return os.fsdecode(git.run([*_SETTINGS, *args], env, stdin))

    def refs_digest(self, *, branches: bool = True) -> int:
        """Changes when HEAD, a tag or a branch moves, or a shallow clone gets deeper."""
        listing = self.look_up("show-ref", "--head", *([] if branches else ["--tags"]))
        return digest(listing, sorted(self.cut_off))

    def find_commits(self, names: Sequence[str]) -> list[str | None]:
        """Each name's full commit id, or None where it is unknown or ambiguous."""
        # A leading colon would make Git read the index or search messages.
        asked = ["" if name.startswith(":") or not name.isprintable() else name for name in names]
        answers = self.look_up(
            "cat-file",
            "--batch-check=%(objectname)",
            stdin=git.lines([f"{name}^{{commit}}" for name in asked]),
        )
        return [None if " " in answer else answer for answer in answers.split("\n")[:-1]]

    def resolve(self, name: str) -> str:
        """The commit that a sha, tag, branch, version or expression such as `HEAD~3` names."""
        if sha := self.find_commits([replace_versions(self, name)])[0]:
            return sha
        if name == "HEAD":
            raise GitError(
                "The repository has no commits at HEAD",
                "Commit something first, or name another branch with --range.",
            )
        raise self.unknown_revision(name)

    def unknown_revision(self, name: str) -> GitError:
        shallow = " This clone is shallow: try `git fetch --unshallow`." if self.cut_off else ""
        return GitError(
            f"Unknown or ambiguous revision: {name}",
            f"Check the spelling, or fetch it first.{shallow}",
        )

    @cached_property
    def cut_off(self) -> frozenset[str]:
        """Commits whose parents a shallow clone left out."""
        shallow = self.common_dir / "shallow"
        listed = shallow.read_text().split() if shallow.exists() else []
        if not listed:
            return frozenset()
        # Git also lists a true root commit there when the depth reaches it exactly.
        text = self.run("cat-file", "--batch", stdin=git.lines(listed))
        heads = (text[text.find(f"{sha} commit".encode()) :][:256].split(b"\n") for sha in listed)
        return frozenset(
            sha
            for sha, head in zip(listed, heads, strict=True)
            if len(head) > 2 and head[2].startswith(b"parent ")
        )

    @property
    def remedy(self) -> str:
        """Why content may be lacking, and the command that gets it."""
        if next(self.common_dir.glob("objects/pack/*.promisor"), None):
            return "It is a partial clone: `git fetch --refetch --no-filter` gets the content."
        return "Check it with `git fsck`."

    @property
    def names(self) -> list[str]:
        """What its remote and its folder call the project, in lower case."""
        folder = self.common_dir
        names = [self.origin or "", (folder.parent if folder.name == ".git" else folder).name]
        ends = (re.split("[/:]", name.rstrip("/"))[-1].removesuffix(".git") for name in names)
        return [name.lower() for name in ends if name]

    @cached_property
    def origin(self) -> str | None:
        """The URL of the remote `origin`, as configured."""
        return self.look_up("config", "--default=", "--get", "remote.origin.url").strip() or None


def _explain(error: GitError, directory: Path) -> GitError:
    if "dubious ownership" in str(error) or "unsafe repository" in str(error):
        return GitError(
            f"Git refuses a repository that another user owns: {error}",
            "If you trust that user, run `git config --global --add safe.directory` on that path.",
        )
    if "not a git repository" in str(error):
        return GitError(
            f"{directory} is not a Git repository",
            "Give a work tree, a bare repository or a Git URL.",
        )
    return GitError(f"Git cannot open {directory}: {error}", "Check it with `git status`.")
