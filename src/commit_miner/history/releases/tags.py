"""Reading each tag as a package's name and a version."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from commit_miner.history import git
from commit_miner.history.releases.versions import LONGEST, NUMBERS, Stage, Version, parse_version

if TYPE_CHECKING:
    from commit_miner.history.repository import Repository

_DOTTED = re.compile(r"\d+\.\d")
_NUMBERS = re.compile(NUMBERS)
_NUMBER = re.compile(r"(?<![a-z\d])(?:v|r|rel)?(\d+)")
_PLAIN = r"(?:v+|r|n|rel|releases?|ver|versions?|tags?|stable)"
_LEADING = re.compile(rf"^(?:{_PLAIN}[/_.-])+")
_TRAILING = re.compile(rf"(?:^|(?<=[\W_]))(?:{_PLAIN}[_.-]+)*{_PLAIN}[_.-]*$")
_EARLY = re.compile(r"^(?:rc|candidate|pre|alpha|beta|dev|develop|test|nightly|snapshot)/?$")
_DIGIT_IN_NAME = re.compile(r"(.*[a-z]\d+)[_-](\d+)((?:[_-]\d+)+)")
_NO_RELEASE = re.compile(
    r"cve[-_]\d|\d[._-]x$|(?<![a-z])(?:before|after|backup|eol|eom|freeze|untagged)(?![a-z])"
)


class Tag(NamedTuple):
    name: str
    sha: str
    time: int
    """When its commit was made."""


class Release(NamedTuple):
    tag: str
    sha: str
    time: int
    """When its commit was made."""
    package: str
    """What the tag says before the version, in lower case; empty for `v1.2` or `release-1.2`."""
    number: str
    """The version as people write it: 8.4.0 for `curl-8_4_0`."""
    version: Version

    @property
    def is_prerelease(self) -> bool:
        return self.version.is_prerelease

    @property
    def width(self) -> int:
        """How many numbers are written: 3 for `v1.0.0-rc1`."""
        numbers = _NUMBERS.match(self.number)
        if not numbers:
            return len(self.version.numbers) or 1  # A date such as 20180716 has three.
        return len(re.split("[._-]", numbers[0]))


def read_tags(repository: "Repository") -> list[Tag]:
    """Every tag that points to a commit."""
    refs = repository.look_up("for-each-ref", "--format=%(refname)", "refs/tags").split("\n")[:-1]
    if not refs:
        return []
    shas = {ref: sha for ref, sha in zip(refs, repository.find_commits(refs), strict=True) if sha}
    listing = ("rev-list", "--no-walk=unsorted", "--timestamp", "--stdin")
    rows = repository.run(*listing, stdin=git.lines(shas.values())).split() if shas else []
    times = dict(zip(map(bytes.decode, rows[1::2]), map(int, rows[::2]), strict=True))
    return [Tag(ref.removeprefix("refs/tags/"), sha, times[sha]) for ref, sha in shas.items()]


def numbered(tags: Sequence[Tag], names: Collection[str]) -> Iterator[Release]:
    """The tags that hold a version. `names` are the project's own, in case one ends in a digit."""
    digit_names = _digit_names((tag.name.lower() for tag in tags), names)
    for tag in tags:
        # Bouncy Castle writes 1.84 as r1rv84.
        name = re.sub(r"(?<=\d)rv(?=\d)", ".", tag.name)
        if len(name) > LONGEST or _NO_RELEASE.search(lowered := name.lower()):
            continue
        if (start := _version_start(lowered, digit_names)) is None:
            continue
        if version := parse_version(name[start:]):
            package = _TRAILING.sub("", _LEADING.sub("", lowered[:start])).rstrip("_.-")
            if _EARLY.search(package):
                version = version._replace(stage=min(version.stage, Stage.CANDIDATE))
            yield Release(*tag, package, _as_written(name[start:]), version)


def _version_start(name: str, digit_names: Collection[tuple[str, str]]) -> int | None:
    if dotted := _DOTTED.search(name):
        return dotted.start()
    if (match := _DIGIT_IN_NAME.match(name)) and match.group(1, 2) in digit_names:
        return match.start(2)
    if numbers := _NUMBERS.search(name):
        return numbers.start()
    number = _NUMBER.search(name)
    return number.start(1) if number else None


def _digit_names(tags: Iterable[str], names: Collection[str]) -> set[tuple[str, str]]:
    """Each name that ends in a digit, with a major version: `LIBXML2_2_6_9`, not `FILE5_48`."""
    matches = [
        match
        for match in map(_DIGIT_IN_NAME.match, tags)
        if match and not _TRAILING.search(match[1].rstrip("0123456789"))
    ]
    sure = {(m[1], m[2]) for m in matches if len(re.findall(r"\d+", m[3])) > 1}
    known = set(names) - {name for name, _ in sure}
    return sure | {(m[1], m[2]) for m in matches if m[1] in known}


def _as_written(text: str) -> str:
    numbers = re.match(r"\d+(?:_\d+)+", text)
    if not numbers:
        return text
    rest = re.sub(r"^_P(?=\d)", "p", text[numbers.end() :]).replace("_", "-")
    return numbers[0].replace("_", ".") + rest
