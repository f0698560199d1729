"""`commit-miner install-skill`."""

import hashlib
import os
import re
from pathlib import Path

import click

from commit_miner.cli import console
from commit_miner.errors import MinerError
from commit_miner.report.text import clean

_SEAL = re.compile(rb"(?s)(.*)\n<!-- commit-miner install-skill ([0-9a-f]+) -->\n")


@click.command("install-skill")
@click.argument(
    "agent",
    type=click.Choice(["all", "codex", "claude", "opencode"], case_sensitive=False),
    default="all",
)
@click.option("--force", is_flag=True, help="Replace a file that was edited or is not ours.")
def install_skill(agent: str, force: bool) -> None:
    """Install the usage guide for coding agents, or update an earlier copy of it."""
    guide = Path(__file__).with_name("SKILL.md").read_bytes()
    kept = []
    for name, home in _homes().items():
        path = home / "skills" / "commit-miner" / "SKILL.md"
        if agent not in ("all", name):
            continue
        if path.exists() and not force and not _is_untouched(path):
            kept.append(str(path))
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with click.open_file(path, "wb", atomic=True) as file:
            file.write(_sealed(guide))
        console.show([f"{name}\t{clean(str(path))}"])
    if kept:
        raise MinerError(
            f"Kept a different skill at {', '.join(kept)}", "Add --force to replace it."
        )


def _homes() -> dict[str, Path]:
    def folder(variable: str, default: str) -> Path:
        named = Path(os.environ.get(variable, ""))
        return named if named.is_absolute() else Path.home() / default

    return {
        "codex": folder("CODEX_HOME", ".codex"),
        "claude": folder("CLAUDE_CONFIG_DIR", ".claude"),
        "opencode": folder("XDG_CONFIG_HOME", ".config") / "opencode",
    }


def _sealed(guide: bytes) -> bytes:
    """The guide with its own hash, which tells our copy of any version from an edited one."""
    digest = hashlib.sha256(guide).hexdigest()[:16]
    return guide + f"\n<!-- commit-miner install-skill {digest} -->\n".encode()


def _is_untouched(path: Path) -> bool:
    found = path.is_file() and _SEAL.fullmatch(path.read_bytes())
    return bool(found and _sealed(found[1]) == found[0])
