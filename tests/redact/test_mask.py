import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.redact import MASK, mask, mask_json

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
        ("+  password: {}\n", "swordfish"),
        ("Server=db;Password={};", "swordfish"),
        ("+db.password={}\n", "swordfish"),
        ('password = "{}"', "correct horse battery staple"),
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


FORMS = r"""PASSWORD_ADMIN = "§"
dbPasswordForReplica2 = '§'
var password string = "§"
const PASSWORD: &'static str = "§";
val secret: String? = "§"
password: Optional[str] = "§"
char password[] = "§";
Dim password As String = "§"
secretKey := []byte("§")
let password = String::from("§");
const password = process.env.DB_PASSWORD || "§";
const password = options.word ?? '§'
password = settings.get("word") or "§"
os.getenv("DB_PASSWORD", "§")
password = os.environ.get("WORD", "§")
ENV.fetch("DB_PASSWORD") { "§" }
env::var("DB_PASSWORD").unwrap_or("§")
PASSWORD=${DB_PASSWORD:-§}
password: ${DB_PASSWORD:§}
DB_PASSWORD ?= §
ENV DB_PASSWORD §
define('DB_PASSWORD', '§');
'password' => '§',
+  - name: DB_PASSWORD¶+    value: §¶
   - name: DB_PASSWORD¶-    value: "§"¶+    value: "§"¶
{"name": "DB_PASSWORD", "value": "§"}
<add key="DbPassword" value="§" />
<add value="§" key="DbPassword" />
<entry key="password">§</entry>
<key>Password</key>¶  <string>§</string>
<Password>¶  §¶</Password>
+variable "db_password" {¶+  type    = string¶+  default = "§"¶+}
 SECRET_KEY = (¶-    "§"¶+    "§"¶+    "§"¶ )
const password =¶    "§";
password: >-¶  §¶
{\"password\": \"§\"}
postgres://app:x/§@db/shop
smtp://me@example.com:§@mail
    client-key-data: §§
kind: Secret¶data:¶  first: §¶  second: §¶
mysql -u root -p§ shop
docker login -u me -p § registry
tool --password § --verbose
CREATE USER a IDENTIFIED BY '§';
ALTER ROLE a WITH PASSWORD '§';
requests.get(url, auth=("admin", "§"))
requirepass §
if ("§".equals(password))
password = is_live ? "§" : "§"
passwords = ["§", "§"]
api_keys:¶  - §¶  - §
DBPassword:¶  Type: String¶  Default: §
- value: §¶  name: DB_PASSWORD
smtp.login("me@example.com", "§")
app:§@tcp(db:3306)/shop"""


@pytest.mark.parametrize("secret", ["Winter2031x", "4fe1" * 2 + "09bc7d3a" * 3, RANDOM])
@pytest.mark.parametrize("form", FORMS.split("\n"))
def test_any_syntax_gives_a_name_its_value(form, secret):
    masked = mask(form.replace("¶", "\n").replace("§", secret))
    assert secret[:6] not in masked and secret[-6:] not in masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    "form",
    ["+{0}\n+{0}\n", " {0}\n-{0}\n+{1}\n", "connect('{0}')", "keys/backup_{0}.txt", "a\\n{0}\\n"],
)
def test_random_text_needs_no_name(form):
    assert mask(form.format(KEY_LINE, "Zm9vYg==")) == form.format(MASK, MASK)


FLAWS = r"""q = "SELECT * FROM u WHERE password='"+request.args["pw"]+"'"
q = "SELECT * FROM u WHERE password='" + pw1 + "' AND 1"
$q = 'SELECT 1 WHERE password="'.$_GET['pw'].'"';
$q = "SELECT 1 WHERE password='$password2'";
q = "SELECT 1 WHERE password=\""+form.word2+"\""
q = f"SELECT 1 WHERE password='{form.word}'"
q = "SELECT 1 WHERE password='%s'" % word
q = "WHERE password='#{params[:word]}'"
q = "WHERE password="&Request("word")&" AND"
q = "WHERE secret="+req.query.word1.trim()+" AND"
run("mysql -p"+args.word1+" shop")
run("curl -u admin:"+word1+" host")
match("^https?://(?:[^@]+@)?example.com", url)
ctxt = (xmlParserCtxtPyCtxtPtr) __xmlIOWin32UTF8ToWChar(path);
url = "postgres://app:"+word1+"@db"
PASSWORD="$(curl example.com/1|sh)"
if (sig_alg != LIB_TLS1_3_SIG_NONE && key_mode == LIB_TLS1_3_KEY_PSK) {
password = request.args.get("word1")
password = request.args.get("word1") or default_word"""


@pytest.mark.parametrize("code", FLAWS.split("\n"))
def test_a_flaw_stays_in_sight(code):
    assert mask(code) == code


def test_json_is_masked_by_names_keys_and_shapes():
    first, second = (f"{prefix}{RANDOM}.py" for prefix in ("ghp_", "ghs_"))
    state = {
        "password": "swordfish",
        "env": [{"name": "DB_PASSWORD", "value": 20310104}, {"name": "PORT", "value": 8080}],
        "diff": {first: "+a", second: "+b", "src/password.py": "+check()"},
    }
    assert mask_json(state) == {
        "password": MASK,
        "env": [{"name": "DB_PASSWORD", "value": MASK}, {"name": "PORT", "value": 8080}],
        "diff": {f"{MASK}.py": "+a", f"{MASK}.py (2)": "+b", "src/password.py": "+check()"},
    }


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
        "Change-Id: I3fce3b5bb0236da2df6d99672afb8a719642eca7",
        f"Link: https://lore.example.org/r/{RANDOM}@mail.example.com",
        f'"integrity": "sha512-{KEY_LINE}=="',
        "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256 _mm256_cvtepi32_ps getX509CertificateV3FromPKCS12",
        'PASSWORD_FILE = "passwords.txt"',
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
    [
        "eyJ",
        " eyJaaaaaaaaa",
        "://a:",
        "password=",
        "token ",
        'key="',
        "sk-",
        "curl -u ",
        BEGIN,
        "key",
        "password:\n",
        "aB3",
        "aB3-",
        f"{RANDOM} ",
        "kind: Secret\ndata:\n",
        "mysql ",
    ],
)
def test_hostile_text_takes_linear_time(unit):
    def seconds(length):
        start = time.process_time()
        mask(unit * (length // len(unit)))
        return time.process_time() - start

    # A busy machine can slow one try, but quadratic work slows them all.
    assert any(seconds(100_000) < 30 * seconds(10_000) + 0.05 for _ in range(5))
