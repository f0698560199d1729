import json
import time

import pytest

from tests.mcp.serving import served

ASK = {"state": "The build is red.", "question": "What is it?"}
CLASSIFY = ASK | {"options": {"bug": "Something is broken", "idea": None}}
META = {"model", "usage", "latency_ms"}


def choosing(choice, confidence):
    def answer(state, id_, question):
        spread = {name: float(name == choice) for name in question["criteria"]}
        return {"type": "choice", "choice": choice, "confidence": confidence} | {
            "probabilities": spread
        }

    return answer


def nested(depth):
    return [nested(depth - 1)] if depth else "x"


def test_the_listing_is_short_and_says_what_is_safe(server):
    tools = [tool for tool in server.tools() if tool.name.startswith("jev_")]
    assert [tool.name[4:] for tool in tools] == [
        "classify",
        "score",
        "check",
        "ask",
        "triage",
        "models",
    ]
    listing = [tool.model_dump_json(by_alias=True, exclude_none=True) for tool in tools]
    assert len(",".join(listing)) < 11_900
    for tool in tools:
        assert tool.title and tool.output_schema
        assert tool.annotations.read_only_hint == (tool.name == "jev_models")  # The others spend.
    assert set(tools[0].input_schema["required"]) == {"state", "question", "options"}


def test_classify_adds_a_no_match_option_last(server, api):
    api.answer = choosing("bug", 0.9)
    result = server.call("jev_classify", **CLASSIFY)
    assert {name: result[name] for name in result.keys() - META} == {
        "choice": "bug",
        "confidence": 0.9,
        "probabilities": {"bug": 1, "idea": 0, "none": 0},
        "none_option": "none",
        "no_match": False,
        "action": "act",
        "thresholds": {"act_above": 0.8, "review_above": 0.5},
    }
    assert result["model"] == "jev-1.14.0"
    assert result["usage"]["cost"] == pytest.approx(api.billed_usd)
    assert list(api.bodies[0]["questions"]["classify"]["criteria"]) == ["bug", "idea", "none"]


@pytest.mark.parametrize(
    ("arguments", "none"),
    [
        ({"options": {"none": None}}, "none_of_these"),
        ({"options": {"none": None, "none_of_these": None}}, "none_of_these_2"),
        ({"options": dict.fromkeys(map(str, range(254)))}, "none"),
        ({"options": dict.fromkeys(map(str, range(255))), "add_none": False}, None),
    ],
)
def test_the_no_match_option_takes_a_free_name(server, arguments, none):
    assert server.call("jev_classify", **ASK, **arguments)["none_option"] == none


@pytest.mark.parametrize(
    ("confidence", "action"), [(0.8, "act"), (0.79, "review"), (0.5, "review"), (0.49, "abstain")]
)
def test_a_no_match_is_flagged_and_gated_like_any_choice(server, api, confidence, action):
    api.answer = choosing("none", confidence)
    result = server.call("jev_classify", **CLASSIFY)
    assert (result["action"], result["no_match"]) == (action, True)


@pytest.mark.parametrize("state", ['{"a":1}', "null", "[1]", "", {"a": [None]}, nested(60)])
def test_state_arrives_as_it_was_given(server, api, state):
    server.call("jev_check", state=state, question="[1]")
    assert api.bodies[0]["state"] == state
    assert api.bodies[0]["questions"] == {"check": {"type": "noul", "instructions": "[1]"}}


@pytest.mark.parametrize(("p", "verdict"), [(0.7, "yes"), (0.69, "uncertain"), (0.3, "no")])
def test_check(server, api, p, verdict):
    api.answer = lambda *_: p
    result = server.call("jev_check", **ASK, yes_means="It is")
    assert (result["probability_yes"], result["verdict"]) == (p, verdict)
    assert api.bodies[0]["questions"]["check"]["criteria"] == {"true": "It is", "false": None}


def test_score_with_a_model_of_its_own(server, api):
    result = server.call("jev_score", **ASK, levels=["low", {"is": "high"}], model="jev-1.13.0")
    assert result["legend"] == {"0": "low", "1": {"is": "high"}}
    assert result["score"] == pytest.approx(result["probabilities"]["1"], abs=0.011)
    assert (result["model"], list(api.bodies[0]["questions"])) == ("jev-1.13.0", ["rating"])


def test_ask_makes_one_request_and_gates_every_answer(server, api):
    api.answer = lambda state, id_, question: 0.6 if id_ == "c" else None
    questions = [
        {"id": "a", "type": "classify", "question": "?", "options": {"x": None}},
        {"id": "b", "type": "score", "question": "?", "levels": ["low", "high"]},
        {"id": "c", "type": "check", "question": "?"},
    ]
    gates = {"act_above": 0, "review_above": 0, "yes_at_or_above": 0.6, "no_at_or_below": 0.1}
    result = server.call("jev_ask", state="s", questions=questions, **gates)
    a, b, c = result["answers"].values()
    assert (a["type"], a["action"], b["type"], b["action"]) == ("choice", "act", "score", "act")
    assert c == {"type": "noul", "noul": 0.6, "verdict": "yes"}
    assert (result["none_options"], result["thresholds"]) == ({"a": "none"}, gates)
    assert len(api.calls) == 1


def test_models(server):
    result = server.call("jev_models")
    assert result["active_model"] == result["models"][0]["name"] == "jev-latest"


CHECK = {"id": "a", "type": "check", "question": "?"}
ITEM = {"id": "a", "text": "t"}
BAD = [
    ("classify", ASK | {"options": dict.fromkeys(map(str, range(255)))}, "254"),
    ("classify", ASK | {"options": dict.fromkeys(map(str, range(256))), "add_none": False}, "255"),
    ("classify", ASK | {"options": {}}, "not 0"),
    ("classify", ASK | {"options": {"": None}}, "no name"),
    ("classify", ASK | {"options": {"a": nested(70)}}, "nested"),
    ("classify", CLASSIFY | {"act_above": 0.4}, "review_above is 0.5"),
    ("classify", CLASSIFY | {"act_above": True}, "act_above"),
    ("classify", CLASSIFY | {"addNone": False}, "addNone: Unknown"),
    ("classify", ASK, "options: Field required"),
    ("score", ASK | {"levels": list("abcdefghijk")}, "not 11"),
    ("score", ASK | {"levels": ["a", None]}, "levels.1"),
    ("check", ASK | {"no_at_or_below": 0.8}, "no_at_or_below is 0.8"),
    ("check", ASK | {"state": "x" * 200_001}, "200,001"),
    ("check", ASK | {"state": nested(61)}, "nested"),
    ("check", ASK | {"state": 7}, "string, object or array"),
    ("check", ASK | {"question": " "}, "empty"),
    ("ask", {"state": "s", "questions": []}, "not 0"),
    ("ask", {"state": "s", "questions": [CHECK, CHECK]}, "the id 'a'"),
    ("ask", {"state": "s", "questions": [CHECK | {"id": str(n)} for n in range(65)]}, "not 65"),
    ("ask", {"state": "s", "questions": [CHECK | {"levels": ["a", "b"]}]}, "takes no levels"),
    ("ask", {"state": "s", "questions": [CHECK | {"type": "score"}]}, "Question 'a'"),
    ("triage", {"items": [ITEM]}, "query and questions"),
    ("triage", {"items": [ITEM], "query": "q", "questions": [CHECK]}, "query and questions"),
    ("triage", {"items": [ITEM | {"path": "p"}], "query": "q"}, "text and path"),
    ("triage", {"items": [ITEM | {"id": str(n)} for n in range(51)], "query": "q"}, "not 51"),
    ("models", {"api_key": "k"}, "api_key: Unknown"),
    ("nothing", {}, "No tool"),
]


@pytest.mark.parametrize(("tool", "arguments", "said"), BAD, ids=[f"{b[0]}: {b[2]}" for b in BAD])
def test_bad_input_is_refused_before_any_request(server, api, tool, arguments, said):
    error = server.error(f"jev_{tool}", **arguments)
    assert (error["kind"], error["retryable"]) == ("invalid_arguments", False)
    assert said in error["message"] and error["hint"]
    assert not api.calls


@pytest.mark.parametrize(
    ("fault", "kind", "status", "retryable"),
    [
        ("wrong_key", "authentication", 401, False),
        ("billing", "billing", 402, False),
        ("firewall", "content_blocked", 403, False),
        ("max_tokens", "too_large", 400, False),
        ("server_error", "server_error", 500, True),
        ("missing_answer", "malformed_response", None, True),
    ],
)
def test_a_failure_is_never_answered_by_the_local_judge(
    server, api, fault, kind, status, retryable
):
    api.script.append(fault)
    error = server.error("jev_check", **ASK)
    assert (error["kind"], error.get("status"), error["retryable"]) == (kind, status, retryable)
    assert api.key not in json.dumps(error)


def test_calls_overlap(server, api):
    api.latency = 0.5
    calls = [server.start("jev_check", **ASK) for _ in range(8)]
    assert not any(call.result().is_error for call in calls)
    assert api.most_at_once == 8


def test_a_cancelled_call_leaves_the_server_free(server, api):
    api.latency = 0.3
    call = server.start("jev_check", **ASK)
    while not api.calls:
        time.sleep(0.01)
    call.cancel()
    assert "verdict" in server.call("jev_check", **ASK)


def test_key_rotation_cache_and_cap_on_the_older_protocol(simulator, tmp_path):
    key = tmp_path / "key"
    key.touch(0o600)
    env = {"TYPESAFE_API_KEY": "", "JEV_KEY_FILE": str(key), "JEV_CACHE_SECONDS": "600"}
    with served("--tools", "jev", "--max-cost", "0.001", env=env, mode="legacy") as server:
        assert len(server.tools()) == 6
        assert server.call("jev_models")["active_model"].startswith("local/")
        assert server.error("jev_check", **ASK, model="jev-latest")["kind"] == "no_api_key"
        key.write_text("stale\n")
        assert server.error("jev_check", **ASK)["kind"] == "authentication"
        key.write_text(simulator.key)
        first, again = server.call("jev_check", **ASK), server.call("jev_check", **ASK)
        assert first["usage"]["input_tokens"] > again["usage"]["input_tokens"] == 0
        assert server.error("jev_check", **ASK | {"state": "x " * 50_000})["kind"] == "cost_cap"
        assert len(simulator.calls) == 2
