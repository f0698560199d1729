"""Print the Git revisions of the event that started the workflow; nothing if it has none.

The event comes from the environment that `action.yml` sets. On exit 2, the output is the error.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history import Repository
from commit_miner.history.releases import Releases, read_tags
from commit_miner.history.releases.tags import numbered

_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/(.+)/pr-\d+-\w+")
_MOST_COMMITS_IN_EVENT = 2048
_FETCH_SECONDS = 600
_GIVE_RANGE = "Let actions/checkout keep its credentials, or give the input 'range'."


def event_range(source: str) -> str:
    env, repository = os.environ, Repository.open(source)
    base = env["PULL_BASE"] or env["QUEUE_BASE"]
    head = env["PULL_HEAD"] or env["QUEUE_HEAD"] or env["GITHUB_SHA"]
    if not any(repository.find_commits(list(filter(None, (base, head, env["GITHUB_SHA"]))))):
        return ""  # The event says nothing about a checkout of some other repository.
    if base:
        # Unless the merge is checked out, a fork's head is on no branch of this repository.
        for sha in (head, base):
            if not _fetched(repository, source, sha):
                raise MinerError(f"The commit {sha} could not be fetched", _GIVE_RANGE)
        return f"{base}..{head}"
    if env["GITHUB_REF_TYPE"] == "tag":
        tag = env["GITHUB_REF_NAME"]
        previous = _previous_release(repository, tag, head)
        return f"{previous}..{tag}" if previous else tag
    return _pushed(repository, source, env["BEFORE"], head) if env["BEFORE"] else ""


def _pushed(repository: Repository, source: str, before: str, head: str) -> str:
    branch, target = os.environ["GITHUB_REF_NAME"], os.environ["DEFAULT_BRANCH"]
    if branch != target:
        if repository.find_commits([before])[0] and _is_ancestor(repository, before, head):
            return f"{before}..{head}"
        queued = _QUEUE_BRANCH.fullmatch(branch)
        return f"origin/{queued[1] if queued else target}..{head}"  # New, or force-pushed.
    if not before.strip("0"):
        return head
    # After a force-push the old tip is on no branch, but GitHub keeps it for a while.
    if _fetched(repository, source, before):
        return f"{before}..{head}"
    event = json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())
    pushed = [commit["id"] for commit in event.get("commits", ())]
    if not 0 < len(pushed) < _MOST_COMMITS_IN_EVENT:
        raise MinerError(f"The force-push replaced {before}, which cannot be fetched", _GIVE_RANGE)
    parents = repository.look_up("rev-parse", *(f"{sha}^@" for sha in pushed)).split()
    return " ".join([head, *(f"^{sha}" for sha in sorted(set(parents) - set(pushed)))])


def _previous_release(repository: Repository, tag: str, sha: str) -> str | None:
    """The next lower version of the same package. Only a pre-release follows a pre-release."""
    tags = read_tags(repository)
    own = next((r for r in numbered(tags, repository.names) if r.tag == tag), None)
    package = own.package.rstrip("@/") if own else ""
    ordered = Releases(repository, package, tags=tags).all or Releases(repository, tags=tags).all
    if this := next((release for release in ordered if release.tag == tag), None):
        earlier = [
            r.tag
            for r in ordered[: ordered.index(this)]
            if this.is_prerelease or not r.is_prerelease
        ]
    else:  # Such as `nightly`, or a `v3` that moves.
        merged = set(repository.look_up("tag", "--merged", sha).split())
        earlier = [r.tag for r in ordered if r.tag in merged and r.sha != sha]
        # A project whose tags are no versions.
        named = sorted(tags, key=lambda other: other.time)
        earlier = earlier or [t.name for t in named if t.name in merged and t.sha != sha]
    return earlier[-1] if earlier else None


def _is_ancestor(repository: Repository, earlier: str, later: str) -> bool:
    return not repository.look_up("rev-list", "--max-count=1", earlier, f"^{later}")


def _fetched(repository: Repository, source: str, sha: str) -> bool:
    """Fetch a commit if it is not here. Plain Git does it, with the checkout's credentials."""
    if not repository.find_commits([sha])[0]:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head")
        subprocess.run(
            ["git", "-C", source, "fetch", *options, "origin", sha],
            env=os.environ | {"GIT_TERMINAL_PROMPT": "0"},
            stdout=sys.stderr,
            timeout=_FETCH_SECONDS,
        )
    return bool(repository.find_commits([sha])[0])


if __name__ == "__main__":
    try:
        print(event_range(sys.argv[1]))
    except MinerError as error:
        print(f"{error}. {error.hint}")
        sys.exit(2)
