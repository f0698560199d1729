"""Where a report goes. A file is checked before any work, and replaced only once it is whole."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

import click

from commit_miner.errors import MinerError
from commit_miner.report import FORMATS

_EXTENSIONS = {name: name for name in FORMATS} | {
    "htm": "html",
    "markdown": "md",
    "ndjson": "jsonl",
}


@dataclass(frozen=True)
class Output:
    format: str
    path: Path | None
    """None for standard output."""

    @classmethod
    def choose(cls, format: str | None, path: str | None) -> "Output":
        if path is None and format is None and sys.stdout.isatty():
            raise click.UsageError("Name a file, as in -o report.html, or a format with -f.")
        if path is None or path == "-":
            return cls(format or "html", None)
        extension = Path(path).suffix.lower().removeprefix(".")
        if not (format := format or _EXTENSIONS.get(extension or "html")):
            raise click.UsageError(
                f"No format has the extension .{extension}: "
                f"use .{', .'.join(FORMATS)}, or name one with -f."
            )
        output = cls(format, Path(path).expanduser())
        with output._explained():
            if Path(path).is_dir() or path.endswith(("/", os.sep)):
                raise IsADirectoryError(errno.EISDIR, "it is a directory")
            if not output._is_device():
                with output._draft():
                    pass
        return output

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        if self.path is None:
            yield sys.stdout
            sys.stdout.flush()
        elif self._is_device():
            with self._explained(), self.path.open("w", encoding="utf-8", newline="") as device:
                yield device
        else:
            with self._explained(), self._draft() as (file, draft):
                yield file
                file.close()
                draft.replace(self.path)

    def _is_device(self) -> bool:
        """Something like `/dev/stdout` or a pipe, which must be written to and not replaced."""
        path = self.path
        return bool(
            path
            and (path.is_relative_to("/dev/fd") or path.parent == Path("/dev") or path.is_fifo())
        )

    @contextmanager
    def _draft(self) -> Iterator[tuple[TextIO, Path]]:
        import tempfile

        assert self.path
        descriptor, name = tempfile.mkstemp(prefix=".commit-miner-", dir=self.path.parent)
        try:
            with os.fdopen(
                descriptor, "w", encoding="utf-8", errors="backslashreplace", newline=""
            ) as file:
                yield file, Path(name)
        finally:
            Path(name).unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except BrokenPipeError:
            raise
        except OSError as error:
            raise MinerError(
                f"Cannot write {self.path}: {error.strerror}",
                "Give -o a file in a writable directory that exists and has free space.",
            ) from None
