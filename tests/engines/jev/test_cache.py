import pytest

from commit_miner.engines.jev.engine import JevEngine
from tests.simulator import Simulator

LINES = [f"line_{number}();\n" for number in range(60)]


def asked(simulator):
    """What was billed since this was last called."""
    bodies, simulator.calls = [call.body for call in simulator.calls if call.tokens], []
    return ["probe" if "probe" in body["questions"] else "review" for body in bodies]


def guard(repo, lines, message="Guard", branch="main"):
    repo.commit("Start", {"a.c": "".join(lines)}, branch=branch)
    changed = "".join(lines).replace("line_30();\n", "line_30();\nguard();\n")
    return repo.commit(message, {"a.c": changed}, branch=branch)


def test_a_rescan_costs_one_probe(simulator, repo, review, job, cache):
    simulator.flag_every = 1
    shas = [guard(repo, LINES), repo.commit("Big", {"b.c": "call();\n" * 20_000}), repo.commit("A")]
    first = review(*shas, engine=JevEngine(cache=cache))
    assert "probe" not in asked(simulator)
    before, engine = dict(cache), JevEngine(cache=cache)
    assert engine.forecast(job(*shas)).requests == 1
    assert cache == before
    assert review(*shas, engine=engine) == first
    assert engine.usage.input_tokens == simulator.billed_tokens < 300
    assert asked(simulator) == ["probe"]


def test_a_clean_cherry_pick_is_free_and_another_change_is_not(simulator, repo, review, cache):
    review(sha := guard(repo, LINES), engine=JevEngine(cache=cache))
    drifted = ["moved();\n"] * 9 + LINES[:28] + ["other();\n"] + LINES[29:]
    picked = guard(repo, drifted, f"Guard\n\n(cherry picked from commit {sha})", "stable")
    asked(simulator)
    review(picked, engine=JevEngine(cache=cache))
    assert asked(simulator) == ["probe"]
    elsewhere = guard(repo, [*LINES[:31], "other();\n"], branch="elsewhere")
    review(elsewhere, guard(repo, LINES, "Reworded", "reworded"), engine=JevEngine(cache=cache))
    assert asked(simulator) == ["review", "review"]


def test_a_large_commit_picked_onto_a_longer_file_is_free(simulator, repo, review, cache):
    def pick(branch, lines, message):
        repo.commit("Start", {"a.c": "".join(lines)}, branch=branch)
        added = "".join(f"call({number});\n" for number in range(9000))
        sha = repo.commit(message, {"a.c": "".join(lines) + added}, branch=branch)
        assert review(sha, engine=JevEngine(cache=cache))[0].coverage.kind == "selected"
        return asked(simulator)

    assert len(pick("main", LINES, "Big")) > 2
    assert pick("old", LINES * 20, "Big\n\n(cherry picked from commit abc123)") == ["probe"]


def test_twins_in_one_scan_are_paid_for_once(simulator, repo, review, cache):
    simulator.latency = 0.1
    review(guard(repo, LINES), guard(repo, LINES, branch="twin"), engine=JevEngine(cache=cache))
    assert asked(simulator) == ["review"]


def test_a_commit_is_remembered_apart_from_those_it_shared_a_request_with(
    simulator, repo, review, cache
):
    old, new = [repo.commit("A"), repo.commit("B")], repo.commit("C")
    review(*old, engine=JevEngine(cache=cache))
    review(new, *old, engine=JevEngine(cache=cache))
    assert simulator.bodies[-1]["state"].keys() == {"note", "commit"}


def test_answers_belong_to_a_resolved_model_and_a_host(simulator, repo, review, cache, monkeypatch):
    def scan():
        (result,) = review(sha, engine=JevEngine(cache=cache))
        return result.scorer.model, asked(simulator)

    sha = guard(repo, LINES)
    assert scan() == ("jev-1.14.0", ["review"])
    simulator.model = "jev-2"
    assert scan() == ("jev-2", ["probe", "review"])
    monkeypatch.setenv("JEV_MODEL", "jev-1.14.0")
    assert scan() == ("jev-1.14.0", ["probe"])
    assert scan() == ("jev-1.14.0", [])
    with Simulator(flag_every=0) as other:
        monkeypatch.setenv("TYPESAFE_BASE_URL", other.url)
        scan()
        assert asked(other) == ["review"]


@pytest.mark.parametrize("fault", ["missing_answer", "out_of_range", "wrong_type"])
def test_a_bad_answer_is_never_kept(simulator, repo, review, cache, fault):
    simulator.script.append(fault)
    sha = guard(repo, LINES)
    (failed,) = review(sha, engine=JevEngine(cache=cache))
    assert (failed.status, failed.probabilities) == ("failed", {})
    assert review(sha, engine=JevEngine(cache=cache))[0].status == "complete"
    assert asked(simulator) == ["review", "review"]
