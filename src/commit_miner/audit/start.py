"""Starting an audit."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from commit_miner.audit.manifests.reading import Read
from commit_miner.audit.records import Record
from commit_miner.audit.run import Audit
from commit_miner.audit.targets import name_of, read_targets
from commit_miner.review.filters import Filters
from commit_miner.scanning.fleet.cluster import check_cluster
from commit_miner.scanning.options import Options
from commit_miner.scanning.saved import DataDir
from commit_miner.scanning.start import checked_engine
from commit_miner.store import Database, Packages, Scans
from commit_miner.tables import read_text

Target = str | os.PathLike[str]


def audit_packages(
    targets: Target | Sequence[Target] = ".",
    *,
    sources: Mapping[str, str] | None = None,
    scheduler: str | None = None,
    filters: Sequence[Filters] = (),
    data_dir: DataDir = None,
    read: Read = read_text,
    **options: Any,
) -> Audit:
    """Read lockfiles, SBOMs, folders that hold them, or package URLs, and save their packages.

    Nothing is asked of any host until the result is run. `sources` gives a package's repository by
    its name, as `URL[@REVISION][#FOLDER]`. `options` are those of `Options` that say how to judge,
    with `new`, `advisories` and `mirrors`. `read` gives the text of a manifest.
    """
    listed = [targets] if isinstance(targets, str | os.PathLike) else targets
    names = [os.fspath(target) for target in listed]
    packages, chosen = read_targets(names, sources or {}, read), Options(**options).resolved()
    database = Database(data_dir)
    engine, scans = checked_engine(database, chosen, filters), Scans(database)
    check_cluster(scheduler, engine)
    with database.transaction():
        key, id_ = scans.create(scans.source_key(name_of(names)), asdict(chosen), engine.categories)
        Packages(database, key).save(enumerate(Record(p.without_credentials()) for p in packages))
    return Audit(database, id_, engine, scheduler, packages)
