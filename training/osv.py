"""Derive a table of fix commits from a folder of OSV advisories, in JSON or YAML."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

import click

from commit_miner.advisories.model import Advisory
from commit_miner.advisories.reading import parse_advisory
from commit_miner.errors import MinerError

_GITHUB = re.compile(r"https?://github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?(?:/|$)")
_LINKED = re.compile(_GITHUB.pattern + r"(?:pull/\d+/)?commits?/([0-9a-f]{7,40})\b")


def fixes_in(advisory: Advisory) -> set[tuple[str, str]]:
    """The GitHub commits that it links, or gives as the end of an affected range."""
    linked = {(found[1].lower(), found[2]) for found in map(_LINKED.match, advisory.links) if found}
    repos = {found[1].lower() for found in map(_GITHUB.match, advisory.packages) if found}
    # A range's end is often just the release, so a link is better. With two repositories the
    # record no longer says which holds the commit.
    if linked or len(repos) != 1:
        return linked
    return {(repo, sha) for repo in repos for sha in advisory.commits}


def _rows(folder: Path) -> Iterator[tuple[str, str, str, str]]:
    for path in sorted(folder.rglob("*")):
        if path.suffix in (".json", ".yaml", ".yml") and path.is_file():
            try:
                advisory = parse_advisory(path.read_text(encoding="utf-8", errors="replace"))
            except MinerError as error:
                click.echo(f"Skipped {path}: {error}", err=True)
                continue
            name = advisory.ids[0] if advisory.ids else path.stem
            yield from ((*fix, name, ";".join(advisory.cwes)) for fix in fixes_in(advisory))


@click.command(help=__doc__)
@click.argument("advisories", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("labels", type=click.Path(file_okay=False, path_type=Path))
def main(advisories: Path, labels: Path) -> None:
    fixes = labels / "security-fixes.csv"
    if fixes.exists():
        raise click.ClickException(f"{fixes} exists. Name another folder, or remove it.")
    rows = sorted(set(_rows(advisories)))
    if not rows:
        raise click.ClickException(f"No advisory under {advisories} names a GitHub commit.")
    labels.mkdir(parents=True, exist_ok=True)
    with fixes.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("repo", "sha", "advisory", "cwe"), *rows])
    click.echo(f"Wrote {len(rows):,} fixes to {fixes}")


if __name__ == "__main__":
    main()
