"""Running Git against a host: it may stall, ask for a password, or outlive its caller."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from io import BufferedReader
from typing import cast

from commit_miner.errors import MinerError
from commit_miner.history import git
from commit_miner.tuning import NO_PROMPT

_TRANSPORT = ("GIT_SSH", "GIT_SSL_", "GIT_HTTP_", "GIT_PROXY_", *NO_PROMPT)
_STALL_SECONDS = 60.0
# When standard input closes, as it does however the caller ends, the whole group is killed.
_TETHER = 'exec 3<&0; (read _ <&3; kill -KILL 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-'


def stall_seconds() -> float:
    """How long a host may be silent."""
    text = os.environ.get("JEV_GIT_TIMEOUT", "").strip()
    if text and not (text.replace(".", "", 1).isdecimal() and float(text) > 0):
        raise MinerError(f"JEV_GIT_TIMEOUT is {text!r}", "Set it to a number of seconds.")
    return float(text or _STALL_SECONDS)


def ask_host(args: Sequence[str], on_activity: Callable[[], None], *, may_prompt: bool) -> bytes:
    """Git's output. Raises `GitError` if it fails, or prints nothing for `stall_seconds`."""
    patience = stall_seconds()
    env = git.inherit(*_TRANSPORT, *git.CONFIG) | ({} if may_prompt else NO_PROMPT)
    env |= {"GIT_ALLOW_PROTOCOL": "https:http:ssh:git:file"}
    # A process of another session cannot reach the terminal, which a prompt needs.
    is_tethered = os.name == "posix" and not _can_prompt(env)
    if not is_tethered:
        env |= {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": f"{patience + 1:.0f}"}
    wrapper = ("/bin/sh", "-c", _TETHER, "git") if is_tethered else ()
    process = git.start(args, env, subprocess.PIPE, wrapper)
    output, complaints = bytearray(), bytearray()
    readers = [
        threading.Thread(target=_drain, args=pair, daemon=True)
        for pair in ((process.stdout, output), (process.stderr, complaints))
    ]
    for reader in readers:
        reader.start()
    try:
        _wait(process, lambda: len(output) + len(complaints), patience, on_activity)
    finally:
        cast(BufferedReader, process.stdin).close()
        process.kill()
        process.wait()
    for reader in readers:
        reader.join(1)  # A shared SSH connection may keep a pipe open.
    git.check_status(process.returncode, bytes(complaints))
    return bytes(output)


def _wait(
    process: "subprocess.Popen[bytes]",
    printed: Callable[[], int],
    patience: float,
    on_activity: Callable[[], None],
) -> None:
    ended = threading.Thread(target=process.wait, daemon=True)
    ended.start()
    seen, since = -1, 0.0
    while ended.is_alive():
        if printed() > seen:
            seen, since = printed(), time.monotonic()
            on_activity()
        elif time.monotonic() - since > patience:
            raise git.GitError(f"it sent nothing for {patience:g} s (see JEV_GIT_TIMEOUT)")
        ended.join(0.2)


def _drain(pipe: BufferedReader, into: bytearray) -> None:
    with pipe:
        while chunk := pipe.read1():
            into += chunk


def _can_prompt(env: dict[str, str]) -> bool:
    if env.get("GIT_TERMINAL_PROMPT") == "0" or sys.platform == "win32":
        return False
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return False
    return True
