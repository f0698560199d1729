"""Finding the API key. Nothing is remembered, so a rotated key file counts at once."""

import os
import stat
from pathlib import Path

from commit_miner.judge.errors import JudgeError

_VARIABLES = ("TYPESAFE_API_KEY", "JEV_API_KEY")


def key_file() -> Path:
    named = os.environ.get("JEV_KEY_FILE", "").strip()
    # Unlike `Path.expanduser`, this does not raise for a user with no home.
    return Path(os.path.expanduser(named or "~/.config/typesafe/key"))  # noqa: PTH111


def find_key() -> str | None:
    """The first key that is not blank. One that is there but unusable is an error."""
    for name in _VARIABLES:
        if key := os.environ.get(name, "").strip():
            return _checked(key, name)
    path = key_file()
    key = _read(path)
    return _checked(key, str(path)) if key else None


def require_key() -> str:
    if key := find_key():
        return key
    raise JudgeError(
        "no_api_key",
        "No API key for Jev is set",
        f"Set TYPESAFE_API_KEY, or put the key in {key_file()}.",
    )


def chat_key(*, is_needed: bool) -> str:
    """`OPENAI_API_KEY`; empty if it is unset and not needed."""
    if key := os.environ.get("OPENAI_API_KEY", "").strip():
        return _checked(key, "OPENAI_API_KEY")
    if is_needed:
        raise JudgeError(
            "no_api_key",
            "No API key for the language model is set",
            "Set OPENAI_API_KEY, or point OPENAI_BASE_URL at a model on this machine, such as "
            "http://localhost:11434/v1.",
        )
    return ""


def _read(path: Path) -> str:
    try:
        mode = path.stat().st_mode
        if not stat.S_ISREG(mode):
            raise JudgeError(
                "configuration", f"The key file {path} is not a regular file", "Check JEV_KEY_FILE."
            )
        if os.name == "posix" and mode & (stat.S_IRWXG | stat.S_IRWXO):
            raise JudgeError(
                "configuration",
                f"Other users have access to the key file {path}",
                "Run `chmod 600` on it.",
            )
        return path.read_text(encoding="utf-8-sig", errors="replace").strip()
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise JudgeError(
            "configuration",
            f"The key file {path} cannot be read: {error.strerror}",
            "Check its owner, or set TYPESAFE_API_KEY.",
        ) from None


def _checked(key: str, source: str) -> str:
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise JudgeError(
            "configuration",
            f"The API key in {source} has spaces or characters that no key has",
            "Put the key there alone, on one line.",
        )
    return key
