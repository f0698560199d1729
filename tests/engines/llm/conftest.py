import pytest

FIX = "Fix a heap buffer overflow in the parser (CVE-2024-12345)"
BEFORE = "void parse(char *in, int n) {\n  char buf[8];\n  memcpy(buf, in, n);\n}\n"
GUARD = "if (n > sizeof(buf)) return;"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("commit_miner.judge.client._FIRST_BACKOFF", 0.001)


@pytest.fixture
def history(repo):
    """Twenty commits, of which the newest is a plain security fix."""
    repo.commits(
        [
            ("Add a parser", {"parse.c": BEFORE}),
            *((f"Add feature {n}", {f"{n}.c": f"call({n});\n"}) for n in range(18)),
            (FIX, {"parse.c": BEFORE.replace("  memcpy", f"  {GUARD}\n  memcpy")}),
        ]
    )
    return repo
