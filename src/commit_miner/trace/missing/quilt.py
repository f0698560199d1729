"""Writing a patch series for quilt or `patch -p1`, with DEP-3 headers."""

import operator
import os
import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.history import read_commits
from commit_miner.review.filters import Filters
from commit_miner.trace.missing.backlog import Backlog, UpstreamCommit
from commit_miner.trace.missing.series import Patch, plan_series

_CONTEXT = 3
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_UNPRINTABLE = re.compile(r"[\0-\x08\x0a-\x1f\x7f-\x9f]")
# `patch` follows a diff or an ed script even where it is indented, as a message is here.
_LIKE_A_DIFF = re.compile(
    r"[\sX]*(?:- )*(?:---|\+\+\+|\*\*\*|@@|diff |Index:|Prereq:|[<>] "
    r"|[\d,]*(?:[acdi][\d,]*\s*$|s/))"
)


def check_folder(folder: str | os.PathLike[str]) -> Path:
    """The folder must be new or empty, so that no series of the user's is overwritten."""
    path = Path(folder).expanduser()
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        raise MinerError(f"{path} is not an empty folder", "Name a new folder for the patches.")
    return path


def write_patches(
    backlog: Backlog,
    folder: str | os.PathLike[str],
    commits: Iterable[UpstreamCommit] | None = None,
) -> list[Patch]:
    """Write what the branch lacks of `commits`, by default of the security and bug fixes.

    Those in the file `series` apply in order at the root of the branch or copy. Those with
    `conflicts` go in a subfolder of that name, as upstream made them.
    """
    path = check_folder(folder)
    chosen = backlog.select(Filters(["security", "bug"])) if commits is None else commits
    wanted = (c for c in chosen if (c.finding.is_lacking or c.repairs) and not c.needed_by)
    patches = plan_series(backlog, wanted)
    try:
        path.mkdir(parents=True, exist_ok=True)
        for number, patch in enumerate(patches, 1):
            words = re.findall(r"[a-z0-9]+", patch.commit.review.subject.lower())
            name = f"{'-'.join(words)[:50].rstrip('-') or 'change'}.patch"
            sha = patch.commit.finding.sha
            patch.name = (
                f"conflicts/{sha[:10]}-{name}" if patch.conflicts else f"{number:04}-{name}"
            )
            (path / patch.name).parent.mkdir(exist_ok=True)
            header = "".join(f"{_UNPRINTABLE.sub(' ', line)}\n" for line in _header(backlog, patch))
            diffs = _upstream_diffs(backlog, sha) if patch.conflicts else _diffs(patch)
            (path / patch.name).write_bytes(header.encode(errors="replace") + b"".join(diffs))
        listing = "".join(f"{patch.name}\n" for patch in patches if not patch.conflicts)
        (path / "series").write_text(listing, newline="\n")
    except OSError as error:
        raise MinerError(
            f"Cannot write {error.filename or path}: {error.strerror}",
            "Name a folder that you may write to, on a disk with free space.",
        ) from None
    return patches


def _header(backlog: Backlog, patch: Patch) -> Iterator[str]:
    review = patch.commit.review
    notes = [
        f"Conflicts in: {', '.join(patch.conflicts)}" * bool(patch.conflicts),
        f"Left out: {', '.join(patch.left_out)}" * bool(patch.left_out and not patch.conflicts),
        f"Needed by: {patch.needed_by}" * bool(patch.needed_by),
        f"Repairs: {patch.repairs}" * bool(patch.repairs),
    ]
    body = review.message.partition("\n")[2].strip("\n").split("\n")
    yield f"Description: {review.subject}"
    for line in "\n".join([*body, "", *filter(None, notes)]).strip("\n").splitlines():
        yield f" {'| ' * bool(_LIKE_A_DIFF.match(line))}{line.rstrip() or '.'}"
    kind = "backport" if patch.is_adjusted or patch.left_out else "upstream"
    yield f"Author: {review.author}"
    yield f"Origin: {kind}, {backlog.link(review.sha) or f'commit:{review.sha}'}"
    cves = (id_ for id_ in review.advisories if id_.startswith("CVE-"))
    yield from (f"Bug: https://www.cve.org/CVERecord?id={id_}" for id_ in cves)
    release = f"{review.released_in}, " * bool(review.released_in)
    yield f"Applied-Upstream: {release}commit:{review.sha}"
    yield from [f"Last-Update: {review.date}"] * bool(review.date)
    yield "---"


def _diffs(patch: Patch) -> Iterator[bytes]:
    for path, (old, new) in patch.files.items():
        yield _names(path, has_old=old is not None, has_new=new is not None)
        yield from _hunks(_LINE.findall(old or b""), _LINE.findall(new or b""))


def _upstream_diffs(backlog: Backlog, sha: str) -> Iterator[bytes]:
    (commit,) = read_commits(backlog.sides.upstream, [sha])
    for file in commit.files:
        path = backlog.sides.layout.path(file.old_path or file.path)
        if path and path.isprintable() and file.patch:
            yield _names(path, has_old=file.change != "added", has_new=file.change != "deleted")
            yield file.patch


def _names(path: str, *, has_old: bool, has_new: bool) -> bytes:
    end = "\t" * (" " in path)  # Without it, `patch` ends the name at the first space.
    old, new = f"a/{path}{end}", f"b/{path}{end}"
    return (
        f"--- {old if has_old else '/dev/null'}\n+++ {new if has_new else '/dev/null'}\n".encode()
    )


def _shared(old: list[bytes], new: list[bytes]) -> int:
    """How many lines the two begin with alike."""
    return sum(takewhile(bool, map(operator.eq, old, new)))


def _hunks(old: list[bytes], new: list[bytes]) -> Iterator[bytes]:
    # Comparing only the part that differs is much faster in a long file.
    start = max(_shared(old, new) - _CONTEXT, 0)
    end = max(_shared(old[start:][::-1], new[start:][::-1]) - 2 * _CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(_CONTEXT):
        spans = (group[0][1], group[-1][2]), (group[0][3], group[-1][4])
        yield b"@@ -%b +%b @@\n" % tuple(b"%d,%d" % (start + a + (b > a), b - a) for a, b in spans)
        for tag, i, j, k, m in group:
            sides = [(b" ", old[i:j])] if tag == "equal" else [(b"-", old[i:j]), (b"+", new[k:m])]
            for sign, lines in sides:
                for line in lines:
                    yield sign + line + b"\n\\ No newline at end of file\n" * (line[-1:] != b"\n")
