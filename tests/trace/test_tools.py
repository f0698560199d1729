from tests.mcp.serving import served
from tests.trace.samples import parser, start_branch


def test_an_agent_can_trace_a_fix_inside_the_roots(repo, tmp_path):
    flaw = repo.commit("Start", {"parser.c": parser()})
    repo.git("tag", "v1.0", flaw)
    start_branch(repo, "stable", flaw)
    fix = repo.commit("Fix a cookie buffer overflow", {"parser.c": parser(cookie=64)})
    repo.commit("Describe it", {"README.md": "A parser\n"})
    (repo.path / "advisory.txt").write_text("A long cookie overflows a buffer.")
    with served("--tools", "history", cwd=repo.path) as server:
        assert server.call("history_find", path="advisory.txt")["candidates"][0]["sha"] == fix
        page = server.call("history_missing", upstream="main", branch="stable", limit=1)
        assert (page["commits"][0]["sha"], page["total"], page["next_offset"]) == (fix, 2, 1)
        traced = server.call("history_origin", fixes=[fix], osv=True)
        assert traced["origins"][0]["introduced_by"] == [flaw]
        assert traced["osv"]["affected"][0]["versions"] == ["v1.0"]
        refused = [
            server.error("history_find", path=str(tmp_path / "elsewhere.txt")),
            server.error("history_missing", upstream="main", branch="main", fork=str(tmp_path)),
        ]
        assert [error["kind"] for error in refused] == ["file_access"] * 2
