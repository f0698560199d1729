"""Telling an advisory's format from its content, and reading files and folders of them."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from commit_miner.advisories.formats import csaf, cve, github, nvd, osv, plain, safe_versions
from commit_miner.advisories.model import Advisory
from commit_miner.errors import MinerError

MAX_CHARACTERS = 20_000_000
SUFFIXES = (".json", ".jsonl", ".yaml", ".yml", ".toml", ".md", ".txt")

_DEEPEST = 50
# A record pasted from a page or a chat may come in a code fence, or under a comment.
_FENCED = re.compile(r"```\w*[ \t]*\n((?:(?!\n```).)*+)\n```", re.DOTALL)
_COMMENT = re.compile(r"\A(?:(?://|#).*\n){1,20}(?=\{)")
_OSV_YAML = re.compile(r"^(?:affected|schema_version|modified|aliases|details):", re.MULTILINE)
_RUBYSEC = re.compile(r"^(?:gem|engine|library): ", re.MULTILINE)
_RUSTSEC = re.compile(r"^\[advisory\]", re.MULTILINE)
_ENVELOPES = ("vulns", "vulnerabilities", "cve", "security_advisory", "data", "securityAdvisory")


def parse_advisories(text: str, *, needs_dates: bool = True) -> list[Advisory]:
    """Every advisory in a text, which may be a record, a list of records or a description.

    A date that names no one day is refused, unless the caller has no need of dates.
    """
    if len(text) > MAX_CHARACTERS:
        raise MinerError(
            f"The advisory is over the limit of {MAX_CHARACTERS:,} characters",
            "Give a folder with one record in each file.",
        )
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\xa0", " ").strip()
    try:
        advisories = _parse(text)
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200]
        raise MinerError(
            f"The advisory is not a well-formed record: {cause}", "Check that it was saved whole."
        ) from None
    for one in advisories:
        if needs_dates and one.unclear_dates:
            name, written = next(iter(one.ids), "The advisory"), one.unclear_dates[0][:40]
            raise MinerError(
                f"{name} has the date {written!r}, which is ambiguous or no date",
                "Write it like 2026-01-31.",
            )
    return advisories


def parse_advisory(text: str) -> Advisory:
    advisories = parse_advisories(text)
    if len(advisories) != 1:
        raise MinerError(
            f"This holds {len(advisories):,} advisories, where one is needed", "Give one record."
        )
    return advisories[0]


def advisory_files(folder: str | os.PathLike[str]) -> Iterator[Path]:
    """The files under a folder that may hold advisories, in order, without hidden ones."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.suffix.lower() in SUFFIXES and path.is_file())


def _parse(text: str) -> list[Advisory]:
    fenced = _FENCED.match(text)
    head, rest = (fenced[1].strip(), text[fenced.end() :]) if fenced else (text, "")
    if _RUSTSEC.search(head) and re.search(r"(?m)^package *=", head):
        import tomllib

        return [safe_versions.read_rustsec(tomllib.loads(head), rest)]
    text = _COMMENT.sub("", text if rest else head)
    if re.match(r'\{|\[\s*[{"\]]', text):
        return list(_records(_load_json(text)))
    if _RUBYSEC.search(text) and re.search(r"(?m)^(?:title|description|patched_versions):", text):
        return [safe_versions.read_rubysec(_load_yaml(text))]
    if _OSV_YAML.search(text) and re.search(r"(?m)^id:", text):
        return list(_records(_load_yaml(text)))
    return [plain.read(text)]


def _records(record: object) -> Iterator[Advisory]:
    keys = record if isinstance(record, Mapping) else {}
    if isinstance(record, list):
        for item in record:
            yield from _records(item)
    elif "containers" in keys or "cveMetadata" in keys:
        yield cve.read(record)
    elif "document" in keys:
        yield from csaf.read(record)
    elif "ghsa_id" in keys or "ghsaId" in keys:
        yield github.read(record)
    elif "id" in keys:
        yield nvd.read(record) if "descriptions" in keys else osv.read(record)
    elif envelope := next((name for name in _ENVELOPES if name in keys), None):
        yield from _records(keys[envelope])
    else:
        raise MinerError(
            "The advisory is not an OSV, CVE JSON 5, NVD 2.0, GitHub or CSAF record",
            "Give one of those, or the description as plain text.",
        )


def _load_json(text: str) -> object:
    """One value, or one on each line. Numbers stay text: version 1.10 is not 1.1."""
    decoder = json.JSONDecoder(parse_float=str, parse_int=str)
    first, end = decoder.raw_decode(text)
    return [first, *(decoder.decode(line) for line in text[end:].split("\n") if line.strip())]


def _load_yaml(text: str) -> object:
    import yaml

    try:
        depth = 0
        # Aliases can make a small file huge, and deep nesting would overflow the parser's stack.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > _DEEPEST:
                raise ValueError("it uses YAML aliases or nests too deeply")
        return yaml.load(text, loader)  # Every value stays text here too.
    except yaml.YAMLError as error:
        raise ValueError(error) from None
