"""Where a repository comes from: a local directory, or a URL through the clone cache."""

import hashlib
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.repository import Repository

_URL = re.compile(r"(?P<scheme>https?|ssh|git|file)://(?P<user>[^/]*@)?(?P<rest>.+)", re.I)
_SCP = re.compile(r"(?P<user>[\w.-]+@)?(?P<host>\w[\w.-]+):(?!:|//)(?P<path>.+)")
_TRANSPORT = ("GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_TERMINAL_PROMPT", "GIT_CONFIG_GLOBAL")
_UPSTREAM_HEAD = "refs/upstream/HEAD"
_QUIET = ("-c", f"core.hooksPath={git.NOWHERE}", "-c", "gc.autoDetach=false")


@dataclass(frozen=True)
class Source:
    """`name` is an absolute path or a URL without credentials: safe to store and show."""

    name: str
    url: str | None = field(default=None, repr=False)
    """The URL as it was typed, credentials included; None for a directory."""

    @classmethod
    def parse(cls, text: str | os.PathLike[str]) -> "Source":
        text = os.fspath(text)
        # Unlike `Path.is_dir`, this does not raise for a name that is too long.
        if not _URL.fullmatch(text) and os.path.isdir(text):  # noqa: PTH112
            repository = Repository.open(text)
            start = Path(text).resolve()
            top = next((p for p in (start, *start.parents) if (p / ".git").exists()), None)
            is_bare = start.is_relative_to(repository.git_dir) and repository.git_dir.name != ".git"
            return cls(str(repository.git_dir if is_bare or not top else top))
        if url := _URL.fullmatch(text):
            scheme = url["scheme"].lower()
            # An SSH user name picks the account and is no secret; over HTTP it is often a token.
            user = re.sub(r":.*@", "@", url["user"] or "") if scheme == "ssh" else ""
            rest = url["rest"] if scheme == "file" else _trimmed(re.split(r"[?#]", url["rest"])[0])
            return cls(f"{scheme}://{user}{rest}", text)
        if (scp := _SCP.fullmatch(text)) and "@" not in scp["path"]:
            return cls(_trimmed(text), text)
        raise MinerError(
            f"No such directory, and not a Git URL: {re.sub(r'[^/]*@', '', text)}",
            "Give a repository's directory, or a URL such as https://github.com/OWNER/REPO.",
        )

    def open(self, clones: Path, *, depth: int | None = None, refresh: bool = True) -> Repository:
        """Open the repository; a URL is first fetched into `clones`.

        A new clone takes only `depth` commits of HEAD. Without `depth` it is made whole.
        """
        if self.url is None:
            return Repository.open(self.name)
        clone = self._clone(clones)
        if refresh:
            from filelock import FileLock

            clones.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(clone.with_suffix(".lock"), mode=0o600):
                self._fetch(self.url, clone, depth)
        return Repository.open(clone)

    def is_cloned(self, clones: Path) -> bool:
        return self.url is not None and _has_head(self._clone(clones))

    def web_url(self, repository: Repository) -> str | None:
        """The project's page on its forge, where the URL or the remote `origin` tells."""
        remote = self.name if self.url else repository.origin or ""
        if (url := _URL.fullmatch(remote)) and url["scheme"].lower() != "file":
            rest = (
                url["rest"]
                if url["scheme"].startswith("http")
                else re.sub(r":\d+/", "/", url["rest"])
            )
            return f"https://{_trimmed(re.split(r'[?#]', rest)[0])}"
        if not url and (scp := _SCP.fullmatch(remote)) and "@" not in scp["path"]:
            return f"https://{scp['host']}/{_trimmed(scp['path']).lstrip('/')}"
        return None

    def _clone(self, clones: Path) -> Path:
        return clones / hashlib.sha256(os.fsencode(self.name)).hexdigest()[:20]

    def _fetch(self, url: str, clone: Path, depth: int | None) -> None:
        env = git.inherit(*_TRANSPORT) | {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
        try:
            head = git.run(["ls-remote", "--", url, "HEAD"], env).partition(b"\t")[0]
            if not head:
                raise GitError("it has no commits at HEAD")
            is_new = not _has_head(clone)
            if is_new:
                kind = "sha256" if len(head) == 64 else "sha1"
                init = ["init", "--bare", "--template=", "--shared=0600", f"--object-format={kind}"]
                git.run([*init, str(clone)], {})
                git.run(["--git-dir", str(clone), "symbolic-ref", "HEAD", _UPSTREAM_HEAD], {})
            # We hold the only lock that counts: any of Git's was left by a killed fetch.
            for stale in (*clone.glob("*.lock"), *clone.glob("refs/**/*.lock")):
                stale.unlink()
            is_shallow = (clone / "shallow").exists()
            options, refs = [], [f"+HEAD:{_UPSTREAM_HEAD}"]
            if depth and is_new:
                options = [f"--depth={depth}"]
            elif not depth:
                options = ["--unshallow"] if is_shallow else []
                refs += ["+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"]
            fetch = ["fetch", "--quiet", "--prune", "--no-tags", "--no-write-fetch-head", *options]
            git.run(["--git-dir", str(clone), *_QUIET, *fetch, "--", url, *refs], env)
        except GitError as error:
            cause = re.sub(r"(?<=://)[^/\s]*@|\?[^\s']+", "", str(error))
            raise GitError(
                f"Could not fetch {self.name}: {cause}",
                "Check the URL, your access to it, the network and free disk space.",
            ) from None


def _has_head(clone: Path) -> bool:
    try:
        return Repository(clone, clone, "").find_commits(["HEAD"]) != [None]
    except GitError:
        return False


def _trimmed(url: str) -> str:
    return url.rstrip("/").removesuffix(".git")
