"""The folders that tools may read, and the files in them that they may not."""

import os
import re
import stat
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from commit_miner.errors import MinerError
from commit_miner.judge import JudgeError, key_file

# Beyond the secrets of `history.roles`: a file read for an agent need not be reviewed as code.
_CREDENTIALS = r"""(?ix) /\.docker/ | /\.config/(typesafe|jev|gh|hub|op|1password|gcloud)/
    | /\.env\.[^/]*$ | /\.?(credentials?|secrets?)\.[^/]+$ | \.git/(.*/)?config(\.worktree)?$
    | ^/proc/"""
_WIDEN = "Use a path inside the file roots, or add its folder to JEV_FILE_ROOTS and restart."


@dataclass(frozen=True)
class Roots:
    folders: tuple[Path, ...]

    @classmethod
    def from_env(cls) -> "Roots":
        setting = os.environ.get("JEV_FILE_ROOTS", "").strip()
        if setting.lower() == "off":
            return cls(())
        entries = filter(None, map(str.strip, setting.split(os.pathsep)))
        folders = [Path(entry).expanduser() for entry in entries] or [Path.cwd()]
        for folder in folders:
            if not folder.is_absolute():
                raise MinerError(
                    f"JEV_FILE_ROOTS has a relative entry: {folder}",
                    f"List absolute folders joined by {os.pathsep!r}, or set it to off.",
                )
        return cls(tuple(Path(os.path.normpath(folder)) for folder in folders))

    def read(self, path: str, max_chars: int) -> str:
        """The text of a regular UTF-8 file. No error shows any of its content."""
        from commit_miner.history.roles import Role, role_of

        typed, real = self._confined(path)
        for form in (typed.as_posix(), real.as_posix()):
            if role_of(form) is Role.SECRET or re.search(_CREDENTIALS, form):
                raise _refusal(f"{path} may hold credentials", "Such files are never read.")
        try:
            content = _read_regular(real, path, max_bytes=3 * max_chars)
        except OSError as error:
            raise _refusal(f"{path} cannot be read: {error.strerror}", "Check the path.") from None
        try:
            if b"\0" not in content:
                return content.decode("utf-8-sig")
        except UnicodeDecodeError:
            pass
        raise _refusal(f"{path} is not UTF-8 text", "Convert it, or pass its text instead.")

    def source(self, text: str) -> str:
        """A source for the library: an HTTPS URL, or a repository that lies within the roots."""
        from commit_miner.history import Repository, Source

        if _is_https(text):
            return text
        if re.match(r"[\w+.-]+://|[\w.-]+@[\w.-]+:", text):
            raise _refusal("Only https URLs are fetched", "Or clone it inside the file roots.")
        folder = self._confined(text)[1]
        if not folder.is_dir():
            raise _refusal(f"{text} is not a folder", "Give a repository's folder or https URL.")
        # A repository is read whole, from wherever Git keeps it, so that must be inside too.
        top, repository = Path(Source.parse(folder).name), Repository.open(folder)
        is_inside = self._holds(repository.common_dir.resolve())
        if not self._holds(top) or not (is_inside or _is_worktree(top, repository.git_dir)):
            raise _refusal(f"The repository of {text} lies outside the file roots", _WIDEN)
        return str(top)

    def path(self, text: str) -> Path:
        """A file or folder within the roots, with links resolved."""
        return self._confined(text)[1]

    def allows(self, source: str) -> bool:
        """Whether a saved scan of `source` may be shown."""
        return _is_https(source) or source.startswith("pkg:") or self._holds(Path(source))

    def _confined(self, path: str) -> tuple[Path, Path]:
        """The path as typed and with links resolved. Nothing outside is looked at first."""
        if not self.folders:
            raise _refusal("File access is off", "Pass text instead, or change JEV_FILE_ROOTS.")
        if "\0" in path:
            raise _refusal("A path has a NUL character", "Check the path.")
        typed = Path(os.path.normpath(self.folders[0] / path))
        if self._holds(typed) and self._holds(real := Path(os.path.realpath(typed))):
            return typed, real
        raise _refusal(f"{path} is outside the file roots", _WIDEN)

    def _holds(self, path: Path) -> bool:
        return any(
            path.is_relative_to(folder) or path.is_relative_to(os.path.realpath(folder))
            for folder in self.folders
        )


def _read_regular(real: Path, name: str, *, max_bytes: int) -> bytes:
    checked = real.lstat()
    if not stat.S_ISREG(checked.st_mode):
        raise _refusal(f"{name} is not a regular file", "Name each file on its own.")
    with suppress(OSError):
        if os.path.samestat(checked, key_file().stat()):
            raise _refusal(f"{name} is the API key file", "It is never read.")
    if checked.st_size > max_bytes:
        raise _refusal(
            f"{name} has {checked.st_size:,} bytes, and the limit is {max_bytes:,}",
            "Pass the part that matters as text.",
        )
    with open(_open_without_links(real), "rb") as file:
        is_same = os.path.samestat(checked, os.fstat(file.fileno()))
        if is_same and len(content := file.read(max_bytes + 1)) <= max_bytes:
            return content
    raise _refusal(f"{name} changed while it was read", "Try again.")


def _open_without_links(real: Path) -> int:
    """Walk down from the top, so that no folder can turn into a link after it was checked."""
    if sys.platform == "win32":
        return os.open(real, os.O_RDONLY | os.O_BINARY)
    passing = getattr(os, "O_PATH", os.O_RDONLY) | os.O_DIRECTORY | os.O_NOFOLLOW
    folder = os.open(real.anchor, passing)
    try:
        for part in real.parts[1:-1]:
            parent, folder = folder, os.open(part, passing, dir_fd=folder)
            os.close(parent)
        return os.open(real.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    finally:
        os.close(folder)


def _is_worktree(top: Path, git_dir: Path) -> bool:
    """Whether the repository itself lists `top` as one of its linked work trees."""
    try:
        listed = os.fsdecode((git_dir / "gitdir").read_bytes().strip())
        return (git_dir / listed).resolve() == top / ".git"
    except OSError:
        return False


def _is_https(source: str) -> bool:
    return source.lower().startswith("https://")


def _refusal(message: str, hint: str) -> JudgeError:
    return JudgeError("file_access", message, hint)
