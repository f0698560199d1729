import pytest

from commit_miner.history import Repository, read_commits
from commit_miner.history.presence import Change, Objects
from tests.trace.samples import filler, function, parser, reader

FLAWED, FIXED = parser(), parser(header=64)
GUARD = '    if (header_length > 64)\n        return refuse("header is too long");\n'
COPY = "    memcpy(header_buffer, request->header, header_length);\n"


@pytest.fixture
def presence(repo):
    def check(before, after, tree):
        before, after, tree = (
            f if isinstance(f, dict) else {"a.c": f} for f in (before, after, tree)
        )
        repo.commit("Start", before)
        fix = repo.commit("Fix", after)
        other = repo.commit("Other", tree, branch="other")
        repository = Repository.open(repo)
        with Objects(repository) as objects:
            (commit,) = read_commits(repository, [fix])
            return Change(commit, objects).presence_in(objects.tree(other))

    return check


def drifted(code):
    return code.replace('trace_event("reading header")', "audit(request)")


def renamed(code):
    return code.replace("header_length", "size")


@pytest.mark.parametrize(
    "alter",
    [
        str,
        drifted,
        renamed,
        lambda code: code.replace("\n", "\r\n").replace("    ", "\t"),
        lambda code: code.replace("64)\n        return", "64) return"),
        lambda code: {"lib/http.cc": filler("other") + drifted(code)},
        lambda code: {"a.c": filler("bytes") + reader("cookie"), "b.c": code.split("\n\n")[0]},
    ],
)
@pytest.mark.parametrize(("code", "state"), [(FLAWED, "flawed"), (FIXED, "fixed")])
def test_code_is_judged_wherever_it_is_and_however_it_drifted(presence, alter, code, state):
    assert presence(FLAWED, FIXED, alter(code)).state == state


@pytest.mark.parametrize(
    "code",
    [
        FLAWED.replace(COPY, COPY + GUARD),
        FIXED.replace(GUARD, f"#if 0\n{GUARD}#endif\n"),
        FIXED.replace(GUARD, f"/*\n{GUARD}*/\n"),
        FIXED.replace(GUARD, GUARD.replace("    if", "// if").replace("    return", "// return")),
        FIXED.replace("> 64", "< 64"),
        FIXED.replace("if (header", "if (0 && header"),
        parser(cookie=64),
        function("read_header", "rewritten(request);"),
        {"a.c": FIXED, "copy.c": reader("header")},
    ],
)
def test_what_only_looks_like_the_fix_is_lacking(presence, code):
    assert presence(FLAWED, FIXED, code).is_lacking


def disguised(code):
    """With other names for the function and its variables, which changes nearly every line."""
    return renamed(code).replace("header_buffer", "out").replace("read_header", "take_line")


@pytest.mark.parametrize(("guard", "state"), [(None, "flawed"), (64, "fixed")])
def test_a_function_is_known_under_new_names(presence, guard, state):
    tree = {"a.c": filler("bytes"), "lib/b.c": disguised(reader("header", guard))}
    (hunk,) = presence(FLAWED, FIXED, tree).hunks
    assert (hunk.state, hunk.path, hunk.function) == (state, "lib/b.c", b"take_line")


def test_a_copy_is_known_under_new_names(presence):
    found = presence(FLAWED, FIXED, {"a.c": FIXED, "old.c": disguised(reader("header"))})
    assert (found.state, found.hunks[0].path) == ("partly_fixed", "old.c")


def test_a_check_in_the_next_function_is_not_the_fix(presence):
    steps = ["open_the(door);", "walk_into(room);", "look_around(room);"]
    checked = ["check_the(chair);", "test_the(legs);", "sit_down_on(chair);", "rest_for(a_while);"]
    other = function("second", *checked)
    before, after = (function("first", *steps, *rest) + other for rest in (checked[2:], checked))
    assert presence(before, after, function("first", *steps, "sit(down);") + other).is_lacking


def test_the_hunks_show_which_half_is_fixed(presence):
    found = presence(FLAWED, parser(64, 64), {"moved.c": FIXED})
    assert found.state == "partly_fixed"
    assert [(hunk.state, hunk.path, hunk.line) for hunk in found.hunks] == [
        ("fixed", "moved.c", 6),
        ("flawed", "moved.c", 30),
    ]


def test_code_that_is_nowhere_is_absent(presence):
    assert presence(FLAWED, FIXED, filler("bytes") + reader("cookie")).state == "absent"


def test_code_is_not_absent_while_a_file_is_too_large_to_search(presence):
    assert presence(FLAWED, FIXED, {"all.c": FLAWED + " " * (5 << 20)}).state == "unsure"


def test_a_copy_that_upstream_left_alone_does_not_count(presence):
    before, tree = {"a.c": FLAWED, "twin.c": FLAWED}, {"a.c": FIXED, "renamed.c": FLAWED}
    assert presence(before, FIXED, tree).state == "fixed"


@pytest.mark.parametrize("was_safe", [False, True])
@pytest.mark.parametrize("is_fixed", [False, True])
def test_twins_with_the_same_lines_are_told_apart(presence, was_safe, is_fixed):
    def twins(first, second):
        steps = ["open_the(door);", "walk_into(room);", "look_around(room);", "count_the(chairs);"]
        return "".join(
            function(name, *steps, *["check_the(chairs);"] * safe, *(f"un{s}" for s in steps))
            for name, safe in (("first", first), ("second", second))
        )

    found = presence(twins(was_safe, False), twins(was_safe, True), twins(was_safe, is_fixed))
    assert found.state == ("fixed" if is_fixed else "flawed")


@pytest.mark.parametrize("is_fixed", [False, True])
@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("a.c", FLAWED, FLAWED.replace("memcpy(header", "memmove(header")),
        ("a.c", FLAWED, FLAWED.replace("    normalise_header(header_buffer);\n", "")),
        ("a.c", FLAWED.replace(COPY, COPY + GUARD), FIXED),
        (
            "a.py",
            "def serve(user):\n    if user.is_guest:\n        log(user)\n        check(user)\n",
            "def serve(user):\n    if user.is_guest:\n        log(user)\n    check(user)\n",
        ),
    ],
)
def test_replacing_removing_reordering_and_indenting(presence, name, old, new, is_fixed):
    found = presence({name: old}, {name: new}, {name: drifted(new if is_fixed else old)})
    assert found.state == ("fixed" if is_fixed else "flawed")


def test_tests_comments_and_imports_need_not_come_along(presence):
    after = {"a.c": f"#include <limits.h>\n/* Bounded. */\n{FIXED}", "tests/a.c": filler("test")}
    assert presence(FLAWED, after, FIXED).state == "fixed"
