"""Reading commits, with or without their diffs, from a few long-lived Git processes."""

import os
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress

from commit_miner.history import git
from commit_miner.history.git import GitError
from commit_miner.history.limits import TooLarge, check_size
from commit_miner.history.opaque import LEAVE_LARGE_FILES, reveal
from commit_miner.history.patches import LOG_FORMAT, decode_path, parse_log, parse_plain_merges
from commit_miner.history.records import Commit, FileChange
from commit_miner.history.repository import Repository
from commit_miner.history.roles import role_of

_COMMITS_PER_PROCESS = 4000
_MERGE_BYTES_HELD = 16 << 20
_LONGEST_PATH_LIST = 30_000  # Windows allows 32,767 characters on a command line.
_LAST_TIMESTAMP = 253_402_300_799  # 9999-12-31
_MISSING = "The commit is missing, damaged or too large to read."
_LOG = (*LEAVE_LARGE_FILES, "log", "--stdin", "--no-walk=unsorted", "--ignore-missing")
_PATCH = ("--patch", "--full-index", "--root", "--find-renames", "-l1000", LOG_FORMAT)

Diff = tuple[tuple[FileChange, ...], str | None]


def read_commits(
    repository: Repository, shas: Sequence[str], *, first_parent: bool = False, context: int = 3
) -> Generator[Commit, None, None]:
    """Yield one `Commit` for each full sha, in order, whatever could be read of it.

    A merge holds only what it changed itself, or with `first_parent` all that it brought in.
    """
    style = ["--diff-merges=first-parent"] if first_parent else ["--cc", "--combined-all-paths"]
    options = [f"-U{context}", *style]
    for start in range(0, len(shas), _COMMITS_PER_PROCESS):
        part = shas[start : start + _COMMITS_PER_PROCESS]
        headers = list(read_headers(repository, part))
        merges = {} if first_parent else _plain_merges(repository, headers, options)
        unread = dict.fromkeys(c.sha for c in headers if not c.problem and c.sha not in merges)
        with closing(_diffs(repository, list(unread), options)) as diffs:
            for commit in headers:
                if commit.problem:
                    yield commit
                    continue
                is_repeat = unread.pop(commit.sha, True)
                files, problem = merges.get(commit.sha) or next(
                    _diffs(repository, [commit.sha], options) if is_repeat else diffs
                )
                try:
                    files = reveal(repository, files, context)
                except GitError as error:
                    problem = f"Some of its content could not be read: {error}."
                yield commit.with_diff(files, problem)


def read_headers(repository: Repository, shas: Sequence[str]) -> Iterator[Commit]:
    """Like `read_commits` but without files, and some fifty times faster."""
    for start in range(0, len(shas), _COMMITS_PER_PROCESS):
        part = shas[start : start + _COMMITS_PER_PROCESS]
        found = _headers(repository, part)
        for sha in part:
            yield found.get(sha) or Commit(sha, problem=_MISSING, is_missing=True)


def _headers(repository: Repository, shas: Sequence[str]) -> dict[str, Commit]:
    try:
        output = repository.run(
            *_LOG, "-z", "--format=%H%x00%P%x00%an%x00%ct%x00%B", stdin=git.lines(shas)
        )
    except GitError:
        half = len(shas) // 2
        return _headers(repository, shas[:half]) | _headers(repository, shas[half:]) if half else {}
    fields = iter(output.decode(errors="replace").split("\0")[:-1])
    cut_off = "A shallow clone cut off its parent, so its diff is unknown: `git fetch --unshallow`."
    return {
        sha: Commit(
            sha,
            tuple(parents.split()),
            author,
            int(time) if time.isdecimal() and int(time) <= _LAST_TIMESTAMP else None,
            message.replace("\r\n", "\n").strip("\n"),
            problem=cut_off if sha in repository.cut_off else None,
        )
        for sha, parents, author, time, message in zip(*[fields] * 5, strict=True)
    }


def _patches(
    repository: Repository, shas: Sequence[str], *options: str
) -> Generator[bytes, None, None]:
    return repository.stream(*_LOG, *_PATCH, *options, stdin=git.lines(shas))


def _plain_merges(
    repository: Repository, commits: Sequence[Commit], options: Sequence[str]
) -> dict[str, Diff]:
    """Most merges, read without the costly search for renames. Any others are read in full."""
    found, room = dict[str, Diff](), _MERGE_BYTES_HELD
    if shas := [c.sha for c in commits if len(c.parents) > 1 and not c.problem]:
        output = _patches(repository, shas, *options, "--no-renames")
        with suppress(GitError), closing(output):
            for sha, files in parse_plain_merges(output):
                if (size := sum(len(file.patch) for file in files)) <= room:
                    found[sha], room = (files, None), room - size
    return found


def _diffs(
    repository: Repository, shas: Sequence[str], options: Sequence[str]
) -> Generator[Diff, None, None]:
    """Git dies at the first object it lacks, so salvage that commit and start again after it."""
    waiting = deque(shas)
    while waiting:
        output = _patches(repository, waiting, *options)
        try:
            with closing(output):
                for sha, files in parse_log(output):
                    if sha != waiting[0]:
                        break
                    waiting.popleft()
                    yield files, None
        except TooLarge as error:
            waiting.popleft()
            yield (), _unreadable(error)
            continue
        except GitError:
            pass
        # The last commit that Git printed is not known to be whole, so it may be the next one.
        for _ in range(min(len(waiting), 2)):
            yield (diff := _salvage(repository, waiting.popleft(), options))
            if diff[1]:
                break


def _unreadable(error: GitError) -> str:
    return f"Its diff could not be read: {error}."


def _salvage(repository: Repository, sha: str, options: Sequence[str]) -> Diff:
    """Read the files of one commit whose content is here, and name the others."""
    files: tuple[FileChange, ...] = ()
    try:
        changed, lacking = _inventory(repository, sha, options)
        skipped = [f":(exclude,literal){os.fsdecode(path)}" for path in lacking]
        if not lacking or (lacking != changed and sum(map(len, skipped)) < _LONGEST_PATH_LIST):
            paths = ("--full-history", "--sparse", "--", *skipped)
            output = _patches(repository, [sha], *options, *paths)
            files = dict(parse_log(output)).get(sha, ())
    except TooLarge as error:
        return (), _unreadable(error)
    except GitError as error:
        return (), f"{_unreadable(error)} {repository.remedy}"
    if not lacking:
        return files, None
    read = {path for file in files for path in (file.path, file.old_path)}
    unread = [path for path in map(decode_path, changed) if path not in read]
    files += tuple(FileChange(path, role_of(path), content="unreadable") for path in unread)
    lacks = f"The repository lacks the content of {len(unread)} of its {len(files)} files."
    return files, f"{lacks} {repository.remedy}"


def _inventory(
    repository: Repository, sha: str, options: Sequence[str]
) -> tuple[list[bytes], list[bytes]]:
    """The paths that a commit changes, and those among them that a partial clone left out."""
    merges = "--diff-merges=combined" if "--cc" in options else "--diff-merges=first-parent"
    listing = ("--raw", "--root", "--no-renames", "--no-abbrev", "-z")
    fields = repository.run("diff-tree", "-r", "--no-commit-id", merges, *listing, sha).split(b"\0")
    check_size(files=len(fields) // 2)
    blobs: dict[bytes, set[bytes]] = {}
    for entry, path in zip(fields[::2], fields[1::2], strict=False):
        *words, _status = entry.lstrip(b":").split()
        sides = zip(words[: len(words) // 2], words[len(words) // 2 :], strict=True)
        blobs[path] = {blob for mode, blob in sides if mode not in (b"000000", b"160000")}
    asked = b"".join(blob + b"\n" for blob in set().union(*blobs.values()))
    answers = repository.run("cat-file", "--batch-check=%(objectname)", stdin=asked).splitlines()
    absent = {answer.split()[0] for answer in answers if answer.endswith(b" missing")}
    return list(blobs), [path for path, needed in blobs.items() if needed & absent]
