"""The GitHub Action: linted, and its steps run as a runner would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.programs import required
from tests.repos import ENV, git

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]

pytestmark = pytest.mark.skipif(os.name == "nt", reason="The Action runs on Linux and macOS")


@pytest.fixture
def history(repo):
    """Shas, oldest first: a release, a security fix, and a change to the docs."""
    changes = [
        ("Add a parser", {"parse.c": BEFORE}),
        (FIX, {"parse.c": AFTER}),
        ("Reword the README ##[error]boom", {"README.md": "Hello\n"}),
    ]
    shas = repo.commits(changes)[::-1]
    repo.git("tag", "v1", shas[0])
    repo.git("tag", "v2", shas[2])
    repo.git("update-ref", "refs/remotes/origin/main", shas[1])
    return shas


@pytest.fixture
def action(repo, history, tmp_path):
    """Run the scan step, with this environment standing in for the one that the Action installs."""
    (tmp_path / "commit-miner").symlink_to(sys.prefix)

    def action(event=(), *, ref="branch/main", workspace=repo, **inputs):
        context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        context |= {f"inputs.{name.replace('_', '-')}": str(v) for name, v in inputs.items()}
        event = {"repository.default_branch": "main", **dict(event)}
        context |= {f"github.event.{name}": value for name, value in event.items()}
        summary, outputs = tmp_path / "summary", tmp_path / "outputs"
        summary.write_text("")
        outputs.write_text("")
        env = {
            **{name: context.get(value[4:-3], "") for name, value in STEPS["scan"]["env"].items()},
            **dict(zip(("GITHUB_REF_TYPE", "GITHUB_REF_NAME"), ref.split("/"), strict=True)),
            "GITHUB_SHA": repo.tips["main"],
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_STEP_SUMMARY": summary,
            "GITHUB_OUTPUT": outputs,
            "RUNNER_TEMP": tmp_path,
        }
        command = [*BASH, STEPS["scan"]["run"]]
        done = subprocess.run(
            command, cwd=workspace, env=ENV | env, capture_output=True, encoding="utf-8"
        )
        text = summary.read_text(encoding="utf-8")
        listed = re.findall(r"^- `(\w+)`", text, re.MULTILINE)
        return SimpleNamespace(
            code=done.returncode,
            log=done.stdout,
            summary=text,
            listed=[number for number, sha in enumerate(history) if sha[:10] in listed],
            outputs=dict(line.split("=", 1) for line in outputs.read_text().splitlines()),
        )

    return action


def test_actionlint_accepts_the_action_its_steps_and_the_documented_workflows(tmp_path):
    actionlint = required(shutil.which("actionlint"), "actionlint")
    shellcheck = required(shutil.which("shellcheck"), "shellcheck")
    workflows = tmp_path / ".github" / "workflows"
    workflows.mkdir(parents=True)
    git(tmp_path, "init", "-q")
    shutil.copy(ROOT / "action.yml", tmp_path)
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/reports.md").read_text("utf-8"), re.S)
    assert examples
    for number, example in enumerate(examples):
        (workflows / f"{number}.yml").write_text(re.sub(r"\S+/commit-miner@\S+", "./", example))
    # actionlint looks inside steps only where they are part of a workflow.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": list(STEPS.values())}
    inlined = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    (workflows / "steps.yml").write_text(yaml.safe_dump(inlined))
    for command in ([actionlint], [shellcheck, ROOT / "action/scan.sh"]):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (0, "")


def test_a_pull_request_is_summarized_and_gated(action, history, tmp_path):
    event = {"pull_request.base.sha": history[0], "pull_request.head.sha": history[2]}
    result = action(event, fail_on="security")
    assert (result.code, result.listed) == (3, [1, 2]), result.log
    assert "## Likely security fixes (1)" in result.summary
    assert Path(result.outputs["markdown"]).read_text("utf-8") == result.summary
    assert Path(result.outputs["html"]).read_text("utf-8").startswith("<!doctype html>")
    assert re.fullmatch(r"::stop-commands::(\w{32})\n.*##\[error\].*\n::\1::\n", result.log, re.S)

    (tmp_path / "my verdicts.csv").write_text(f"sha,label\n{history[1]},reject\n")
    result = action(event, fail_on="security", verdicts=tmp_path / "my verdicts.csv")
    assert result.code == 0
    assert "## Flagged, then rejected (1)" in result.summary


def test_other_events_choose_their_own_commits(action, history):
    assert action({"before": history[1]}).listed == [2]
    assert action({"before": "0" * 40}, ref="branch/topic").listed == [2]
    assert action({"before": "f" * 40}).listed == [0, 1, 2]
    assert action({"before": "0" * 40}, ref="tag/v2").listed == [1, 2]


def test_watching_a_url_reports_each_commit_once(action, repo, tmp_path):
    inputs = {"source": repo.path.as_uri(), "new": "true", "data_dir": tmp_path / "kept"}
    assert action(**inputs).listed == [0, 1, 2]
    result = action(**inputs)
    assert (result.code, result.listed) == (0, [])


def test_a_summary_over_githubs_limit_is_cut_at_a_line(action, repo):
    repo.commits([(f"{number} {'é ' * 20_000}", {}) for number in range(20)])
    result = action()
    assert len(result.summary.encode()) < 1 << 20 < Path(result.outputs["markdown"]).stat().st_size
    assert "é\n\n**Cut to fit" in result.summary


def test_bad_input_fails_with_its_cause(action, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", repo.path.as_uri(), "shallow")
    result = action(workspace=tmp_path / "shallow")
    assert result.code == 2
    assert "fetch-depth: 0" in result.log
    result = action(range="$(echo v1)..v2")
    assert (result.code, result.summary) == (1, "")
    assert "$(echo v1)..v2" in result.log


@pytest.mark.skipif(os.environ.get("CI") != "true", reason="It downloads packages; set CI=true")
def test_the_install_step_runs_nothing_from_the_checkout(action, repo, tmp_path):
    (tmp_path / "commit-miner").unlink()
    for module in ("venv", "pip", "click"):
        (repo.path / f"{module}.py").write_text("raise SystemExit('ran code of the checkout')")
    env = {"PYTHON": sys.executable, "RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT}
    subprocess.run([*BASH, STEPS["install"]["run"]], cwd=repo, env=ENV | env, check=True)
    assert action().listed == [0, 1, 2]
