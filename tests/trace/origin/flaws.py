"""One flaw, and two ways to fix it."""

import re

from commit_miner.trace.origin.run import trace_origin
from tests.trace.samples import filler, reader

OLD = filler("bytes") + filler("lines")
FLAWED = filler("bytes") + reader("header") + filler("lines")
FIXES = {
    "rewrites a line": lambda code: code.replace("memcpy", "copy_bounded"),
    "only adds": lambda code: re.sub(r"(\s*)memcpy", r"\1check(header_length);\1memcpy", code),
}
FIXED = FIXES["rewrites a line"](FLAWED)


def release(repo, tag, files=None, message="Work", **where):
    sha = repo.commit(message, files or {"NEWS": tag}, **where)
    repo.git("tag", tag, sha)
    return sha


def origin_of(repo, fix, **options):
    (origin,) = trace_origin(repo, fix, **options)
    return origin


def first_suspect(repo, fix):
    return origin_of(repo, fix).suspects[0].commit.sha
