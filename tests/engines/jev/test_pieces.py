import pytest
from hypothesis import given
from hypothesis import strategies as st

from commit_miner.engines.hosted import pieces
from commit_miner.engines.hosted.lockfiles import condense
from commit_miner.history import Hunk


@pytest.fixture
def calm():
    """No simulator is needed here."""


def lines_of(text):
    return [line for hunk in Hunk.split(text.encode()) for line in hunk.lines()]


ROWS = st.tuples(st.sampled_from("+- "), st.text("ab é@-\r", max_size=40))


@given(st.lists(st.lists(ROWS, min_size=1, max_size=30), min_size=1, max_size=4))
def test_every_line_is_in_a_piece_with_its_true_numbers(hunks):
    patch = "".join(
        f"@@ -{100 * index + 1},9 +{100 * index + 5},9 @@ f()\n"
        + "".join(f"{sign}{text}\n" for sign, text in rows)
        for index, rows in enumerate(hunks)
    )
    cut = list(pieces.cut_patch(patch.encode(), 200))
    assert {line for text, _ in cut for line in lines_of(text)} == set(lines_of(patch))
    assert sum(changed for _, changed in cut) == sum(x.sign != " " for x in lines_of(patch))
    assert all(len(text) < 400 for text, _ in cut)


def test_pieces_overlap_by_three_lines():
    patch = "@@ -0,0 +1,99 @@\n" + "".join(f"+line {number}\n" for number in range(99))
    first, second, *_ = (lines_of(text) for text, _ in pieces.cut_patch(patch.encode(), 200))
    assert first[-3:] == second[:3]


@pytest.mark.parametrize("separator", [" ", "é"])
def test_a_line_longer_than_a_block_is_sent_whole(monkeypatch, separator):
    monkeypatch.setattr(pieces, "_BLOCK", 1001)
    line = separator.join(f"w{number}" for number in range(2000))
    patch = f"@@ -1,2 +1,2 @@\n-old\n+{line}\n after\n"
    cut = list(pieces.cut_patch(patch.encode(), 5000))
    found = [line for text, _ in cut for line in lines_of(text)]
    assert "".join(part.text for part in found if part.new == 1) == line
    assert found[-1] == (" ", "after", 2, 2)
    assert sum(changed for _, changed in cut) == 2


@pytest.mark.parametrize(
    ("before", "form", "name"),
    [
        ('name = "serde"', 'version = "{}"', "serde"),
        ('    "node_modules/a/node_modules/@b/c": {', '      "version": "{}",', "@b/c"),
        ('            "name": "acme/log",', '            "version": "{}",', "acme/log"),
        ('"@babel/core@^1.0.0", "@babel/core@^1.1":', '  version "{}"', "@babel/core"),
        ('        "flask": {', '            "version": "=={}"', "flask"),
        ('    "Serilog": {', '      "resolved": "{}",', "Serilog"),
        ("      name: http", '    version: "{}"', "http"),
        ("", "  '@vue/shared@{}':", "@vue/shared"),
        ("", "  vite@{}(sass@9.9):", "vite"),
        ("", '    "zod": ["zod@{}", "", {{}}, "sha512-x"],', "zod"),
        ("", "    rack ({})", "rack"),
        ("", "org.a:b:{}=compileClasspath", "org.a:b"),
        ("", '  "plug": {{:hex, :plug, "{}", "x"}},', "plug"),
        ("", '{{<<"jsx">>,{{pkg,<<"jsx">>,<<"{}">>}},0}},', "jsx"),
        ("", '        "zlib/{}#abc",', "zlib"),
    ],
)
def test_a_lockfile_is_told_as_versions(before, form, name):
    patch = f"@@ -1,2 +1,2 @@\n {before}\n-{form.format('1.2.3')}\n+{form.format('1.3.0')}\n"
    assert condense(patch.encode()) == f"{name} 1.2.3 -> 1.3.0"


def test_go_sum_tells_additions_and_removals():
    patch = (
        b"@@ -1 +1,2 @@\n-a.io/x v1.0.0 h1:a=\n+b.io/y v2.1.0 h1:b=\n+b.io/y v2.1.0/go.mod h1:c=\n"
    )
    assert condense(patch) == "a.io/x v1.0.0 removed\nb.io/y v2.1.0 added"


def test_a_change_of_source_alone_is_not_hidden():
    patch = b'@@ -1 +1 @@\n-"resolved": "https://good.test/a"\n+"resolved": "https://evil.test/a"\n'
    assert condense(patch).splitlines()[1:] == [
        '+"resolved": "https://evil.test/a"',
        "downloads from evil.test",
    ]
