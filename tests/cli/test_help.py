"""The help and the manual say what the commands really take."""

import re
from pathlib import Path

import pytest

from commit_miner.cli import COMMANDS
from commit_miner.review.taxonomy import CATEGORIES

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "src/commit_miner/cli/SKILL.md", *ROOT.glob("docs/*.md")]
EXAMPLE = re.compile(r"(?:^|[`$] ?)commit-miner ([a-z-]+)([^`|#\n]*)", re.MULTILINE)


@pytest.fixture(scope="module")
def examples():
    return [found for page in PAGES for found in EXAMPLE.findall(page.read_text("utf-8"))]


def test_the_manual_names_only_real_commands(run, examples):
    listed = re.findall(r"(?m)^  ([a-z][a-z-]+)  ", run("--help").stdout)
    assert {command for command, _ in examples} <= set(listed) == set(COMMANDS)


@pytest.mark.parametrize("command", COMMANDS)
def test_the_manual_shows_each_command_with_real_flags(run, examples, command):
    shown = [rest for name, rest in examples if name == command]
    flags = re.compile(r"(?<!\S)--?[a-z][\w-]*")
    assert shown
    assert set(flags.findall(" ".join(shown))) <= set(flags.findall(run(command, "-h").stdout))


def test_categories_lists_every_kind_and_marks_those_that_need_jev(run):
    lines = {line.split()[0]: line for line in run("categories").stdout.splitlines() if line}
    assert {id_ for id_, one in CATEGORIES.items() if one.group != "general"} <= lines.keys()
    assert "Jev only" not in lines["cwe_79"]
    assert "Jev only" in lines["other_bug"]
