import re
import shlex
from pathlib import Path

import click
import pytest
import yaml

from commit_miner.cli import cli, skill

GUIDE = Path(skill.__file__).with_name("SKILL.md").read_text()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    monkeypatch.setenv("XDG_CONFIG_HOME", "")
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return tmp_path


def copy(home, folder=".claude"):
    return home / folder / "skills/commit-miner/SKILL.md"


def test_it_installs_for_every_agent_and_updates_its_own_copy(run, home):
    run("install-skill", "claude")
    assert not copy(home, "codex").exists()
    copy(home).write_bytes(skill._sealed(b"An earlier guide\n"))
    printed = run("install-skill").stdout
    for folder in ("codex", ".claude", ".config/opencode"):
        assert copy(home, folder).read_text().startswith(GUIDE)
        assert str(copy(home, folder)) in printed


@pytest.mark.parametrize("edit", [lambda text: "Theirs", lambda text: f"Mine\n{text}"])
def test_a_foreign_or_edited_copy_needs_force(run, home, edit):
    run("install-skill", "claude")
    copy(home).write_text(theirs := edit(copy(home).read_text()))
    assert "--force" in run("install-skill", code=1).stderr
    assert copy(home).read_text() == theirs
    run("install-skill", "--force")
    assert copy(home).read_text().startswith(GUIDE)


def test_the_guide_names_only_real_commands_and_flags():
    front = yaml.safe_load(GUIDE.split("---")[1])
    assert front["name"] == "commit-miner" and len(front["description"]) <= 1024
    examples = re.findall(r"(?m)(?:^|`)commit-miner ([^`#<\n]+)", GUIDE)
    assert len(examples) > 10
    for name, *words in map(shlex.split, examples):
        command = cli.get_command(click.Context(cli), name)
        flags = {flag for param in command.params for flag in param.opts}
        assert {word for word in words if word.startswith("-")} <= flags, name
