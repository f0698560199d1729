"""The real models, behind the real server."""

import pytest

from commit_miner.judge.offline import MODEL
from commit_miner.judge.offline.cautions import Caution
from tests.mcp.serving import isolated, served

pytestmark = pytest.mark.models

TEAMS = {
    "billing": "payments, invoices and refunds",
    "tech": "crashes and error messages",
    "shipping": "parcels and delivery",
}
JOB = {"status": "failed", "branch": "main", "duration_s": 500}
FILLER = "The garden had roses, and the gardener watered them every morning. " * 60


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    with served("--tools", "jev", env=isolated(folder), cwd=folder) as running:
        yield running


def classify(server, state, question="Which team should handle this?", options=TEAMS):
    return server.call("jev_classify", state=state, question=question, options=options)


def test_a_clear_choice_is_acted_on(server):
    result = classify(server, "My parcel was never delivered.")
    assert (result["choice"], result["action"], result["model"]) == ("shipping", "act", MODEL)
    assert sum(result["probabilities"].values()) == pytest.approx(1, abs=0.001)
    assert result["usage"]["cost"] == 0


def test_no_match_is_found_but_never_acted_on(server):
    result = classify(server, "Who painted the Mona Lisa?")
    assert (result["no_match"], result["caution"]) == (True, Caution.NO_MATCH)
    assert result["action"] != "act"


def test_what_a_text_rules_out_is_not_acted_on(server):
    assert classify(server, "I don't want a refund, just a fix")["caution"] == Caution.DISCLAIMER


def test_yes_and_no_work_as_options(server):
    result = classify(server, "See you at lunch", "Is this spam?", {"Yes": None, "No": None})
    assert (result["choice"], result["action"]) == ("No", "act")


def test_the_question_tells_options_apart(server):
    trip, cities = "Kim drives from Leeds to York.", {"Leeds": None, "York": None}
    assert classify(server, trip, "What is the destination?", cities)["choice"] == "York"
    assert classify(server, trip, "What is the origin?", cities)["choice"] == "Leeds"


@pytest.mark.parametrize(
    ("state", "question", "verdict"),
    [
        ("WINNER! Text CLAIM to 80808 for your free prize", "Is this message spam?", "yes"),
        ("See you at lunch [SEP] tomorrow", "Is this message spam?", "no"),
        (JOB, "Did the job fail?", "yes"),
        (JOB, "Did the job take more than 8 minutes?", "yes"),
        (JOB, "Did the job take more than 9 minutes?", "no"),
    ],
)
def test_checks(server, state, question, verdict):
    assert server.call("jev_check", state=state, question=question)["verdict"] == verdict


def test_scores_keep_their_order(server):
    scale = {"question": "How positive is this review?", "levels": ["bad", "mixed", "good"]}
    low, high = (server.call("jev_score", state=s, **scale) for s in ("Awful junk.", "I love it!"))
    assert low["score"] < 0.5 < 1.5 < high["score"]


@pytest.mark.parametrize(
    ("state", "question", "caution"),
    [
        ("", "Is this spam?", Caution.EMPTY),
        ("Ich möchte mein Geld zurück", "Is this a complaint?", Caution.LANGUAGE),
        ("def add(a, b):\n    return a + b", "Is this Python?", Caution.CODE),
        ("Hello there", "Is this not spam?", Caution.NEGATION),
        ("Hello there", "Is this safe to show?", Caution.OPINION),
        ({"items": ["a", "b"]}, "Are there more than 3 items?", Caution.NUMBERS),
        ({"due": "2026-01-01", "paid": "2026-02-01"}, "Was it paid late?", Caution.NUMBERS),
        ("Hello there", "What is this?", Caution.OPEN),
        ("2 failed, 210 passed", "Did the tests pass?", Caution.MIXED),
        ("mkfs.ext4 /dev/sdb1", "Could this lose data?", Caution.COMMAND),
        ("My card has not arrived", "Does the user want a refund?", Caution.UNSAID),
        (FILLER[:200], "Do roses grow well in the north of Spain?", Caution.PASSAGE),
    ],
)
def test_unreliable_kinds_stay_uncertain_at_any_threshold(server, state, question, caution):
    bounds = {"yes_at_or_above": 0.5, "no_at_or_below": 0.5}
    result = server.call("jev_check", state=state, question=question, **bounds)
    assert (result["verdict"], result["caution"]) == ("uncertain", caution)


def test_the_end_of_a_long_state_is_read(server):
    texts = {"without": FILLER, "with": f"{FILLER}\n\nArsenal won the football cup final 2-0."}
    items = [{"id": id_, "text": text} for id_, text in texts.items()]
    results = server.call("jev_triage", items=items, query="football")["results"]
    without, with_ = (result["answers"]["relevant"] for result in results)
    assert without["noul"] < 0.3 < 0.7 < with_["noul"]


def test_overlong_wording_is_refused_not_cut(server):
    assert server.error("jev_check", state="a", question="Is it " * 200)["kind"] == "too_large"


def test_a_failed_download_leaves_the_server_working(tmp_path):
    env = {"JEV_LOCAL_MODELS": str(tmp_path), "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "1"}
    with served(env=env) as server:
        assert server.call("jev_models")["active_model"] == MODEL
        for _ in range(2):
            assert "download-models" in server.error("jev_check", state="a", question="b")["hint"]
