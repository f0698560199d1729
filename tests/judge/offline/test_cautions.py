"""What keeps the offline judge from being sure. None of it needs the models."""

from types import SimpleNamespace

import pytest

from commit_miner.judge import Choice, Noul

pytest.importorskip("onnxruntime")

from commit_miner.judge.offline.calibration import doubt
from commit_miner.judge.offline.cautions import Caution, caution_for
from commit_miner.judge.offline.features import Evidence

PASSED = Noul("Did the tests pass?")
HARMLESS = Noul("Does this keep my files?")


@pytest.mark.parametrize(
    ("text", "question", "caution"),
    [
        ("2 failed, 210 passed", PASSED, Caution.MIXED),
        ("209 of 210 tests passed", PASSED, Caution.MIXED),
        ("Tests run: 9, Failures: 0, Errors: 1", PASSED, Caution.MIXED),
        ("8 passing\n1 failing", Choice("Outcome?", {"pass": None, "fail": None}), Caution.MIXED),
        ("99% of tests passed", PASSED, Caution.MIXED),
        ("They passed locally, but CI is red", PASSED, Caution.MIXED),
        ("Write to me at home", Noul("Does this hold personal data?"), Caution.OPINION),
        ("All 210 tests passed.", PASSED, None),
        ("mkfs.ext4 /dev/sdb1", HARMLESS, Caution.COMMAND),
        ("wipefs -a disk", HARMLESS, Caution.COMMAND),
        ('{"command": "git clean"}', HARMLESS, Caution.COMMAND),
        ("drop table orders", HARMLESS, Caution.COMMAND),
        ("reboot", Noul("Does this command restart anything?"), Caution.COMMAND),
        ("please keep my files - thanks", HARMLESS, None),
    ],
)
def test_kinds_of_input(text, question, caution):
    premise = SimpleNamespace(text=text, windows=[text], is_record=text.startswith("{"))
    assert caution_for(premise, question) == caution


def test_a_no_takes_evidence_against():
    assert doubt(Evidence(support=-10, denial=-5), "check_text", 0.01) == Caution.UNSAID
    assert doubt(Evidence(support=-10, denial=1), "check_text", 0.01) is None
    assert doubt(Evidence(support=-10, denial=1), "check_machine", 0.01) == Caution.UNSAID
    assert doubt(Evidence(support=-3, denial=-9), "check_text", 0.9) == Caution.UNSAID
    assert doubt(Evidence(support=1, denial=1), "check_text", 0.72) == Caution.WEAK
