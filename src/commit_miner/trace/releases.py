"""Tags as versions, however they are spelled."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from commit_miner.history import Repository
from commit_miner.trace.words import stems

_VERSION = re.compile(
    r"""(?P<prefix>.*?) (?P<numbers>\d+(?:[._-]\d+)+ | \d+)
    (?: [._+-]? (?P<stage>[a-z]+) [._-]? (?P<serial>\d*) )? (?P<rest>[._+-].*)?""",
    re.VERBOSE,
)
_DOTTED = re.compile(r"\d+\.\d|\d+_\d+_\d")
_FINAL = 5
_STAGES = {
    **dict.fromkeys(("dev", "snapshot", "nightly", "canary", "next"), 0),
    **dict.fromkeys(("a", "alpha"), 1),
    **dict.fromkeys(("b", "beta", "m", "milestone"), 2),
    **dict.fromkeys(("c", "rc", "cr", "pre", "preview"), 3),
    **dict.fromkeys(("", "final", "release", "ga", "stable", "incompatible"), _FINAL),
}
_PLAIN = stems("release releases rel version ver tag")


class Version(NamedTuple):
    numbers: tuple[int, ...]
    """Without trailing zeros, so that 1.2 is 1.2.0."""
    stage: int
    label: str
    serial: int

    @property
    def is_early(self) -> bool:
        return self.stage < _FINAL


class Tag(NamedTuple):
    name: str
    sha: str
    version: Version | None
    family: frozenset[str]
    """The words before the version, which tell a monorepo's packages apart."""

    def names_series_of(self, other: "Tag") -> bool:
        """As `v3` and `3.0.x` do for 3.0.2. If it holds that release, it is a tag that moves."""
        if not self.version or not other.version:
            return False
        own, others = self.version.numbers, other.version.numbers
        return len(own) < len(others) and others[: len(own)] == own


def parse_version(text: str) -> Version | None:
    return _parse(text)[0]


def read_tags(repository: Repository) -> list[Tag]:
    """Tags of commits, lowest version first."""
    names = repository.look_up("for-each-ref", "--format=%(refname)", "refs/tags").splitlines()
    pairs = zip(names, repository.find_commits(names) if names else (), strict=True)
    found = [(name.removeprefix("refs/tags/"), sha) for name, sha in pairs if sha]
    tags = [Tag(name, sha, *_parse(name)) for name, sha in found]
    return sorted(tags, key=lambda tag: (not tag.version, tag.version or (), tag.name))


def tags_of(tags: Sequence[Tag], packages: Iterable[str], wanted: Iterable[Version]) -> list[Tag]:
    """The tags that number these packages' releases."""
    words, versions = stems(" ".join(packages)), set(wanted)
    sizes = Counter(tag.family for tag in tags if tag.version)
    having = {tag.family for tag in tags if tag.version in versions}
    best = max(
        sizes,
        key=lambda family: (family in having, family <= words and len(family), sizes[family]),
        default=None,
    )
    # A project that changed how it spells tags has two families that share no version.
    taken = {tag.version for tag in tags if tag.family == best}
    rivals = {tag.family for tag in tags if tag.version in taken} - {best}
    return [
        tag
        for tag in tags
        if tag.version
        and (tag.family == best or (tag.family <= words and tag.family not in rivals))
    ]


def _parse(text: str) -> tuple[Version | None, frozenset[str]]:
    text = text.strip().lower()[:200]
    # A name may hold digits of its own, as in `log4j-2.17.0`.
    dotted = _DOTTED.search(text)
    start = dotted.start() if dotted else 0
    if not (match := _VERSION.fullmatch(text, start)):
        return None, frozenset()
    numbers = [int(number) for number in re.split("[._-]", match["numbers"])]
    while numbers and not numbers[-1]:
        numbers.pop()
    label, serial = match["stage"] or "", match["serial"]
    # A letter without a number counts onwards, as in OpenSSL's `1.0.2a`.
    stage = _FINAL + 1 if len(label) == 1 and not serial else _STAGES.get(label, _FINAL + 1)
    version = Version(tuple(numbers), stage, label * (stage > _FINAL), int(serial or 0))
    return version, frozenset(stems(text[:start] + match["prefix"]) - _PLAIN)
