"""What a report calls a repository."""

from collections import Counter
from pathlib import PurePath

from commit_miner.scanning.saved import SavedScan


def short_names(scan: SavedScan) -> dict[str, str]:
    """For the scan's source and each member of a fleet, the shortest name that no other has."""
    choices = {source: _names(scan, source) for source in scan.members}
    uses = Counter(name for names in choices.values() for name in set(names))
    unique = {
        source: next((name for name in names if uses[name] == 1), source)
        for source, names in choices.items()
    }
    return {scan.info.source: _names(scan, scan.info.source)[0]} | unique


def _names(scan: SavedScan, source: str) -> list[str]:
    """Its path on its forge, such as `curl/curl`, and then ever more of its own path."""
    page = (scan.web_url(source) or "").removeprefix("https://")
    parts = PurePath(source).parts
    endings = ["/".join(parts[-length:]) for length in range(1, len(parts))]
    return [*filter(None, (page.partition("/")[2], page)), *endings, source]
