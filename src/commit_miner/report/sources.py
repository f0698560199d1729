"""What a report calls a repository."""

from pathlib import PurePath

from commit_miner.scanning.saved import SavedScan


def short_name(scan: SavedScan, source: str) -> str:
    """Its path on its forge, such as `curl/curl`; failing that, its folder's name."""
    project = (scan.web_url(source) or "").removeprefix("https://").partition("/")[2]
    return project or PurePath(source).name or source
