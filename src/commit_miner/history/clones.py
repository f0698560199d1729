"""The clone cache: a bare repository for each URL, which one process at a time fetches into."""

import hashlib
import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.releases.tags import Tag, numbered
from commit_miner.history.remote import ask_host, stall_seconds
from commit_miner.history.repository import BLANK, Repository

_UPSTREAM_HEAD = "refs/upstream/HEAD"
_HEADS_AND_TAGS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*")
_FETCH = ("fetch", "--progress", "--prune", "--no-write-fetch-head", "--no-auto-gc")
_TAG = re.compile(r"refs/tags/[\w@+-]+(?:[./][\w@+-]+)*")
_NEWEST_SERIES = 3


class FetchError(GitError):
    """A URL could not be fetched."""

    kind = "connection"


class Clone:
    def __init__(self, cache: Path, name: str) -> None:
        self.path = cache / hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
        self._name = name
        self._heartbeat = self.path.with_suffix(".alive")

    def exists(self) -> bool:
        """Whether a fetch into it has finished."""
        try:
            return Repository(self.path, self.path, "").find_commits(["HEAD"]) != [None]
        except GitError:
            return False

    def fetch(self, url: str, depth: int | None, *, may_prompt: bool) -> None:
        """A new clone takes only `depth` commits of HEAD. Without `depth` it is made whole."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            with self._locked():
                self._fetch(url, depth, may_prompt)
        except GitError as error:
            cause = re.sub(r"(?<=://)[^/\s]*@|\?[^\s']+", "", str(error))
            raise FetchError(
                f"Could not fetch {self._name}: {cause}",
                "Check the URL, your access to it, the network and free disk space.",
            ) from None

    def delete(self) -> None:
        if self.path.exists():
            with self._locked():
                shutil.rmtree(self.path, ignore_errors=True)

    def _fetch(self, url: str, depth: int | None, may_prompt: bool) -> None:
        def ask(git_dir: Path, *args: str) -> bytes:
            # Without a directory of ours, Git would obey the config of the working directory.
            own = ("--git-dir", str(git_dir), "-c", f"core.hooksPath={git.NOWHERE}")
            return ask_host([*own, *args], self._heartbeat.touch, may_prompt=may_prompt)

        listing = ask(BLANK / "sha1", "ls-remote", "--", url, "HEAD", "refs/tags/*")
        listed = dict(line.split("\t")[::-1] for line in os.fsdecode(listing).split("\n")[:-1])
        if not (head := listed.get("HEAD")):
            raise GitError("it has no commits at HEAD")
        # We hold the only lock that counts: any of Git's was left by a killed fetch.
        for pattern in ("*.lock", "refs/**/*.lock", "reftable/*.lock"):
            for stale in self.path.glob(pattern):
                stale.unlink()
        if is_new := not self.exists():
            self._create("sha256" if len(head) == 64 else "sha1")
        options, refs = [], [f"+HEAD:{_UPSTREAM_HEAD}"]
        if not depth:
            options = ["--unshallow"] if (self.path / "shallow").exists() else []
            refs += _HEADS_AND_TAGS
        else:
            options = [f"--depth={depth}"] if is_new else []
            refs += (f"+refs/tags/{tag}:refs/tags/{tag}" for tag in _newest_releases(listed))
        ask(self.path, *_FETCH, *options, "--", url, *refs)
        with suppress(GitError):  # Packing is silent, so it must not count as a stall.
            self._run("-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")

    def _create(self, object_format: str) -> None:
        options = ("--bare", "--template=", "--shared=0600", f"--object-format={object_format}")
        git.run(["init", *options, str(self.path)], {})
        self._run("config", "remote.origin.url", self._name)  # It names the project.
        self._run("symbolic-ref", "HEAD", _UPSTREAM_HEAD)

    def _run(self, *args: str) -> None:
        git.run(["--git-dir", str(self.path), "-c", f"core.hooksPath={git.NOWHERE}", *args], {})

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Wait for another process's fetch for as long as that makes progress."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.with_suffix(".lock"), mode=0o600)
        patience = 1.5 * stall_seconds()
        while not lock.is_locked:
            try:
                lock.acquire(timeout=patience)
            except Timeout:
                beat = self._heartbeat.stat().st_mtime if self._heartbeat.exists() else 0
                if time.time() - beat > patience:
                    raise GitError(f"a stalled process holds {lock.lock_file}") from None
        try:
            yield
        finally:
            lock.release()


def _newest_releases(refs: Iterable[str]) -> list[str]:
    """The last tag of the newest few series. Those on a release branch hold commits of HEAD too."""
    names = (ref.removeprefix("refs/tags/") for ref in refs if _TAG.fullmatch(ref))
    releases = numbered([Tag(name, "", 0) for name in names], [])
    finals = sorted((r for r in releases if not r.is_prerelease), key=lambda r: r.version)
    return list({r.version.numbers[:2]: r.tag for r in finals}.values())[-_NEWEST_SERIES:]
