"""The GitHub Action: linted, and its steps run as a runner would run them."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from tests.audit.conftest import FORGE, forge, web  # noqa: F401
from tests.audit.test_audit import record, shop  # noqa: F401
from tests.cli.test_scan import AFTER, BEFORE, FIX
from tests.report.programs import required
from tests.repos import ENV, git

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
BASH = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c"]

PASSED_ON = ("JEV_", "OPENAI_", "PIP_", "GIT_CONFIG_")
"""What fixtures set, as a workflow's `env` would."""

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

    def action(event=(), *, ref="branch/main", workspace=repo, sha=None, env=(), **inputs):
        context = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
        context |= {f"inputs.{name.replace('_', '-')}": str(v) for name, v in inputs.items()}
        event = {"repository.default_branch": "main", **dict(event)}
        context |= {f"github.event.{name}": value for name, value in event.items()}
        summary, outputs = tmp_path / "summary", tmp_path / "outputs"
        summary.write_text("")
        outputs.write_text("")
        (tmp_path / "event.json").write_text(json.dumps(event))
        env = {
            **{name: value for name, value in os.environ.items() if name.startswith(PASSED_ON)},
            **dict(env),
            **{name: context.get(value[4:-3], "") for name, value in STEPS["scan"]["env"].items()},
            **dict(zip(("GITHUB_REF_TYPE", "GITHUB_REF_NAME"), ref.split("/", 1), strict=True)),
            "GITHUB_SHA": sha or repo.tips["main"],
            "GITHUB_EVENT_PATH": tmp_path / "event.json",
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
            shas=set(listed),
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


@pytest.fixture
def checkout(repo, history, tmp_path):
    """Every branch and tag, and nothing else, as actions/checkout gets with `fetch-depth: 0`."""

    def checkout():
        git(tmp_path, "clone", "-q", repo.path.as_uri(), "checkout")
        return tmp_path / "checkout"

    return checkout


def test_a_push_is_scanned_from_where_its_branch_was(action, history):
    assert action({"before": history[1]}).listed == [2]
    assert action({"before": "0" * 40}, ref="branch/topic").listed == [2]
    assert action({"before": "0" * 40}).listed == [0, 1, 2]


def test_a_rebased_branch_is_not_blamed_for_its_new_base(action, repo, history):
    before = repo.commit("Draft", branch="old", parents=[history[0]])
    assert action({"before": before}, ref="branch/topic").listed == [2]


def test_a_merge_queue_scans_only_what_it_would_merge(action, repo, history):
    event = {"merge_group.base_sha": history[1], "merge_group.head_sha": history[2]}
    queue = f"branch/gh-readonly-queue/1.x/stable/pr-7-{history[1]}"
    result = action(event, ref=queue, fail_on="security")
    assert (result.code, result.listed) == (0, [2]), result.log
    # The queue's branch is also pushed.
    repo.git("update-ref", "refs/remotes/origin/1.x/stable", history[1])
    repo.git("update-ref", "refs/remotes/origin/main", history[0])
    assert action({"before": "0" * 40}, ref=queue).listed == [2]


def test_a_force_push_to_the_default_branch_scans_what_is_new(action, repo, history, checkout):
    before = repo.commit("Replaced", branch="old", parents=[history[1]])
    repo.git("update-ref", "-d", "refs/heads/old")
    workspace = checkout()
    result = action({"before": before}, workspace=workspace, fail_on="security")
    assert (result.code, result.listed) == (0, [2]), result.log

    gone = {"before": "f" * 40}
    assert action(gone | {"commits": [{"id": history[2]}]}, workspace=workspace).listed == [2]
    result = action(gone, workspace=workspace)
    assert (result.code, result.summary) == (2, "")
    assert "::error title=commit-miner::The force-push replaced" in result.log


def test_a_forks_head_is_fetched(action, repo, history, checkout):
    head = repo.commit("From a fork", {"fork.c": "f();\n"}, branch="x", parents=[history[2]])
    repo.git("update-ref", "refs/pull/7/head", head)
    repo.git("update-ref", "-d", "refs/heads/x")
    event = {"pull_request.base.sha": history[2], "pull_request.head.sha": head}
    workspace = checkout()
    assert action(event, workspace=workspace).shas == {head[:10]}
    # Where the head is checked out, the merge that GITHUB_SHA names is not there.
    assert action(event, workspace=workspace, sha="e" * 40).shas == {head[:10]}
    result = action(event | {"pull_request.head.sha": "f" * 40}, workspace=workspace)
    assert (result.code, "could not be fetched" in result.log) == (2, True)


@pytest.mark.parametrize(
    ("tags", "wanted"),
    [
        (("1.0.0", "2.0.0rc1", "2.0.0"), "1.0.0..2.0.0"),
        (("1.0.0", "2.0.0rc1", "2.0.0rc2"), "2.0.0rc1..2.0.0rc2"),
        (("v1.0", "deployed", "v1.1"), "v1.0..v1.1"),
        (("ui@1.0.0", "core@1.0.5", "ui@1.1.0"), "ui@1.0.0..ui@1.1.0"),
        (("v1.0", "v1.1", "nightly"), "v1.1..nightly"),
        (("spring", "summer", "autumn"), "summer..autumn"),
        (("v1.0-beta1", "v1.0-rc1", "v1.0"), "v1.0"),
    ],
)
def test_a_release_is_scanned_from_the_one_before(action, repo, history, tags, wanted):
    repo.git("tag", "-d", "v1", "v2")
    for tag, sha in zip(tags, history, strict=True):
        repo.git("tag", tag, sha)
    result = action({"before": "0" * 40}, ref=f"tag/{tags[-1]}")
    assert result.summary.partition("\n")[0].replace("`", "") == f"# repo: {wanted}", result.log


@pytest.mark.skipif(os.name == "nt" or os.geteuid() != 0, reason="Only root can give files away")
def test_a_container_job_reads_a_checkout_that_another_user_owns(action, history, checkout):
    subprocess.run(["chown", "-R", "1001", workspace := checkout()], check=True)
    result = action({"before": history[1]}, workspace=workspace)
    assert (result.code, result.listed) == (0, [2]), result.log


def test_a_language_model_reads_the_likeliest_commits(action, chat):
    chat.reply = lambda _: {"probability": 0.9, "explanation": "It bounds the copy."}
    assert "It bounds the copy." in action(llm="reader").summary


def test_an_audit_takes_the_place_of_the_scan(action, shop, tmp_path):  # noqa: F811
    component = {
        "name": "shop",
        "purl": "pkg:pypi/shop@1.2",
        "externalReferences": [{"type": "vcs", "url": f"{FORGE}/shop"}],
    }
    (sbom := tmp_path / "my sbom.json").write_text(
        json.dumps({"bomFormat": "CycloneDX", "components": [component]})
    )
    (tmp_path / "osv").mkdir()
    (tmp_path / "osv/one.json").write_text(json.dumps(record("OSV-2024-1", "2.0", shop.tail)))
    inputs = {"audit": f"\n  {sbom}\n", "advisories": tmp_path / "osv", "fail_on": "security"}
    result = action(**inputs)
    assert result.code == 3, result.log
    assert shop.tail[:10] in result.summary and "OSV-2024-1" in result.summary
    assert shop.tail[:10] in Path(result.outputs["html"]).read_text("utf-8")

    watch = inputs | {"new": "true", "data_dir": tmp_path / "kept"}
    assert [action(**watch).code, action(**watch).code] == [3, 0]
    assert action(**inputs, range="v1..v2").code == 2


def test_watching_a_url_reports_each_commit_once(action, repo, tmp_path):
    inputs = {"source": repo.path.as_uri(), "new": "true", "data_dir": tmp_path / "kept"}
    assert action(**inputs).listed == [0, 1, 2]
    result = action(**inputs)
    assert (result.code, result.listed) == (0, [])


def test_a_summary_over_githubs_limit_is_cut_at_a_line(action, repo):
    repo.commits([(f"{number} {'é ' * 20_000}", {}) for number in range(20)])
    result = action()
    assert len(result.summary.encode()) < 1 << 20 < Path(result.outputs["markdown"]).stat().st_size
    assert result.summary.startswith("**Cut to fit")
    assert Path(result.outputs["markdown"]).read_text("utf-8").count(result.summary[-50:])
    assert result.summary.endswith("\n")


def test_bad_input_fails_with_its_cause(action, repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", repo.path.as_uri(), "shallow")
    result = action(workspace=tmp_path / "shallow")
    assert result.code == 2
    assert "fetch-depth: 0" in result.log
    result = action(range="$(echo v1)..v2")
    assert (result.code, result.summary) == (1, "")
    assert "$(echo v1)..v2" in result.log


@pytest.mark.skipif(os.environ.get("CI") != "true", reason="It downloads packages; set CI=true")
def test_the_install_step_obeys_the_lock_file_and_not_the_checkout(action, repo, tmp_path):
    (tmp_path / "commit-miner").unlink()
    for module in ("venv", "pip", "click"):
        (repo.path / f"{module}.py").write_text("raise SystemExit('ran code of the checkout')")
    (repo.path / "pyproject.toml").write_text("Not TOML")
    uv = required(shutil.which("uv"), "uv")
    env = {"UV": uv, "RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT}
    subprocess.run([*BASH, STEPS["install"]["run"]], cwd=repo, env=ENV | env, check=True)
    locked = {
        (p["name"], p.get("version"))
        for p in tomllib.loads((ROOT / "uv.lock").read_text())["package"]
    }
    listing = [uv, "pip", "list", "--format=json", "--python", tmp_path / "commit-miner"]
    installed = {(p["name"], p["version"]) for p in json.loads(subprocess.check_output(listing))}
    assert [name for name, _ in installed - locked] == ["commit-miner"]
    assert action().listed == [0, 1, 2]
