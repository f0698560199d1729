"""`download-models`."""

from pathlib import Path

import click

from commit_miner.cli import console
from commit_miner.cli.progress import progress
from commit_miner.judge.offline import files
from commit_miner.report.text import clean


@click.command("download-models")
@click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="FOLDER",
    help="Copy the files from anywhere under this folder, with no network.",
)
def download_models(source: Path | None) -> None:
    """Get the offline judge's models (470 MB) now, and print where they are kept."""
    files.require_runtime()
    from commit_miner.judge.offline.encoders import Entailer

    with progress("MB") as update:
        files.obtain(lambda held, total: update(held // 10**6, total // 10**6, ""), source)
    Entailer()
    console.show([clean(str(files.folder()))])
