"""The work that an audit hands out, a repository at a time."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from commit_miner.audit.assessment import Assessment, Suspects
from commit_miner.audit.lookup.announced import Announced
from commit_miner.audit.pins import Pins
from commit_miner.audit.records import Record
from commit_miner.audit.upgrades import unmatched
from commit_miner.errors import MinerError
from commit_miner.history.presence import Objects
from commit_miner.history.reverts import Link
from commit_miner.review.records import Shipping
from commit_miner.scanning.choosing import Surroundings
from commit_miner.scanning.fleet.tasks import Fetch, Fetched, Task, open_holding

Records = Mapping[int, Record]
"""By their position in the audit."""


@dataclass(frozen=True)
class PinFetch(Fetch):
    records: Records

    def run(self) -> Fetched:
        """Fetch the repository, and select what came after any of its packages' pins."""
        repository = self.source.open(self.cache)
        pins, shas, pinned = Pins(repository), dict[str, None](), dict[int, Record]()
        for position, record in self.records.items():
            assert record.resolved
            try:
                is_current = record.pin and record.pin.refs == pins.refs
                pin = record.pin if record.pin and is_current else pins.find(record.resolved)
            except MinerError as error:
                how = f"--source {record.package.name}={self.source.name}@REVISION"
                reason = f"{error}: name its commit with `{how}`."
                pinned[position] = replace(record, pin=None, reason=reason)
                continue
            shas |= dict.fromkeys(pins.commits_after(pin))
            pinned[position] = replace(record, pin=pin)
        web_url = self.source.web_url(repository)
        return Fetched(self.source.name, list(shas), web_url=web_url, details=pinned)


@dataclass(frozen=True)
class Assess(Task):
    records: Records
    announced: Mapping[int, Sequence[Announced]]
    suspects: Suspects


class Assessed(NamedTuple):
    name: str
    records: Records
    surroundings: Surroundings = Surroundings()
    error: str | None = None


def assess(task: Assess) -> Iterator[Assessed]:
    gc.collect()  # The last repository's cached files are in a cycle, and workers seldom collect.
    try:
        tips = [sha for r in task.records.values() if r.pin for sha in (r.pin.sha, *r.pin.tips)]
        pins = Pins(open_holding(task, tips))
        links, shipping = dict[Link, None](), dict[str, Shipping]()
        with Objects(pins.repository) as objects:
            for position, record in task.records.items():
                assert record.resolved and record.pin
                announced = task.announced[position]
                found = Assessment(pins, objects, record.resolved, record.pin, announced)
                fixes = found.lacking(task.suspects)
                wanted = [fix for fix in fixes if fix.sha not in task.suspects.rejected]
                record = replace(
                    record,
                    reason=None,
                    fixes=tuple(fixes),
                    advisories=unmatched(announced, record.package.version or "", wanted),
                    upgrade_to=found.upgrade(wanted),
                )
                links |= dict.fromkeys(found.links)
                for sha, one in found.shipping.items():
                    ids = (*shipping.get(sha, one).advisories, *one.advisories)
                    shipping[sha] = one._replace(advisories=tuple(dict.fromkeys(ids)))
                yield Assessed(task.source.name, {position: record})
        # Packages of one repository share most of their history, which is saved once.
        yield Assessed(task.source.name, {}, Surroundings(list(links), shipping))
    except (MinerError, OSError) as error:
        yield Assessed(task.source.name, {}, error=str(error))
