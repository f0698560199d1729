"""Read Git history and say what each commit really is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from commit_miner.errors import MinerError as MinerError
    from commit_miner.fleet.run import scan_fleet as scan_fleet
    from commit_miner.options import Options as Options
    from commit_miner.review.filters import Filters as Filters
    from commit_miner.review.records import Review as Review
    from commit_miner.saved import SavedScan as SavedScan
    from commit_miner.saved import list_scans as list_scans
    from commit_miner.saved import open_scan as open_scan
    from commit_miner.scanning import Scan as Scan
    from commit_miner.scanning import resume as resume
    from commit_miner.scanning import scan as scan
    from commit_miner.verdicts import record_verdict as record_verdict

__version__ = "0.1.0"

# Names load on first use, so that each command pays only for what it needs.
_HOMES = {
    "errors": ("MinerError",),
    "fleet.run": ("scan_fleet",),
    "options": ("Options",),
    "review.filters": ("Filters",),
    "review.records": ("Review",),
    "saved": ("SavedScan", "list_scans", "open_scan"),
    "scanning": ("Scan", "resume", "scan"),
    "verdicts": ("record_verdict",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
