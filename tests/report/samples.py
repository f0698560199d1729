"""Histories that the tests of every format share."""

from tests.repos import START

DAY = 86_400
XSS, OVERFLOW, DOUBTFUL = "Escape titles", "Check the length", "Tighten the parser"
BUG, FEATURE, FAILED, PENDING = "Fix paging", "Add search", "Rework the cache", "Tune the pool"
REVERT, RELAND = f'Revert "{BUG}"', f'Reapply "{BUG}"'
SCRIPT = {
    XSS: {"security_fix": 0.97, "cwe_79": 0.9, "bug_fix": 0.8},
    OVERFLOW: {"security_fix": 0.8, "cwe_787": 0.7},
    DOUBTFUL: {"security_fix": 0.9},
    BUG: {"bug_fix": 0.9, "boundary": 0.7},
    FEATURE: {"change_feature": 0.9, "security_fix": 0.5},
    FAILED: "failed",
    PENDING: "pending",
}

HOSTILE = [
    "</script><script>window.hacked = 1</script><!--",
    "<img src=x onerror='window.hacked=1'> &amp; &#64;team $script ${style}",
    "[click](https://example.com) ![i](x) **bold** _it_ ~~gone~~ `code` | cell \\",
    "@octocat fixes #12 GH-3 org/repo#4 www.example.com a@example.com :tada: $x$",
    "``@a`` `@b <b>@c</b>",
    '=HYPERLINK("x") ##[error]boom',
    "# heading",
    "right \u202eto left\u2066 \x1b[31m red \x07",
]


def build_project(repo):
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    shas = {}

    def commit(subject, files, body=""):
        time = START + 40 * DAY * len(shas)
        shas[subject] = repo.commit(f"{subject}\n\n{body}", files, time=time)

    commit(FEATURE, {"view.py": "def title(text):\n    return text\n", "page.c": "int n = 0;\n"})
    commit(OVERFLOW, {"copy.c": "if (size > MAX) return;\n"})
    commit(XSS, {"view.py": "def title(text):\n    return escape(text)\n"}, "Seen in the\nwild.")
    commit(DOUBTFUL, {"parse.c": "strict();\n", "logo.png": b"\x89PNG\0\0"})
    commit(BUG, {"page.c": "int n = 1;\n"})
    commit(REVERT, {"page.c": "int n = 0;\n"}, f"This reverts commit {shas[BUG]}.")
    commit(RELAND, {"page.c": "int n = 1;\n"}, f"This reverts commit {shas[REVERT]}.")
    commit(FAILED, {"cache.c": "cache();\n"})
    commit(PENDING, {"pool.c": "pool();\n"})
    return shas
