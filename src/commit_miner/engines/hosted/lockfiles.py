"""A lockfile's diff, told as the packages whose versions changed."""

import io
import re
from collections import defaultdict
from collections.abc import Iterator

from commit_miner.redact import mask

_LONGEST_LINE = 400
_SAMPLE_LINES = 40

_NAME = r"(@?[\w.][\w./-]*)"
_VERSION = r"(v?\d[\w.+-]*)"
# Formats that give a package and its version on one line.
_PAIR = re.compile(
    rf"""{_NAME}\ (v\d[\w.+-]*)(?:/go\.mod)?\ h1:                        # go.sum
    | \s*(?:"[^"]+":\ \[)?['"]?(?:/|npm:|jsr:)?{_NAME}@{_VERSION}(?:['"]?:\ \{{|['"]?:$|\(|",)
    | \s*/{_NAME}/{_VERSION}\S*:$                                        # older pnpm
    | \s*(?:-\ )?"?{_NAME}\ \({_VERSION}\)                               # Bundler, CocoaPods
    | ([\w.-]+:[\w.-]+):{_VERSION}=                                      # Gradle
    | \s*"{_NAME}":\ \{{:hex,\ :\w+,\ "{_VERSION}"                       # Mix
    | \[?\s*\{{<<"(\w+)">>,\{{pkg,<<"\w+">>,<<"{_VERSION}"               # Rebar
    | \s*"([\w.-]+)/{_VERSION}[\#@"]                                     # Conan""",
    re.VERBOSE,
)
# The others name a package on one line, and its version on a later one.
_PACKAGE = re.compile(
    rf"""\s*"?(?:name|identity|repo)"?\ ?[=:]\ "?{_NAME}
    | \s*"(?:.*node_modules/)?(?!(?:state|locked|hashes)"){_NAME}"\ ?:\ \{{
    | "?{_NAME}@.*:$
    | \s*['"]?{_NAME}['"]?:$""",
    re.VERBOSE,
)
_RELEASE = re.compile(r'\s*"?(?:version|resolved|rev)"?\ ?[=:]? "?(?:==)?(v?\d[\w.+-]*|\w{40})')
_HOST = re.compile(r"://(?:[^/@\s]*@)?([\w.-]+)")
_HASH = re.compile(r"[A-Za-z0-9+/]{40,}=*")


def condense(patch: bytes) -> str:
    """Where no version changed, a sample of the changed lines stands in."""
    before, after = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    hosts = {sign: set[str]() for sign in "+- "}
    sample = list[str]()
    current = {"-": "", "+": ""}
    for sign, line in _lines(patch):
        if sign not in hosts:
            current = dict.fromkeys(current, "")
            continue
        hosts[sign].update(_HOST.findall(line))
        if sign != " " and len(sample) <= _SAMPLE_LINES:
            sample.append(sign + _HASH.sub("[hash]", line).strip())
        package, version = _read(line)
        for side, versions in (("-", before), ("+", after)):
            if sign in (side, " "):
                current[side] = package or current[side]
                if version:
                    versions[current[side] or "(a package)"].add(version)
    told = [
        _told(name, before[name] - after[name], after[name] - before[name])
        for name in sorted(before.keys() | after.keys())
        if before[name] != after[name]
    ] or [*sample[:_SAMPLE_LINES], *["and more"] * (len(sample) > _SAMPLE_LINES)]
    told += [f"downloads from {host}" for host in sorted(hosts["+"] - hosts["-"] - hosts[" "])]
    return mask("\n".join(told))


def _lines(patch: bytes) -> Iterator[tuple[str, str]]:
    for raw in io.BytesIO(patch):
        line = raw[: 4 * _LONGEST_LINE].decode(errors="replace").rstrip("\r\n")
        # Masked first, since half a credential might not be recognised.
        yield line[:1], (mask(line) if len(line) > _LONGEST_LINE else line)[1:_LONGEST_LINE]


def _read(line: str) -> tuple[str, str]:
    """The package and the version on this line. Either may be empty."""
    if found := _PAIR.match(line):
        package, version = filter(None, found.groups())
        return package, version
    if found := _RELEASE.match(line):
        return "", found[1]
    found = _PACKAGE.match(line)
    return found[found.lastindex or 0] if found else "", ""


def _told(name: str, gone: set[str], new: set[str]) -> str:
    old_versions, new_versions = ", ".join(sorted(gone)), ", ".join(sorted(new))
    if gone and new:
        return f"{name} {old_versions} -> {new_versions}"
    return f"{name} {new_versions} added" if new else f"{name} {old_versions} removed"
