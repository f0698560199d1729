import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.redact import MASK, mask

# Joined at run time, so that no scanner takes this file for a leak.
RANDOM = "q7Lm2Xv9Rt4Kp8Zs1Bn6Wc3Yd5Hf0JgAeUiO"
KEY_LINE = (RANDOM + "+/" + RANDOM)[:64]
BEGIN, END = (f"-----{edge} RSA PRIVATE KEY-----" for edge in ("BEGIN", "END"))

TOKENS = [
    "AKIA" + "IOSFODNN7EXAMPLE",
    *(prefix + RANDOM for prefix in ("ghp_", "ghs_", "github_pat_", "glpat-", "sk_live_", "hf_")),
    *(prefix + RANDOM for prefix in ("sk-", "sk-ant-api03-", "AIza", "npm_", "xoxb-12-", "ya29.")),
    f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}",
    f"SG.{RANDOM[:22]}.{RANDOM}",
]


@pytest.mark.parametrize("token", TOKENS)
@pytest.mark.parametrize("form", ["{}", "+{}", "-{}\n", 'İİ x = f("{}");', "Revoke {} today"])
def test_a_token_of_a_known_shape_is_masked_anywhere(token, form):
    assert mask(form.format(token)) == form.format(MASK)


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ('+password = "{}"', "hunter2"),
        ("DB_PASSWORD: '{}'", "correct-horse-battery"),
        ('"clientSecret": "{}",', "s3cr3t!value"),
        ('if (password == "{}")', "letmein"),
        ('passphrase: str = "{}"', "four common words here"),
        ("export DB_PASSWORD={}\n", "swordfish"),
        ("export DB_PASSWORD={}\n", "my_db_words"),
        ("  password: {}\n", "Tr0ub4dor"),
        ("aws_secret_access_key = {}", f"{RANDOM[:20]}/{RANDOM[:19]}"),
        ('SECRET_KEY_BASE = "{}"', RANDOM * 10),
        ('SECRET_KEY = "{}"', "%k2(x!9s+v@1z^m#p0_w&r"),
        ('config["api_key"] = "{}"', RANDOM),
        ('token := "{}"', RANDOM),
        ('#define ADMIN_PASSWORD "{}"', "hunter22"),
        ('db.setPassword("{}")', "hunter22"),
        ("<password>{}</password>", "hunter22"),
        ("Server=db;Password={};Pooling=true", "hunter22"),
        ("The password is {} for now", "hunter22"),
        ("https://example.com/?token={}&page=2", RANDOM),
        ("postgres://app:{}@db/app", "p@ss"),
        ("redis://:{}@cache", "word"),
        ("https://{}@example.com/a.git", RANDOM),
        ("Authorization: Bearer {}", RANDOM),
        ('"Authorization": "Basic {}"', "YWRtaW46aHVudGVy"),
        ("curl -s -u admin:{} https://example.com", "swordfish"),
        ("https://hooks.slack.com/services/{}", f"T01/B02/{RANDOM}"),
        ("@@ -9,3 +9,4 @@ {}\n x\n", KEY_LINE),
    ],
)
def test_a_credential_is_known_by_its_place(form, secret):
    assert mask(form.format(secret)) == form.format(MASK)


@pytest.mark.parametrize(
    "form",
    [
        f"+{BEGIN}\n+{{0}}\n+{{0}}\n+{{1}}\n+{END}\n+next_line()\n",
        f" {BEGIN}\r\n-{{0}}\r\n+{{0}}\r\n",
        f"@@ -7,3 +7,4 @@\n {{0}}\n {END}\n+added\n",
        f'"private_key": "{BEGIN}\\n{{0}}\\n{{1}}\\n{END}\\n"',
        f'key = ("{BEGIN}"\n    "{{0}}"\n    "{{1}}"\n    "{END}")',
    ],
)
def test_a_private_key_is_masked_line_by_line(form):
    assert mask(form.format(KEY_LINE, "Zm9vYg==")) == form.format(MASK, MASK)


@pytest.mark.parametrize(
    "text",
    [
        "password = request.form['password']",
        "connect(user=user, password=new_password2)",
        "secret = hmac_sha256(key, data)",
        "self.token = self.tokens2.next_token",
        "function open(secret: Uint8Array, password: string) {",
        'token = "identifier"',
        'PASSWORD_FIELD = "password"',
        'API_KEY = "API_KEY"',
        'password: "Enter your password"',
        "password: ${{ secrets.PYPI_PASSWORD }}",
        'password = "${DB_PASSWORD}"',
        'url = "?password="+password+"&user="',
        'cache_key = "build-2024-linux-x64"',
        "https://user:${TOKEN}@example.com and ssh://git@example.com:22/a",
        "http://localhost:8080/@scope/name",
        "task-runner-configuration-for-the-build and sk-learn-is-a-fine-library",
        "Fix the Bearer authentication header; password: required",
        f'if line == "{BEGIN}":\n    return parse_private_key(line)\n',
        "Revert 3fce3b5bb0236da2df6d99672afb8a719642eca7",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask(text) == text


def test_the_users_own_key_is_masked(monkeypatch):
    monkeypatch.setenv("TYPESAFE_API_KEY", "an-unusual-shape-of-key")
    assert mask("use an-unusual-shape-of-key here") == f"use {MASK} here"


PARTS = [*TOKENS, BEGIN, END, KEY_LINE, "password", "=", '"', " ", "://a:", "@", "bearer ", "x1"]


@given(st.lists(st.tuples(st.sampled_from("+- "), st.lists(st.sampled_from(PARTS), max_size=6))))
def test_every_line_keeps_its_place_and_sign(lines):
    masked = mask("".join(f"{sign}{''.join(parts)}\n" for sign, parts in lines))
    assert [line[0] for line in masked.splitlines()] == [sign for sign, _ in lines]


@pytest.mark.parametrize(
    "unit",
    ["eyJ", " eyJaaaaaaaaa", "://a:", "password=", "token ", 'key="', "sk-", "curl -u ", BEGIN],
)
def test_hostile_text_takes_linear_time(unit):
    def seconds(length):
        start = time.process_time()
        mask(unit * (length // len(unit)))
        return time.process_time() - start

    assert seconds(100_000) < 30 * seconds(10_000) + 0.05
