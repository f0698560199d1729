import time

import pytest

from tests.mcp.serving import served
from tests.repos import Repo
from tests.scripted import scripted_scan


def changes(count, name="app"):
    return [(f"Change {name} {n}", {f"{name}.py": f"value = {n}\n"}) for n in range(count)]


@pytest.fixture
def project(root, request):
    return Repo(root / request.node.name)


def test_a_scan_is_local_even_with_a_key(server, api, project):
    project.commits(changes(5))
    result = server.call("history_scan", source=project.path.name, range="main~3..main")
    assert (result["status"], result["commits"]) == ("completed", 3)
    assert sum(result["types"].values()) == 3
    assert server.progress and not api.calls
    assert server.call("history_scans")["scans"][0]["scan"] == result["scan"]


def test_a_paid_scan_needs_a_cap_and_stops_at_it(server, api, project):
    project.commits(changes(3, "paid"))
    paid = {"source": project.path.name, "engine": "jev"}
    assert "cost cap" in server.error("history_scan", **paid)["message"]
    stopped = server.call("history_scan", **paid, max_cost=0, is_error=True)
    assert (stopped["error"]["kind"], stopped["unreviewed"], api.calls) == ("cost_cap", 3, [])
    done = server.call("history_scan", **paid, max_cost=1)
    assert (done["unreviewed"], done["cost"]) == (0, pytest.approx(api.billed_usd))


def test_cancelling_stops_a_scan(server, api, project):
    project.commits(changes(200, "slow"))
    api.latency = 0.3
    call = server.start("history_scan", source=project.path.name, engine="jev", max_cost=1)
    while not api.calls:
        assert not call.done(), call.result()
        time.sleep(0.01)
    call.cancel()
    while (scan := server.call("history_scans")["scans"][0])["status"] == "running":
        time.sleep(0.05)
    assert scan["status"] == "cancelled" and scan["unreviewed"] > 100


def test_reading_saved_scans_within_the_roots(repo, tmp_path):
    repo.commits(changes(4))
    fix = repo.commit("Escape names", {"view.py": "".join(f"line {n}\n" for n in range(50))})
    repo.commit("Broken", {"app.py": "x"})
    script = {"Escape names": {"security_fix": 0.9, "cwe_79": 0.8}, "Broken": "failed"}
    mine = scripted_scan(repo, script).info.id
    other = Repo(tmp_path / "other")
    other.commit("Secret plan", {"a.py": "1"})
    hidden = scripted_scan(other, {}).info.id

    with served("--tools", "history", cwd=repo.path) as server:
        assert all(tool.name.startswith("history_") for tool in server.tools())
        assert [scan["scan"] for scan in server.call("history_scans")["scans"]] == [mine]
        assert "file roots" in server.error("history_query", scan=hidden)["message"]
        assert server.error("history_scan", source="../other")["kind"] == "file_access"

        first = server.call("history_query", limit=4)
        rest = server.call("history_query", offset=first["next_offset"])
        assert (first["total"], len(rest["commits"]), "next_offset" in rest) == (6, 2, False)
        assert first["commits"][0]["status"] == "failed"
        assert "security_fix" not in first["commits"][0]
        found = server.call("history_query", only=["security"], cwes=[79])
        assert ([row["sha"] for row in found["commits"]], found["unreviewed"]) == ([fix[:12]], 1)
        assert server.call("history_query", order="security")["commits"][0]["sha"] == fix[:12]
        assert "Unknown category" in server.error("history_query", only=["nope"])["message"]

        head = server.call("history_commit", sha=fix[:8], diff_chars=100)
        tail = server.call("history_commit", sha=fix, diff_offset=head["next_diff_offset"])
        assert (head["type"], head["cwes"]) == ("Security fix", ["CWE-79"])
        assert (head["diff"] + tail["diff"]).count("\n+line ") == 50


def test_a_commit_is_read_by_its_tag_scanned_or_not(server, project):
    old = project.commit("Old", {"a.py": "x = 1\n"})
    project.git("tag", "v1.0", old)
    project.git("tag", "v1.1", project.commit("New", {"a.py": "x = 2\n"}))
    scan = server.call("history_scan", source=project.path.name, limit=1)["scan"]
    assert server.call("history_commit", sha="v1.1")["scan"] == scan
    unscanned = server.call("history_commit", sha="1.0")
    assert (unscanned["sha"], unscanned["released_in"], "scan" in unscanned) == (old, "v1.0", False)
    assert "+x = 1" in unscanned["diff"]
    assert all(score == round(score, 3) for score in unscanned["probabilities"].values())


def test_hints_name_tools_and_only_readers_are_read_only(server, project):
    project.commit("Start")
    server.call("history_scan", source=project.path.name)
    hint = server.error("history_query", only=["nope"])["hint"]
    assert "commit-miner" not in hint
    readers = {tool.name for tool in server.tools() if tool.annotations.read_only_hint}
    assert readers == {"jev_models", "history_scans", "history_query", "history_commit"}


def test_a_list_may_come_as_a_json_string(server, project):
    sha = project.commit("Start")
    assert (
        server.call("history_scan", source=project.path.name, commits=f'["{sha}"]')["commits"] == 1
    )
