"""Starting a scan of one repository or many."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from commit_miner.advisories.folder import check_folder
from commit_miner.engines.factory import create_engine
from commit_miner.engines.interface import Engine
from commit_miner.errors import MinerError
from commit_miner.history import Source
from commit_miner.review.filters import Filters
from commit_miner.scanning.choosing import choose
from commit_miner.scanning.fleet.cluster import check_cluster
from commit_miner.scanning.fleet.listing import Listed, parse_sources, read_sources
from commit_miner.scanning.fleet.run import Fleet
from commit_miner.scanning.loop import Scan, reuse_key
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import DataDir
from commit_miner.scanning.watching import past_of
from commit_miner.store import Answers, Database, Entries, Members, Scans, Watches


def scan(
    source: str | os.PathLike[str] = ".",
    *,
    filters: Sequence[Filters] = (),
    data_dir: DataDir = None,
    **options: Any,
) -> Scan:
    """Select commits and save them as pending. Iterate over the result to have them reviewed.

    `options` are the fields of `Options`, such as `limit=100` or `range="v1.0..v1.1"`. `filters`
    that will be used on the result are checked against the engine before any work.
    """
    origin, chosen = Source.parse(source), Options.for_scan(**options)
    database = Database(data_dir)
    return start(database, origin, chosen, checked_engine(database, chosen, filters))


def start(database: Database, source: Source, options: Options, engine: Engine) -> Scan:
    past = past_of(database, source.name, options)
    repository, shas, first = choose(source, database.clones, options, past)
    scans = Scans(database)
    with database.transaction():
        source_key = scans.source_key(source.name, source.web_url(repository))
        key, id_ = scans.create(source_key, asdict(options), engine.categories)
        Entries(database, key).add_pending(source_key, shas, reuse_key(options, engine))
        Watches(database, options.watcher).begin(source.name, first)
    started = Scan(database, id_, engine)
    started.new_watches += [source.name] if past and not past.is_watched else []
    return started


def scan_fleet(
    sources: Sequence[str] | str | os.PathLike[str],
    *,
    scheduler: str | None = None,
    filters: Sequence[Filters] = (),
    data_dir: DataDir = None,
    **options: Any,
) -> Fleet:
    """Like `scan`, for a list of paths and URLs or a file of them."""
    if isinstance(sources, str | os.PathLike):
        name, entries = str(Path(sources).absolute()), read_sources(sources)
    else:
        name, entries = f"a fleet of {len(sources)}", parse_sources(map(os.fspath, sources))
    chosen = Options(**options).resolved()
    if chosen.commits is not None:
        raise MinerError("A fleet takes no named commits", "Use `scan` for those.")
    database = Database(data_dir)
    return start_fleet(
        database, name, entries, chosen, checked_engine(database, chosen, filters), scheduler
    )


def start_fleet(
    database: Database,
    name: str,
    entries: Sequence[Listed],
    options: Options,
    engine: Engine,
    scheduler: str | None,
) -> Fleet:
    check_cluster(scheduler, engine)
    members, scans = defaultdict[str, list[Listed]](list), Scans(database)
    for entry in entries:
        members[entry.name].append(entry)
    with database.transaction():
        key, id_ = scans.create(scans.source_key(name), asdict(options), engine.categories)
        for member, lines in members.items():
            ranges = list(dict.fromkeys(line.revisions or "" for line in lines))
            Members(database, key).add(scans.source_key(member), ranges)
    typed = {member: lines[-1].text for member, lines in members.items()}
    return Fleet(database, id_, engine, scheduler, typed)


def checked_engine(database: Database, options: Options, filters: Sequence[Filters]) -> Engine:
    """The engine, once all that could refuse the scan has been checked."""
    if options.advisories:
        check_folder(options.advisories)
    engine = create_engine(options, Answers(database))
    for one in filters:
        one.check(engine.categories)
    return engine
