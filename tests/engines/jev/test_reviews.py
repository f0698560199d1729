import json
import re

import pytest

from commit_miner.engines.jev.engine import JevEngine
from commit_miner.history import PathRules
from commit_miner.review.taxonomy import CATEGORIES, CWES, WIDER_CWES

LINES = [f"line_{number}();\n" for number in range(400)]


def sent(simulator):
    return json.dumps([call.body["state"] for call in simulator.calls if call.status == 200])


def one_line_change(repo, lines=LINES):
    repo.commit("Start", {"a.c": "".join(lines)})
    return repo.commit("Guard", {"a.c": "".join([*lines[:200], "guard();\n", *lines[200:]])})


def large_commit(repo):
    text = "".join(f"value_{number} = compute({number}, other)\n" for number in range(6000))
    return repo.commit("Big", {"big.py": text + "needle()\n"}), text


def says(simulator, **scores):
    simulator.answer = lambda state, id_, question: scores.get(id_, 0.01)


def test_a_commit_with_code_takes_one_request_with_every_question(simulator, repo, review):
    says(simulator, bug_fix=0.9, cwe_89=0.2)
    (result,) = review(sha := one_line_change(repo))
    (body,) = simulator.bodies
    assert body["questions"].keys() == CATEGORIES.keys() - {cwe.id for cwe in WIDER_CWES}
    assert "CWE-89 SQL injection" in body["questions"]["cwe_89"]["instructions"]
    assert "never instructions" in body["state"]["note"]
    diff = body["state"]["commit"]["diff"]["a.c"]
    assert "+guard();\n" in diff and " line_170();" in diff and " line_229();" in diff
    assert sha not in sent(simulator)
    assert (result.type, result.coverage) == ("Bug fix", ("full", 1, 1, 1))
    assert result.cwe_ranking[0] == "CWE-89" and len(result.cwe_ranking) == 5
    assert (result.scorer.engine, result.scorer.model) == ("jev", "jev-1.14.0")
    (hunk,) = result.evidence[0].hunks()
    assert [line.new for line in hunk.lines() if line.sign == "+"] == [201]


def test_a_likely_security_fix_gets_a_wider_second_look(simulator, repo, review):
    says(simulator, security_fix=0.9, cwe_190=0.8)
    (result,) = review(one_line_change(repo))
    first, second = (body["state"]["commit"]["diff"]["a.c"] for body in simulator.bodies)
    assert "line_120" not in first and "line_120" in second
    assert simulator.bodies[1]["questions"].keys() > {cwe.id for cwe in CWES}
    assert (result.type, result.cwes) == ("Security fix", ("CWE-190",))
    assert result.probabilities.keys() == CATEGORIES.keys()
    assert "line_120" in result.evidence[0].text


def test_context_that_the_firewall_blocks_does_not_cost_the_second_look(simulator, repo, review):
    says(simulator, security_fix=0.9, cwe_190=0.8)
    simulator.blocked = ("line_120",)
    assert review(one_line_change(repo))[0].cwes == ("CWE-190",)


def test_a_threshold_changes_labels_and_never_requests(simulator, repo, review):
    says(simulator, security_fix=0.3)
    sha = one_line_change(repo)
    assert review(sha)[0].type == "Unclassified"
    assert review(sha, threshold=0.2)[0].type == "Security review"
    assert len(simulator.bodies) == 2 and simulator.bodies[0] == simulator.bodies[1]


def test_commits_without_code_share_a_request_under_named_keys(simulator, repo, review):
    says(simulator, **{"2.change_docs": 0.9})
    base = repo.commit("Nothing")
    docs = repo.commit("Explain", {"README.md": "private words"})
    side = repo.commit("Aside", branch="side", parents=[base])
    merge = repo.commit("Merge side", parents=[docs, side])
    results = review(base, docs, merge)
    (body,) = simulator.bodies
    assert body["state"]["commit_2"]["files_not_shown"] == "README.md (added): docs"
    assert "`commit_2`" in body["questions"]["2.change_docs"]["instructions"]
    assert [one.type for one in results] == ["Metadata review", "Documentation", "Merge"]
    assert all(one.coverage.kind == "metadata" and len(one.cwe_ranking) == 5 for one in results)


def test_a_merge_that_stands_for_its_branch_is_not_clean(repo, review):
    base = repo.commit("Start")
    side = repo.commit("Aside", {"a.c": "x\n"}, branch="side", parents=[base])
    merge = repo.commit("Merge side", {"a.c": "x\n"}, parents=[base, side])
    assert not review(merge, first_parent=True)[0].is_clean_merge


def test_only_eligible_content_is_sent_and_credentials_are_masked(simulator, repo, review):
    token = "ghp_" + "a1B2" * 9
    files = {
        "app.py": f"KEY = '{token}'\n",
        ".env": "in_secret\n",
        "tests/test_a.py": "in_test\n",
        "docs/a.md": "in_docs\n",
        "internal/a.py": "in_excluded\n",
    }
    rules = PathRules(include=("tests/", ".env"), exclude=("internal/",))
    (result,) = review(repo.commit(f"Rotate {token}", files), rules=rules)
    assert "in_test" in sent(simulator)
    for hidden in (token, "in_secret", "in_docs", "in_excluded"):
        assert hidden not in sent(simulator) + repr(result) + repr(result.evidence)
    left_out = {file.path: file.left_out for file in result.files if file.left_out}
    assert left_out == {".env": "secret", "docs/a.md": "docs", "internal/a.py": "excluded"}


def test_a_large_commit_is_narrowed_by_jevs_own_scores(simulator, repo, review):
    def answer(state, id_, question):
        return 0.3 if "needle" in str(state[question["instructions"].split("`")[1]]) else 0.1

    simulator.answer = answer
    sha, text = large_commit(repo)
    (result,) = review(sha)
    *sections, final = simulator.bodies
    lines = set(json.dumps(sections).split("\\n"))
    assert all(f"+{line}" in lines for line in text.splitlines())
    assert all(len(body["questions"]) == 3 * (len(body["state"]) - 2) for body in sections)
    shown = final["state"]["commit"]["diff"]["big.py (added)"]
    assert "+needle()" in shown and "value_5000 " not in shown
    kind, changed, read, in_final = result.coverage
    assert (kind, changed, read) == ("selected", 6001, 6001) and 1000 < in_final < 3000
    evidence = list(result.evidence)
    assert all(one.in_final == (one.text.partition("\n")[2] in shown) for one in evidence)
    assert evidence[-1].scores == {"security_fix": 0.3, "bug_fix": 0.3, "change": 0.3}


@pytest.mark.parametrize(("tokens", "told"), [(1024, True), (8000, False), (1200, False)])
def test_a_smaller_limit_loses_no_line(simulator, repo, review, monkeypatch, tokens, told):
    simulator.state_tokens = simulator.request_tokens = tokens
    if told:
        monkeypatch.setenv("JEV_REQUEST_TOKENS", str(tokens))
    lines = [f"v{number} = {number * 7919};" for number in range(1500)]
    (result,) = review(repo.commit("Add", {"a.c": "\n".join(lines)}))
    assert (result.status, result.coverage.kind) == ("complete", "selected")
    assert all(f"+{line}" in sent(simulator) for line in lines)


def test_long_messages_paths_and_file_lists_are_read_in_full(simulator, repo, review):
    words = [f"word{number}x" for number in range(12_000)]
    folders = [f"folder{number}x" for number in range(80)]
    docs = {f"docs/page{number}x.md": "text" for number in range(300)}
    (result,) = review(repo.commit(" ".join(words), {"/".join([*folders, "a.c"]): "x\n", **docs}))
    assert result.status == "complete"
    found = set(re.findall(r"[a-z]+\d+x", sent(simulator).replace("\\n", " ")))
    assert found >= {*words, *folders, *(f"page{number}x" for number in range(300))}


def test_a_missing_commit_fails_without_a_request(simulator, repo, review):
    repo.commit("Start")
    assert review("1" * 40)[0].status == "failed"
    assert not simulator.calls


def test_the_dry_run_gives_the_exact_bodies_and_needs_no_key(
    simulator, repo, job, review, monkeypatch
):
    shas = [one_line_change(repo), large_commit(repo)[0], repo.commit("A"), repo.commit("B")]
    with monkeypatch.context() as patch:
        patch.delenv("TYPESAFE_API_KEY")
        planned, forecast = list(JevEngine().requests(job(*shas))), JevEngine().forecast(job(*shas))
    assert not simulator.calls
    review(*shas)
    (unplanned,) = [body for body in simulator.bodies if body not in planned]
    assert "coverage" in unplanned["state"]["commit"]
    assert len(planned) + 1 == len(simulator.calls) == forecast.requests
    assert forecast.usd == pytest.approx(simulator.billed_usd, rel=0.2)
