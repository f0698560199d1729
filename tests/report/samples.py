"""Histories that the tests of every format share."""

from tests.repos import START
from tests.scanning.test_shipping import CVE, code

DAY = 86_400
XSS, OVERFLOW, DOUBTFUL = "Escape titles", "Check the length", "Tighten the parser"
BUG, FEATURE, FAILED, PENDING = "Fix paging", "Add search", "Rework the cache", "Tune the pool"
REVERT, RELAND = f'Revert "{BUG}"', f'Reapply "{BUG}"'
SCRIPT = {
    XSS: {"security_fix": 0.97, "cwe_79": 0.9, "bug_fix": 0.8},
    OVERFLOW: {"security_fix": 0.8, "cwe_787": 0.7},
    DOUBTFUL: {"security_fix": 0.7},
    BUG: {"bug_fix": 0.9, "boundary": 0.7},
    FEATURE: {"change_feature": 0.9, "security_fix": 0.5},
    FAILED: "failed",
    PENDING: "pending",
}

ANNOUNCED, SILENT, FROM_FORK = "Check `head` first", "Check the body", "Merge commit from fork"
SHIPPED_SCRIPT = {
    ANNOUNCED: {"security_fix": 0.9, "cwe_79": 0.9},
    FROM_FORK: {"security_fix": 0.8},
    "Update dependencies": {"change_dependency": 0.9},
    "release version 1.1": {"change_docs": 0.9},
    FEATURE: {"change_feature": 0.9},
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


def build_releases(repo):
    """A fix that 1.0.1 has as a backport, a silent fix in 1.1, and an unreleased feature."""
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    repo.git("tag", "v1.0", start := repo.commit("Start", {"a.c": code()}))
    fixed, stable = {"a.c": code("head")}, {"branch": "stable", "parents": [start]}
    shas = {
        "fix": repo.commit(ANNOUNCED, fixed),
        "silent": repo.commit(f"{FROM_FORK}\n\n{SILENT}", {"a.c": code("head", "body")}),
        "pick": repo.commit(f"{ANNOUNCED}\n\n{CVE}", fixed, **stable),
    }
    repo.git("tag", "v1.0.1", shas["pick"])
    repo.commit("Merge stable", parents=[shas["silent"], shas["pick"]])
    repo.commit("Update dependencies", {"uv.lock": "new\n"})
    repo.git("tag", "v1.1", repo.commit("release version 1.1", {"CHANGES": "1.1\n"}))
    repo.commit(FEATURE, {"search.c": "search();\n"})
    return shas
