import json

import pytest


@pytest.fixture
def labels(tmp_path, repo):
    shas = repo.commits((f"Change {n}", {f"f{n}.py": f"x = {n}\n"}) for n in range(12))
    rows = [f"repo,{sha},{n % 2}" for n, sha in enumerate(shas)]
    path = tmp_path / "labels.csv"
    path.write_text("\n".join(["repo,sha,label", *rows]))
    return path


def figures(run, *args, code=0):
    return json.loads(run("eval", *args, "-f", "json", code=code).stdout)


def test_a_key_alone_sends_nothing(run, labels, simulator):
    result = figures(run, labels)
    assert (len(result["answers"]), result["usage"]["models"]) == (12, [])


@pytest.mark.parametrize("engine", ["jev", "cascade"])
def test_paid_answers_are_bought_once(run, labels, simulator, engine):
    first, second = (figures(run, labels, "--engine", engine) for _ in range(2))
    assert second["usage"]["usd"] < first["usage"]["usd"] / 5
    assert second["usage"]["cache_hits"] > 0
    assert first["security"] == second["security"]
    assert first["security"]["commits"] == 12


def test_a_cost_cap_leaves_named_rows_out(run, labels, simulator):
    cap = figures(run, labels, "--engine", "jev", "--no-cache")["usage"]["usd"] * 0.7
    result = figures(run, labels, "--engine", "jev", "--max-cost", cap, "-w", 1, code=1)
    assert 0 < result["usage"]["usd"] <= cap
    assert 0 < len(result["skipped"]) == result["unfinished"] == 12 - len(result["answers"])
