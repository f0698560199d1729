"""Reading an advisory: an OSV record, a CVE JSON 5 record, or plain text."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from commit_miner.errors import MinerError

MAX_CHARACTERS = 2_000_000
_TEXT_READ = 20_000

IDS = re.compile(
    r"\b(?:(?:CVE|CAN|PYSEC|RUSTSEC|GO|OSV)[-_ ]\d{4}[-_ ]\d+|GHSA(?:-[a-z0-9]{4}){3})\b", re.I
)
URLS = re.compile(r"https?://[^\s<>\"')\]]+")
_CWES = re.compile(r"\bCWE[-_ ]?(\d+)", re.I)
_COMMITS = re.compile(r"(?:commits?[/ :`]+|/\+/|[?;&](?:id|h)=|\d{14}-)([0-9a-f]{7,64})\b", re.I)
_NUMBER = r"(?:versions?\s+|releases?\s+)?[`'\"]?v?(\d+(?:\.\d+)+(?:[.-]?[a-z]+\.?\d+|[a-z]\b)?)"
_NAMED = r"(?:[\w./-]+\s+){0,2}?"
_FIXED = re.compile(
    r"(?:\b(?:before|prior to|earlier than|older than|below|(?:upgrad|updat)\w+ to|as of"
    rf"|(?:fixed|patched|resolved|addressed)(?: in|:| with| versions?:?))\s+{_NAMED}|<\s*){_NUMBER}"
    rf"|{_NUMBER}`?\s+(?:contains?|has|includes?) (?:a|the) (?:patch|fix)",
    re.I,
)
_LAST_AFFECTED = re.compile(
    rf"(?:\b(?:through|up to(?: and including)?)\s+|<=\s*){_NUMBER}"
    rf"|{_NUMBER}`?\s+(?:and|or) (?:earlier|before|prior|below|older)",
    re.I,
)
_GO_NOTE = ".\n\nNOTE: The source advisory for this report"  # Boilerplate about versions.
# A record pasted from a page or a chat may come in a code fence, or under a comment.
_WRAPPING = re.compile(r"\A```\w*\n|\n```\Z|\A(?:(?://|#).*\n){1,20}(?=\{)")
_YAML = re.compile(r"^(?:affected|schema_version|modified|aliases|details):", re.M)


@dataclass(frozen=True)
class Advisory:
    text: str
    ids: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """Names of the affected packages, products and repositories."""
    fixed: tuple[str, ...] = ()
    last_affected: tuple[str, ...] = ()
    introduced: tuple[str, ...] = ()
    published: float | None = None
    cwes: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    """Functions and files that the record lists."""
    links: tuple[str, ...] = ()
    commits: tuple[str, ...] = ()
    """Ids, perhaps abbreviated, that it gives or links."""

    @property
    def year(self) -> int | None:
        """When its first id was given out, which is about when the flaw was reported."""
        years = re.findall(r"-((?:19|20)\d\d)-\d", " ".join(self.ids))
        return min(map(int, years), default=None)


def parse_advisory(text: str) -> Advisory:
    if len(text) > MAX_CHARACTERS:
        raise MinerError(
            f"The advisory is over the limit of {MAX_CHARACTERS:,} characters",
            "Give one record, not a whole database.",
        )
    text = _WRAPPING.sub("", "\n".join(text.lstrip("\ufeff").strip().splitlines()))
    try:
        if re.match(r'\{|\[\s*[{"\]]', text):
            return _record(json.loads(text))
        if _YAML.search(text) and re.search(r"(?m)^id:", text):
            return _record(_load_yaml(text))
    except (ValueError, RecursionError) as error:
        cause = " ".join(str(error).split())[:200]
        raise MinerError(
            f"The advisory is not a well-formed record: {cause}", "Check that it was saved whole."
        ) from None
    return _finish([text])


def _load_yaml(text: str) -> object:
    import yaml

    try:
        depth = 0
        # Aliases can make a small file huge, and deep nesting would overflow the parser's stack.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.AliasEvent) or depth > 50:
                raise ValueError("it uses YAML aliases or nests too deeply")
        return yaml.load(text, loader)  # Every value stays text: version 1.10 is not 1.1.
    except yaml.YAMLError as error:
        raise ValueError(error) from None


def _record(record: object) -> Advisory:
    if isinstance(record, list) and len(record) == 1:
        record = record[0]
    if isinstance(record, Mapping) and "containers" in record:
        return _cve(record)
    if isinstance(record, Mapping) and "id" in record:
        return _osv(record)
    raise MinerError(
        "The advisory is not one OSV or CVE JSON 5 record",
        "Give a single record, or the description as plain text.",
    )


def _osv(record: Mapping[str, Any]) -> Advisory:
    ranges = list(_values(record, "affected.ranges"))
    ranges += _values(record, "affected.ecosystem_specific.custom_ranges")
    git = [span for span in ranges if _texts(span, "type") == ["GIT"]]
    numbered = [span for span in ranges if span not in git]
    listed = "affected.ecosystem_specific"
    return _finish(
        [text.partition(_GO_NOTE)[0] for text in _texts(record, "summary", "details")],
        ids=_texts(record, "id", "aliases"),
        packages=_texts(record, "affected.package.name") + _texts(git, "repo"),
        fixed=_texts(numbered, "events.fixed"),
        last_affected=_texts(numbered, "events.last_affected"),
        introduced=_texts(numbered, "events.introduced"),
        dates=_texts(record, "published"),
        cwes=_texts(record, "database_specific.cwe_ids", "affected.database_specific.cwes.cweId"),
        symbols=_texts(record, f"{listed}.imports.symbols", f"{listed}.affects.functions"),
        links=_texts(record, "references.url"),
        commits=_texts(git, "events.fixed"),
    )


def _cve(record: Mapping[str, Any]) -> Advisory:
    parts = [*_values(record, "containers.cna"), *_values(record, "containers.adp")]
    spans = list(_values(parts, "affected.versions"))
    affected = [span for span in spans if _texts(span, "status") == ["affected"]]
    bounds = _texts(affected, "lessThan")
    written = " ".join(_texts(affected, "version"))[:_TEXT_READ]
    return _finish(
        _texts(parts[:1], "title", "descriptions.value"),
        ids=_texts(record, "cveMetadata.cveId"),
        packages=_texts(parts, "affected.packageName", "affected.product", "affected.repo"),
        fixed=[bound for bound in bounds if len(bound) < 40] + _found(_FIXED, written),
        last_affected=_texts(affected, "lessThanOrEqual") + _found(_LAST_AFFECTED, written),
        dates=_texts(parts, "datePublic") + _texts(record, "cveMetadata.datePublished"),
        cwes=_texts(parts, "problemTypes.descriptions.cweId"),
        symbols=_texts(parts, "affected.programRoutines.name", "affected.programFiles"),
        links=_texts(parts, "references.url"),
        commits=[bound for bound in bounds if len(bound) >= 40],
    )


def _finish(prose: list[str], **given: list[str]) -> Advisory:
    """Prose supplies whatever the record's own fields leave out."""

    def field(name: str, *more: str) -> tuple[str, ...]:
        values = (value.strip() for value in (*given.get(name, ()), *more))
        return tuple(dict.fromkeys(v for v in values if v.lower() not in ("", "n/a", "*")))[:500]

    text = "\n".join(dict.fromkeys(prose))[:_TEXT_READ]
    links = field("links", *URLS.findall(text))
    if not re.search(r"[^\W\d]{3}", text):
        raise MinerError("The advisory describes nothing", "It needs a summary or details.")
    last_affected = field("last_affected") or tuple(_found(_LAST_AFFECTED, text))
    return Advisory(
        text=URLS.sub(" ", text),
        ids=tuple(map(normal_id, field("ids") or dict.fromkeys(IDS.findall(text)))),
        packages=field("packages"),
        fixed=field("fixed") or tuple(v for v in _found(_FIXED, text) if v not in last_affected),
        last_affected=last_affected,
        introduced=field("introduced"),
        published=next(filter(None, map(_time, field("dates"))), None),
        cwes=tuple(f"CWE-{n}" for n in _found(_CWES, " ".join(field("cwes", text)))),
        symbols=field("symbols"),
        links=links,
        commits=field("commits", *_found(_COMMITS, " ".join((text, *links, *field("fixed"))))),
    )


def normal_id(text: str) -> str:
    return re.sub("[_ ]", "-", text.upper()).replace("CAN-", "CVE-")


def _values(node: object, path: str) -> Iterator[object]:
    """Everything at a dotted path, passing through lists."""
    key, _, rest = path.partition(".")
    if isinstance(node, list):
        for item in node:
            yield from _values(item, path)
    elif not path:
        yield node
    elif isinstance(node, Mapping):
        yield from _values(node.get(key, []), rest)


def _texts(node: object, *paths: str) -> list[str]:
    return [value for path in paths for value in _values(node, path) if isinstance(value, str)]


def _found(pattern: re.Pattern[str], text: str) -> list[str]:
    return list(dict.fromkeys(match[match.lastindex or 0] for match in pattern.finditer(text)))


def _time(text: str) -> float | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    # Go's database writes year 1 for a date that it has yet to set.
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() if moment.year > 1970 else None
