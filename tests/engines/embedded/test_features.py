import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from commit_miner.engines.embedded import features
from commit_miner.engines.embedded.bags import Bag, Lexicon
from commit_miner.engines.embedded.features import HASH_BITS, Field, distinct, extract
from commit_miner.engines.embedded.tokens import CODE, PROSE, Tokenized, digest
from commit_miner.history import FileChange, Role
from tests.engines.embedded.samples import ESCAPE, GUARD, commit, file


def keys(*commits):
    return distinct(np.concatenate(list(extract(commits))))


def fields_of(word, change):
    wanted = digest(Tokenized.of(word.encode(), CODE).words, HASH_BITS)[0]
    found = keys(change)
    return {Field(key >> HASH_BITS) for key in found[found % (1 << HASH_BITS) == wanted].tolist()}


def cut(text, alphabet):
    tokens = Tokenized.of(text.encode(), alphabet)
    return [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]


def test_code_is_cut_into_words_operators_and_brackets():
    assert cut("if (maxLen>=buf_size))", CODE) == [
        "if",
        "(",
        "max",
        "Len",
        ">=",
        "buf",
        "size",
        ")",
        ")",
    ]


def test_prose_ignores_case_hyphens_endings_and_the_value_of_long_numbers():
    one, other = (
        Tokenized.of(text, PROSE).words.tolist()
        for text in (
            b"Sanitize out-of-bounds CVE-2020-1234",
            b"sanitizing OUT of bounds cve 1999 4321",
        )
    )
    assert one == other


@pytest.mark.parametrize(
    ("word", "field"),
    [
        ("gained", Field.ADDED),
        ("again", Field.ADDED),
        ("lost", Field.REMOVED),
        ("moved", Field.EDITED),
        ("near", Field.CONTEXT),
        ("outer", Field.FUNCTION),
        ("checked", Field.TEST),
        ("told", Field.DOCS),
        ("pinned", Field.OTHER),
    ],
)
def test_a_word_gets_the_field_of_what_happened_to_it(word, field):
    change = commit(
        "",
        file("a.c", " near gained", "-lost moved again", "+again gained again", function="outer"),
        file("b.c", "+moved"),
        file("tests/a.c", "+checked"),
        file("README.md", "+told"),
        file("Cargo.lock", "+pinned"),
    )
    assert fields_of(word, change) == {field}


def test_a_line_cut_between_slices_keeps_its_sign(monkeypatch):
    monkeypatch.setattr(features, "_SLICE", 64)
    assert fields_of("last", commit("", file("a.c", "+" + "x " * 200 + "last"))) == {Field.ADDED}


patches = st.lists(st.sampled_from([*"+- \n\n@(=_aB1é\0", "if", "@@ "])).map("".join)
changes = st.builds(
    lambda message, patch, role: commit(message, FileChange("a", role, patch=patch.encode())),
    st.text(max_size=30),
    patches,
    st.sampled_from(Role),
)


@given(st.lists(changes, min_size=2, max_size=4))
@settings(max_examples=100, derandomize=True, deadline=None)
def test_features_do_not_depend_on_the_batch(batch):
    together = keys(*batch)
    for index, change in enumerate(batch):
        own = together[together >> 32 == index] & 0xFFFFFFFF
        assert own.tolist() == keys(change).tolist()


def test_a_bag_holds_each_known_feature_once():
    known = keys(commit("Check length", GUARD)).astype(np.uint32)
    (bag,) = Lexicon(known).read([commit("Other", ESCAPE), commit("Check length", GUARD, GUARD)])
    second = bag.columns[bag.cells >= len(Field)]
    assert second.tolist() == list(range(len(known)))
    assert bag.sizes[0].sum() < len(known) / 2


def test_a_lexicon_finds_what_each_vocabulary_holds_however_crowded_its_buckets():
    random = np.random.default_rng(0)
    vocabularies = [np.unique(random.integers(0, 20_000, 300, np.uint32)) for _ in range(3)]
    asked = np.arange(30_000, dtype=np.uint64)
    for vocabulary, bag in zip(vocabularies, Lexicon(*vocabularies).bags(asked, 1), strict=True):
        assert bag.columns.tolist() == list(range(len(vocabulary)))


@pytest.mark.parametrize("rows", [0, 1, 255, 256, 257, 5000])
def test_weights_of_one_byte_add_up_exactly(rows):
    random = np.random.default_rng(rows)
    weights = np.array([[-128, 127, 0, -1] * 2, [-128, 127, 5, 9] * 2], np.int8)
    bag = Bag(1, np.sort(random.integers(0, 3, rows)), random.integers(0, 2, rows))
    assert (bag.reduce(np.add, weights) == bag.reduce(np.add, weights.astype(np.float32))).all()
