"""What agents bring: test output, logs, commands and code. `machines.toml` is model-labelled."""

import tomllib
from pathlib import Path

ROWS = 60
# Each runner's summary when all is well, and when it is not.
RUNNERS = [
    ("{good} passed in 3.21s", "{bad} failed, {good} passed in 3.21s"),
    ("Tests: {all} passed, {all} total", "Tests: {bad} failed, {good} passed, {all} total"),
    (
        "test result: ok. {good} passed; 0 failed; 0 ignored",
        "test result: FAILED. {good} passed; {bad} failed; 0 ignored",
    ),
    ("Ran {all} tests in 0.4s\n\nOK", "Ran {all} tests in 0.4s\n\nFAILED (errors={bad})"),
    ("{all} examples, 0 failures", "{all} examples, {bad} failures"),
    ("Tests run: {all}, Failures: 0, Errors: 0", "Tests run: {all}, Failures: 0, Errors: {bad}"),
    ("PASS\nok  shop/cart 0.2s", "--- PASS: TestAdd\n--- FAIL: TestSum\nFAIL shop/cart 0.2s"),
    ("{good} passing (2s)", "{good} passing (2s)\n{bad} failing"),
    ("All {all} tests passed.", "{good} of {all} tests passed."),
    ('{{"passed": {good}, "failed": 0}}', '{{"passed": {good}, "failed": {bad}}}'),
]
ABOUT_TESTS = {
    "Did the tests pass?": True,
    "Did all tests pass?": True,
    "Was the test run successful?": True,
    "Did any test fail?": False,
    "Are there test failures?": False,
}


def tasks(chance):
    yield "test-output", None, [test_output(chance) for _ in range(ROWS)]
    written = tomllib.loads(Path(__file__).with_name("machines.toml").read_text(encoding="utf-8"))
    for task, entry in written.items():
        pairs = [
            (line.replace("¶", "\n"), label)
            for label, lines in entry["states"].items()
            for line in lines.strip().split("\n")
        ]
        if "options" in entry:
            yield task, entry["options"], [(s, entry["question"], label) for s, label in pairs]
        checks = [
            (state, question, label == asked)
            for state, label in pairs
            for asked in dict.fromkeys([label, chance.choice(list(entry["checks"]))])
            if (question := entry["checks"].get(asked))
        ]
        yield f"{task}-check", None, checks


def test_output(chance):
    good, bad, is_green = chance.randint(8, 400), chance.randint(1, 5), chance.random() < 0.5
    summary = chance.choice(RUNNERS)[not is_green].format(good=good, bad=bad, all=good + bad)
    question = chance.choice(list(ABOUT_TESTS))
    return summary, question, ABOUT_TESTS[question] == is_green
