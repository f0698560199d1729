from tests.mcp.serving import served


def test_a_named_model_judges_and_says_that_it_is_uncalibrated(chat, simulator):
    chat.reply = lambda _: {"answer_1": "bug", "confidence_1": 0.95}
    question = {"question": "Which?", "options": {"bug": None, "wish": None}}
    with served("--llm", "reader") as server:
        result = server.call("jev_classify", state="It crashes.", **question)
        batch = [{"id": "kind", "type": "classify", **question}]
        (answer,) = server.call("jev_ask", state="It crashes.", questions=batch)["answers"].values()
        refusal = server.error("jev_classify", state="It crashes.", model="other", **question)
    assert (result["choice"], result["action"], result["model"]) == ("bug", "act", "reader")
    assert "never checked" in result["uncalibrated"] == answer["uncalibrated"]
    assert "reader" in refusal["message"]
    assert (len(chat.calls), simulator.calls) == (2, [])


def test_a_scan_goes_only_to_that_model_and_only_when_asked(chat, repo):
    sha = repo.commit("Fix an overflow", {"a.c": "guard();\n"})
    chat.reply = lambda _: {"probability": 0.99, "explanation": "It overflowed."}
    with served("--llm", "reader", cwd=repo.path) as server:
        server.call("history_scan")
        assert "sends nothing" in server.error("history_scan", llm="other")["message"]
        assert not chat.calls
        (row,) = server.call("history_scan", llm="reader")["security_fixes"]
        details = server.call("history_commit", sha=sha)
    assert row["model_explanation"] == details["explanation"] == "It overflowed."
    assert "language model" in details["explanation_by"]
