"""Looking up many packages at once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from commit_miner.audit.lookup.announced import Announced, ask_osv, osv_api, read_announced
from commit_miner.audit.lookup.indexes import Indexes
from commit_miner.audit.lookup.upstreams import Upstreams, evident_upstream
from commit_miner.audit.lookup.web import LookupFailed, Web, host_of
from commit_miner.audit.packages import Package

_AT_ONCE = 12


@dataclass
class LookedUp:
    package: Package
    announced: Sequence[Announced] | None = None
    """None unless advisories were consulted."""
    source_error: str | None = None
    advisory_error: str | None = None


class Lookup:
    """`advisories` is a folder of records, which stands in for OSV's API."""

    def __init__(
        self,
        packages: Sequence[Package],
        advisories: str | None,
        mirrors: Collection[str],
        project: Path,
    ) -> None:
        self.results = [LookedUp(replace(p, upstream=evident_upstream(p))) for p in packages]
        self.done = 0
        self._folder, self._web = advisories, Web()
        self._indexes = Indexes(mirrors, project)
        self._upstreams = Upstreams(self._web, self._indexes)

    @property
    def hosts(self) -> list[str]:
        """Every host that `run` may ask."""
        packages = [result.package for result in self.results]
        hosts = [host for p in filter(_needs_source, packages) for host in self._upstreams.hosts(p)]
        hosts += [host_of(osv_api())] * any(map(self._may_ask_osv, packages))
        return list(dict.fromkeys(hosts))

    def run(self) -> Iterator[None]:
        """Fill in `results`. It yields now and then, as a sign of life."""
        with closing(self._web):
            yield from self._each(self._look_up)
        if self._folder:
            found = read_announced(self._folder, [result.package for result in self.results])
            for result, announced in zip(self.results, found, strict=True):
                result.announced = announced

    def _each(self, work: Callable[[LookedUp], None]) -> Iterator[None]:
        pool = ThreadPoolExecutor(_AT_ONCE)
        try:
            waiting = {pool.submit(work, result) for result in self.results}
            while waiting:
                finished, waiting = wait(waiting, 0.5)
                self.done += len([future.result() for future in finished])
                yield
        finally:
            pool.shutdown(cancel_futures=True)

    def _look_up(self, result: LookedUp) -> None:
        if _needs_source(result.package):
            try:
                result.package = self._upstreams.find(result.package)
            except LookupFailed as error:
                result.source_error = str(error)
                # An index that failed may be the private one that holds it.
                if self._indexes.of(result.package)[1:]:
                    return
        if self._may_ask_osv(result.package):
            try:
                result.announced = ask_osv(self._web, result.package)
            except LookupFailed as error:
                result.advisory_error = str(error)

    def _may_ask_osv(self, package: Package) -> bool:
        return bool(not self._folder and package.version and self._indexes.is_public(package))


def _needs_source(package: Package) -> bool:
    return bool(package.version and not package.upstream and not package.problem)
