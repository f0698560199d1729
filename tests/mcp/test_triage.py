import pytest


def items(count):
    return [{"id": f"i{n}", "text": str(n)} for n in range(count)]


def test_results_keep_their_order_and_progress_rises(server, api):
    api.latency, api.answer = 0.2, lambda state, *_: int(state) / 100
    result = server.call("jev_triage", items=items(50), query="cats")
    assert [one["id"] for one in result["results"]] == [item["id"] for item in items(50)]
    answers = [one["answers"]["relevant"] for one in result["results"]]
    assert [answer["noul"] for answer in answers] == [n / 100 for n in range(50)]
    assert (answers[30]["verdict"], answers[31]["verdict"]) == ("no", "uncertain")
    assert (result["failed"], result["usage"]["input_tokens"]) == (0, api.billed_tokens)
    assert 8 < api.most_at_once <= 16
    done = [report[0] for report in server.progress]
    assert len(done) > 1 and done == sorted(set(done))


def test_a_bad_item_fails_alone_and_its_bill_is_counted(server, api):
    api.fault = lambda body: {"1": "missing_answer", "2": "firewall"}.get(body["state"])
    too_long = {"id": "long", "text": "x" * 200_001}
    result = server.call("jev_triage", items=[*items(3), too_long], query="cats")
    kinds = [one.get("error", {}).get("kind") for one in result["results"]]
    assert kinds == [None, "malformed_response", "content_blocked", "invalid_arguments"]
    assert (result["failed"], result["usage"]["input_tokens"]) == (3, api.billed_tokens)


@pytest.mark.parametrize("fault", ["wrong_key", "billing"])
def test_nothing_more_is_sent_once_the_account_is_refused(server, api, fault):
    api.fault = lambda body: fault
    result = server.call("jev_triage", items=items(50), query="cats", is_error=True)
    assert result["failed"] == 50
    assert len(api.calls) <= 16


def test_files_are_sent_but_never_returned(server, api, root):
    (root / "note.txt").write_text("private words")
    (root / ".env").write_text("TOKEN=hunter2")
    files = [{"id": name, "path": name} for name in ("note.txt", ".env")]
    result = server.call("jev_triage", items=files, query="cats")
    assert [body["state"] for body in api.bodies] == ["private words"]
    assert result["results"][1]["error"]["kind"] == "file_access"
    assert result["file_roots"] == [str(root)]
    assert "private" not in str(result) and "hunter2" not in str(result)
