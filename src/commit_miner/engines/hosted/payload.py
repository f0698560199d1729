"""All that a host may be shown of one commit."""

import re
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from commit_miner.advisories.changelog import named_by
from commit_miner.engines.hosted.lockfiles import condense
from commit_miner.engines.hosted.pieces import Piece, cut_patch, cut_text
from commit_miner.engines.interface import coverage_of, summarize
from commit_miner.history import Commit, FileChange, PathRules, Role
from commit_miner.judge import JudgeError
from commit_miner.judge.encoding import size_of
from commit_miner.redact import mask
from commit_miner.review.records import Coverage, FileSummary, Review

Subject = dict[str, Any]

_LONGEST_TITLE = 300
_SECTIONS_PER_STATE = 12
_CHANGE_WITH_NEIGHBOURS = re.compile(r"^(?: .*\n)?(?:[-+\\].*\n)+(?: .*\n)?", re.MULTILINE)
_PICK_TRAILERS = re.compile(r"^(?:\(cherry picked from commit \w+\)|Signed-off-by: .*)$", re.M)


@dataclass(frozen=True)
class Payload:
    commit: Commit
    """Without its files, so that patches that are not sent leave memory."""
    files: tuple[FileSummary, ...]
    code: tuple[FileChange, ...]
    lockfiles: tuple[Piece, ...]
    others: str
    """A line for each file whose content is not sent."""
    bytes_read: int
    advisories: tuple[str, ...]
    context: int = 3

    @classmethod
    def of(cls, commit: Commit, rules: PathRules) -> "Payload":
        summaries, code, lockfiles, others = [], [], [], []
        for file in commit.files:
            by_default = file.role in (Role.SOURCE, Role.LOCKFILE)
            is_read = rules.allows(file, by_default=by_default)
            summaries.append(summarize(file, is_read=is_read, by_default=by_default))
            is_asked_for = is_read and rules.allows(file, by_default=False)
            if not is_read or not file.patch:
                kind = file.role.value if file.content == "text" else file.content
                others.append(f"{_title(file)}: {kind}")
            elif file.role is Role.LOCKFILE and not is_asked_for:
                title = f"{_title(file)}: package versions"
                changed = file.added + file.removed
                lockfiles.append(Piece(file.path, title, condense(file.patch), changed))
            else:
                code.append(file)
        return cls(
            replace(commit, files=()),
            tuple(summaries),
            tuple(code),
            tuple(lockfiles),
            "\n".join(others),
            sum(len(file.patch) for file in commit.files),
            named_by(commit),
        )

    @cached_property
    def message(self) -> str:
        return mask(self.commit.message)

    @property
    def is_clean_merge(self) -> bool:
        return self.commit.is_clean_merge and not self.files

    @property
    def has_content(self) -> bool:
        return bool(self.code or self.lockfiles)

    @property
    def lines_to_send(self) -> int:
        return sum(file.added + file.removed for file in self.files if not file.left_out)

    @property
    def code_bytes(self) -> int:
        return sum(len(file.patch) for file in self.code)

    def with_context(self, lines: int, wider: Commit) -> "Payload":
        """The same files, from a reading of the commit with more `lines` around each change."""
        patches = {(file.path, file.change): file.patch for file in wider.files}
        code = (replace(f, patch=patches.get((f.path, f.change)) or f.patch) for f in self.code)
        return replace(self, code=tuple(code), context=lines)

    def whole(self, capacity: int) -> "View | None":
        """Everything in one subject, if that takes at most `capacity` bytes."""
        if self.code_bytes > capacity * 2:  # Dropping line numbers never saves half.
            return None
        pieces = [*map(_whole_file, self.code), *self.lockfiles]
        subject: Subject = {"message": self.message}
        if pieces:
            subject["diff"] = diff_of(pieces)
        elif self.is_clean_merge:
            subject["diff"] = "None: this merge changes nothing itself."
        if self.others:
            subject["files_not_shown"] = self.others
        if self.commit.problem:
            subject["problem"] = self.commit.problem
        return View(subject, pieces) if size_of(subject) <= capacity else None

    def review(self, **outcome: Any) -> Review:
        review = Review.of(self.commit, files=self.files, advisories=self.advisories, **outcome)
        return replace(review, is_clean_merge=self.is_clean_merge)

    def failed(self, error: JudgeError) -> Review:
        return self.review(status="failed", warnings=(f"{error}. {error.hint}",))

    def coverage(self, read: int, in_final: int, *, is_whole: bool) -> Coverage:
        changed = sum(file.added + file.removed for file in self.files)
        return coverage_of(self.commit, changed, read, in_final, is_whole=is_whole)

    def preview(self, capacity: int) -> str:
        """The start of the message, to go with each of the `sections`."""
        return self.message[: capacity // 36]

    def sections(self, capacity: int) -> Iterator[Piece]:
        """Everything, in pieces of which several fit in `capacity` bytes. Made as they are read."""
        size = max(200, capacity // _SECTIONS_PER_STATE)
        if self.preview(capacity) != self.message:
            yield from _plain("the commit's message", self.message, size)
        yield from _plain("files not shown", self.others, size)
        for file in self.code:
            title = yield from _shortened(_title(file), size)
            for text, changed in cut_patch(file.patch, size):
                yield Piece(file.path, title, text, changed)
        for lockfile in self.lockfiles:
            title = yield from _shortened(lockfile.title, size)
            for index, text in enumerate(cut_text(lockfile.text, size)):
                yield Piece(lockfile.path, title, text, 0 if index else lockfile.changed)


@dataclass(frozen=True)
class View:
    """What one request shows of a commit."""

    subject: Subject
    pieces: Sequence[Piece]
    is_whole: bool = True

    @property
    def identity(self) -> object:
        """What makes two commits the same change to the cache.

        Git picks a commit cleanly wherever the lines next to its changes match, so more distant
        context does not count.
        """
        changes = [
            (piece.title, _CHANGE_WITH_NEIGHBOURS.findall(piece.text))
            if piece.text.startswith("@@")
            else (piece.title, piece.text)
            for piece in self.pieces
        ]
        message = without_trailers(self.subject["message"])
        return self.subject | {"message": message} | ({"diff": changes} if changes else {})


def without_trailers(message: str) -> str:
    """A message as it was before any cherry-pick."""
    return _PICK_TRAILERS.sub("", message).rstrip()


def diff_of(pieces: Sequence[Piece]) -> dict[str, str]:
    """Text by title. As JSON keys, titles cannot be forged by a file's content."""
    diff: dict[str, str] = {}
    for piece in pieces:
        diff[piece.title] = diff.get(piece.title, "") + piece.sent_text
    return diff


def _whole_file(file: FileChange) -> Piece:
    text = mask(file.patch.decode(errors="replace"))
    return Piece(file.path, _title(file), text, file.added + file.removed)


def pieces_of(file: FileChange, size: int) -> Iterator[Piece]:
    """With no line repeated, since neighbours may be shown together."""
    for text, changed in cut_patch(file.patch, size, overlap=0):
        yield Piece(file.path, _title(file), text, changed)


def _title(file: FileChange) -> str:
    if file.old_path:
        return mask(f"{file.path} (renamed from {file.old_path})")
    return mask(file.path if file.change == "modified" else f"{file.path} ({file.change})")


def _plain(title: str, text: str, size: int) -> Iterator[Piece]:
    return (Piece("", title, part) for part in cut_text(text, size) if part)


def _shortened(title: str, size: int) -> Generator[Piece, None, str]:
    """Return a title short enough to repeat, after yielding a longer one in full."""
    if len(title) <= _LONGEST_TITLE:
        return title
    yield from _plain("a long path", title, size)
    return f"{title[: _LONGEST_TITLE // 2]}…{title[-_LONGEST_TITLE // 2 :]}"
