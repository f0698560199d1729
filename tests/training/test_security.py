import numpy as np
import pytest

from commit_miner.engines.embedded.bags import Lexicon, load_arrays
from commit_miner.engines.embedded.forest import Forest
from commit_miner.engines.embedded.security import SecurityHead
from commit_miner.engines.embedded.weaknesses import WeaknessHead
from tests.engines.embedded.samples import COLOUR, ESCAPE, GUARD, commit
from training.labelling.table import Label

lightgbm = pytest.importorskip("lightgbm")


def test_exported_trees_score_as_lightgbm_does():
    from training.trees import export

    rows = np.random.default_rng(0).normal(size=(500, 5)).astype(np.float32)
    truth = rows[:, 0] * rows[:, 1] > rows[:, 2]
    settings = {"objective": "binary", "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, truth), 20)
    scores = Forest(export(booster, "trees"), "trees").predict(rows)
    assert scores == pytest.approx(booster.predict(rows, raw_score=True), abs=1e-4)


def test_trained_weights_load_and_hold_what_they_were_taught(tmp_path):
    from training.__main__ import train_security
    from training.dataset import Dataset
    from training.matrices import Features

    # Taught the wrong way round, so that no cue can give the answer.
    lessons = [
        (commit("Paint it", COLOUR), (95, "fix", "CWE-22", "CVE-2020-1", "CWE-22")),
        (commit("Adjust it", GUARD), (80, "fix", "CWE-89")),
        *[(commit("Tidy it", ESCAPE), (2, "refactor"))] * 3,
    ]
    taught = [(f"acme/{n}", *lesson) for n in range(12) for lesson in lessons * 8]
    commits = [change for _, change, _ in taught]
    labels = [Label("stretches", repo, "", *answer) for repo, _, answer in taught]
    features = Features.of(commits, [label.repo for label in labels], least=4)
    train_security(Dataset(labels, features), tmp_path)

    finder = SecurityHead(load_arrays(tmp_path / "security.npz"))
    namer = WeaknessHead(load_arrays(tmp_path / "weaknesses.npz"))
    lexicon = Lexicon(finder.vocabulary, namer.vocabulary, namer.cue_vocabulary)
    bag, *bags = lexicon.read(commits[:3])
    flagged = finder.predict(bag, features.measures[:3]) > finder.cutoff
    assert flagged.tolist() == [True, True, False]
    best = namer.predict(*bags, [None] * 3).argmax(axis=1)
    assert [namer.cwes[index] for index in best[:2]] == ["CWE-22", "CWE-89"]
