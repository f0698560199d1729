"""pip's requirements files."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement

from commit_miner.audit.manifests.fields import from_git
from commit_miner.audit.packages import Package
from commit_miner.errors import MinerError

_OPTION = re.compile(r"(-[a-z]|--[a-z-]+)[\s=]*(.*)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_LONGEST_LINE = 2000
_UNPINNED = "It is not pinned to one version: lock it, or write NAME==VERSION."


def read_requirements(path: Path, text: str, read: Callable[[Path], str]) -> list[Package]:
    """With those of the files that it includes. An index that any of them names holds for all."""
    packages, index, extra = list[Package](), None, list[str]()
    waiting, seen = [(path, text)], {path.resolve()}
    for file, content in waiting:
        for number, line in _lines(content):
            option = _OPTION.fullmatch(line)
            flag, value = (option[1], option[2].strip("\"'")) if option else ("", line)
            if flag in ("-r", "--requirement"):
                if "://" in value:
                    raise MinerError(
                        f"{file}, line {number} includes a URL", "Save that file first."
                    )
                if (included := file.parent / value).resolve() not in seen:
                    seen.add(included.resolve())
                    waiting.append((included, read(included)))
            elif flag in ("-i", "--index-url"):
                index = value
            elif flag == "--extra-index-url":
                extra.append(value)
            elif flag in ("", "-e", "--editable"):
                packages += _package(value, f"line {number} of {file.name}")
    return [
        p if p.is_private else replace(p, index=index, extra_indexes=tuple(extra)) for p in packages
    ]


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Whole lines, without comments and hashes, each with the number that it starts at."""
    parts = list[str]()
    for number, line in enumerate([*text.splitlines(), ""], 1):
        line = _COMMENT.sub("", line).strip()
        parts.append(line.removesuffix("\\"))
        if not line.endswith("\\"):
            if whole := re.split(r"\s--(?:hash|config-settings)\b", " ".join(parts))[0].strip():
                yield number + 1 - len(parts), whole
            parts = []


def _package(line: str, where: str) -> list[Package]:
    if line.startswith((".", "/", "file:")):
        return []  # The project's own code.
    if re.match(r"[\w+]+://", line):
        egg = re.search(r"[#&]egg=([\w.-]+)|/([\w.-]+?)(?:\.git)?(?:[@#]|$)(?!.*egg=)(?!.*/)", line)
        line = f"{egg[1] or egg[2] if egg else 'unnamed'} @ {line}"
    try:
        if len(line) > _LONGEST_LINE:
            raise InvalidRequirement
        wanted = Requirement(line)
    except InvalidRequirement:
        raise ValueError(f"{where} is not a requirement") from None
    if wanted.url:
        url = wanted.url if wanted.url.startswith("git+") else ""
        return [] if wanted.url.startswith("file:") else [from_git("pypi", wanted.name, "", url)]
    pins = [s.version for s in wanted.specifier if s.operator[:2] == "==" and "*" not in s.version]
    return [
        Package("pypi", wanted.name, pins[0] if pins else None, problem=None if pins else _UNPINNED)
    ]
