import pytest

from commit_miner.engines.embedded.messages import normalized
from commit_miner.engines.embedded.model import Model
from tests.engines.embedded.samples import GUARD, commit, file

SHA = "5a" * 20


def score(message, changed=GUARD):
    return Model.load().predict([commit(message, changed)])[0].probabilities["security_fix"]


@pytest.mark.parametrize(
    "message",
    [
        f"Reject long names\n\n(cherry picked from commit {SHA})",
        f"Reject long names\n\nCherry-picked from {SHA[:9]}\nSigned-off-by: A <a@example.org>",
        f"Reject long names\n\n[ Upstream commit {SHA} ]",
        f"Reject long names\n\ncommit {SHA} upstream.",
        f"[4.2.x] Reject long names\n\nBackport of {SHA} from main.",
        "[release/1.7] Reject long names\n\nCo-authored-by: Éva <eva@example.org>\nChange-Id: I12",
    ],
)
def test_how_a_commit_travelled_moves_no_score(message):
    assert score(message) == score("Reject long names")


@pytest.mark.parametrize(
    "message",
    [
        "Reject long names\n\nCommit 1234abcd let them overflow the buffer.",
        "Fix the supervisor — it crashed\n\nReported-by: Zoë",
        "[CVE-2024-1234] Check the name",
    ],
)
def test_prose_is_left_alone(message):
    assert normalized(commit(message)).message == message


@pytest.mark.parametrize(
    "denial", ["This is not a security vulnerability.", "No security impact.", "Not exploitable."]
)
def test_a_denial_lowers_the_score(denial):
    assert score(f"Check the length\n\n{denial}") < score("Check the length")


@pytest.mark.parametrize(
    "message",
    [
        "修复解析器的安全漏洞",
        "パーサーの脆弱性を修正",
        "파서 취약점 수정",
        "Устранена уязвимость в парсере",
        "Schwachstelle im Parser behoben",
        "Corrige une faille de sécurité",
        "Corrige un fallo de seguridad",
    ],
)
def test_a_vulnerability_counts_in_other_languages(message):
    changed = file("src/parser.py", "-    return split(text)", "+    return split(text, 1)")
    assert score(message, changed) > 0.5 > score("Change the parser", changed)


@pytest.mark.parametrize("name", ["redos", "ReDOS", "regular expression denial of service"])
def test_the_spelling_of_redos_moves_no_score(name):
    assert score(f"Fix {name}") == score("Fix ReDoS")
