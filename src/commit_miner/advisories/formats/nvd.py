"""One `cve` object of the NVD 2.0 API: https://nvd.nist.gov/developers/vulnerabilities"""

import re
from collections import defaultdict
from collections.abc import Iterator

from commit_miner.advisories.formats.fields import advisory, in_english, text, texts, values
from commit_miner.advisories.model import Advisory, Affected
from commit_miner.advisories.ranges import Range


def read(record: object) -> Advisory:
    prose = in_english(record, "descriptions")
    is_rejected = text(record, "vulnStatus").lower() == "rejected"
    return advisory(
        "NVD",
        [] if is_rejected else prose,
        ids=texts(record, "id"),
        affected=_affected(record),
        withdrawn=": ".join(["rejected", *prose[:1]]) * is_rejected,
        dates=texts(record, "published"),
        cwes=texts(record, "weaknesses.description.value"),
        links=texts(record, "references.url"),
    )


def _affected(record: object) -> Iterator[Affected]:
    ranges, listed = defaultdict[str, list[Range]](list), defaultdict[str, list[str]](list)
    for match in values(record, "configurations.nodes.cpeMatch"):
        fields = [f.replace("\\", "") for f in re.split(r"(?<!\\):", text(match, "criteria"))]
        if len(fields) < 7 or False in values(match, "vulnerable"):
            continue
        product, version, update = fields[4:7]
        span = Range(
            text(match, "versionStartIncluding", "versionStartExcluding"),
            text(match, "versionEndExcluding"),
            text(match, "versionEndIncluding"),
        )
        ranges[product] += [span] if any(span) else []
        if version not in "*-":
            listed[product].append(version if update in "*-" else f"{version}-{update}")
    for product, spans in ranges.items():
        yield Affected(product, ranges=tuple(spans), versions=tuple(listed[product]))
