"""Read Git history and say what each commit really is."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from commit_miner.audit.results import audited_packages as audited_packages
    from commit_miner.audit.start import audit_packages as audit_packages
    from commit_miner.errors import MinerError as MinerError
    from commit_miner.evaluation import evaluate as evaluate
    from commit_miner.judge.calls.blocking import check as check
    from commit_miner.judge.calls.blocking import classify as classify
    from commit_miner.judge.calls.blocking import score as score
    from commit_miner.judge.errors import JudgeError as JudgeError
    from commit_miner.resuming import resume as resume
    from commit_miner.review.filters import Filters as Filters
    from commit_miner.review.records import Review as Review
    from commit_miner.scanning.dry_run import dry_run as dry_run
    from commit_miner.scanning.loop import Scan as Scan
    from commit_miner.scanning.options import Options as Options
    from commit_miner.scanning.saved import SavedScan as SavedScan
    from commit_miner.scanning.saved import forget_scan as forget_scan
    from commit_miner.scanning.saved import list_scans as list_scans
    from commit_miner.scanning.saved import open_scan as open_scan
    from commit_miner.scanning.start import scan as scan
    from commit_miner.scanning.start import scan_fleet as scan_fleet
    from commit_miner.scanning.verdicts import record_verdict as record_verdict
    from commit_miner.trace.find.run import find_fix as find_fix
    from commit_miner.trace.find.run import find_fixes as find_fixes
    from commit_miner.trace.missing.quilt import write_patches as write_patches
    from commit_miner.trace.missing.run import missing_fixes as missing_fixes
    from commit_miner.trace.origin.osv import draft_record as draft_record
    from commit_miner.trace.origin.run import trace_origin as trace_origin

__version__ = "0.2.0"

# Names load on first use, so that each command pays only for what it needs.
_HOMES = {
    "errors": ("MinerError",),
    "scanning.dry_run": ("dry_run",),
    "scanning.options": ("Options",),
    "review.filters": ("Filters",),
    "review.records": ("Review",),
    "scanning.saved": ("SavedScan", "forget_scan", "list_scans", "open_scan"),
    "scanning.loop": ("Scan",),
    "scanning.start": ("scan", "scan_fleet"),
    "resuming": ("resume",),
    "audit.start": ("audit_packages",),
    "audit.results": ("audited_packages",),
    "evaluation": ("evaluate",),
    "judge.errors": ("JudgeError",),
    "judge.calls.blocking": ("check", "classify", "score"),
    "trace.find.run": ("find_fix", "find_fixes"),
    "trace.missing.quilt": ("write_patches",),
    "trace.missing.run": ("missing_fixes",),
    "trace.origin.run": ("trace_origin",),
    "trace.origin.osv": ("draft_record",),
    "scanning.verdicts": ("record_verdict",),
}
__all__ = [name for names in _HOMES.values() for name in names]


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
