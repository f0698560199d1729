"""What we know of each weakness before seeing an example of it."""

import tomllib
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from scipy import sparse

from commit_miner.engines.embedded.bags import Vocabulary, look_up
from commit_miner.engines.embedded.features import HASH_BITS, Field, prose_features
from commit_miner.engines.embedded.tokens import PROSE, Tokenized, digest, pairs

_TABLES = tomllib.loads(Path(__file__).with_name("cues.toml").read_text())
WORDS = {f"CWE-{number}": text.split(", ") for number, text in _TABLES["words"].items()}
FAMILIES = [{f"CWE-{number}" for number in family} for family in _TABLES["families"].values()]
COVERED_BY = {f"CWE-{n}": f"CWE-{wide}" for wide, all_ in _TABLES["covers"].items() for n in all_}


def number(cwe: str) -> int:
    return int(cwe.removeprefix("CWE-"))


def ids(cues: Iterable[str], fields: Sequence[Field]) -> np.ndarray:
    """The feature that each cue gives in each field."""
    found = []
    for cue in cues:
        tokens = Tokenized.of(cue.encode(), PROSE)
        words, _, in_prose = prose_features(tokens)
        in_code = digest(pairs(tokens.words), HASH_BITS)
        for field in fields:
            couple = in_prose if field <= Field.PATH else in_code
            found.append(field << HASH_BITS | int((couple if len(couple) else words)[0]))
    return np.array(found, np.uint32)


def everywhere() -> Vocabulary:
    return np.unique(ids((cue for cues in WORDS.values() for cue in cues), list(Field)))


def counter(vocabulary: Vocabulary, fields: Sequence[Field]) -> sparse.csr_matrix:
    """A matrix of features by CWEs, with a one where the feature is a cue in those fields."""
    table = sparse.lil_matrix((len(vocabulary), len(WORDS)), dtype=np.float32)
    for index, cues in enumerate(WORDS.values()):
        columns, is_known = look_up(vocabulary, ids(cues, fields))
        table[np.unique(columns[is_known]), index] = 1
    return table.tocsr()
