"""Running the `git` program with nothing inherited that could steer it."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import IO, cast

from commit_miner.errors import MachineError, MinerError

NOWHERE = "/dev/null"
"""Git knows this name on every system, Windows included."""

CONFIG = ("GIT_CONFIG_",)
"""The variables that hold the user's own configuration, or say where it is."""

_NOT_FOUND = 127
_CHUNK = 1 << 16
_WITHHELD = ("GIT_", "TYPESAFE_", "JEV_", "OPENAI_")


class GitError(MinerError):
    """Git failed, or the repository lacks what was asked for."""


class GitFailed(GitError):
    """The fault is in the repository, and not in what was asked."""

    kind = "repository"


def stream(
    args: Sequence[str], env: Mapping[str, str], stdin: bytes = b"", memory: int | None = None
) -> Generator[bytes, None, None]:
    """Yield Git's output as it comes, then raise `GitError` if it failed.

    `memory` caps the process, in bytes, on systems that can do that.
    """
    process = start(args, env, errors=subprocess.PIPE)
    if memory:
        _cap(process.pid, memory)
    source, output, errors = cast(
        "tuple[IO[bytes], ...]", (process.stdin, process.stdout, process.stderr)
    )
    complaints: list[bytes] = []
    # Each pipe has its own thread, so that a full one never stalls the others.
    helpers = [
        threading.Thread(target=_feed, args=(source, stdin), daemon=True),
        threading.Thread(target=lambda: complaints.append(errors.read()), daemon=True),
    ]
    for helper in helpers:
        helper.start()
    try:
        while chunk := output.read(_CHUNK):
            yield chunk
        status = process.wait()
        for helper in helpers:
            helper.join()
        errors.close()
    finally:
        process.kill()
        process.wait()
        output.close()
    check_status(status, b"".join(complaints))


def start(
    args: Sequence[str],
    env: Mapping[str, str],
    errors: int = subprocess.DEVNULL,
    wrapper: Sequence[str] = (),
) -> "subprocess.Popen[bytes]":
    """Git with pipes, which the caller must end. Under a `wrapper` it has its own session."""
    if any("\0" in arg for arg in args):
        raise GitError("A revision or path holds a NUL character", "Remove it.")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_WITHHELD)}
    try:
        return subprocess.Popen(
            [*wrapper, "git", *args],
            env={**inherited, "LC_ALL": "C", "GIT_FLUSH": "0", **env},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=bool(wrapper),
        )
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        raise _not_installed() from None


def check_status(status: int, stderr: bytes) -> None:
    if status == -signal.SIGSEGV:
        raise GitFailed("Git crashed, as it does on folders nested thousands deep")
    if status < 0:
        # Any other signal says nothing about the repository, and must not pass for a gap in it.
        raise MachineError(
            f"Git was stopped by signal {-status}", "Check free memory and try again."
        )
    if status == _NOT_FOUND:
        raise _not_installed()
    if status:
        cause = _cause(stderr) or f"git exited with status {status}"
        raise GitFailed(cause, "Check the repository with `git fsck`.")


def run(args: Sequence[str], env: Mapping[str, str], stdin: bytes = b"") -> bytes:
    return b"".join(stream(args, env, stdin))


def split(chunks: Iterable[bytes], end: bytes) -> Iterator[bytes]:
    """The records of a stream, each of which ends with one byte `end`."""
    begun = list[bytes]()
    for chunk in chunks:
        *whole, rest = chunk.split(end)
        if whole:
            whole[0], begun = b"".join([*begun, whole[0]]), []
            yield from whole
        begun.append(rest)


def inherit(*prefixes: str) -> dict[str, str]:
    """The few `GIT_*` variables that a command does take from the user."""
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


def lines(items: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{item}\n" for item in items))


def _not_installed() -> MachineError:
    return MachineError("Git is not installed, or not on PATH", "Install Git 2.32 or newer.")


def _cap(process: int, memory: int) -> None:
    if sys.platform == "linux":
        import resource

        with suppress(OSError):  # It has ended already, or is under a lower cap.
            resource.prlimit(process, resource.RLIMIT_DATA, (memory, memory))


def _feed(pipe: IO[bytes], data: bytes) -> None:
    with suppress(OSError), pipe:
        pipe.write(data)


def _cause(stderr: bytes) -> str:
    said = stderr.decode(errors="replace").splitlines()
    fatal = [line.removeprefix("fatal: ") for line in said if line.startswith("fatal: ")]
    errors = [line for line in said if line.startswith("error: ")]
    cause = (fatal or errors or said or [""])[0]
    return "it needs more memory than Git may take" if "out of memory" in cause.lower() else cause
