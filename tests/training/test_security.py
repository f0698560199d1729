import numpy as np
import pytest

from commit_miner.engines.embedded.bags import Lexicon, load_arrays
from commit_miner.engines.embedded.features import shapes
from commit_miner.engines.embedded.forest import Forest
from commit_miner.engines.embedded.security import SecurityHead
from commit_miner.engines.embedded.weaknesses import WeaknessHead
from tests.engines.embedded.samples import COLOUR, ESCAPE, GUARD, commit
from tests.repos import Repo, git
from training.corpus import Corpus
from training.sampling import Row, training_rows

lightgbm = pytest.importorskip("lightgbm")


def test_exported_trees_score_as_lightgbm_does():
    from training.trees import export

    rows = np.random.default_rng(0).normal(size=(500, 5)).astype(np.float32)
    truth = rows[:, 0] * rows[:, 1] > rows[:, 2]
    settings = {"objective": "binary", "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(settings, lightgbm.Dataset(rows, truth), 20)
    scores = Forest(export(booster, "trees"), "trees").predict(rows)
    assert scores == pytest.approx(booster.predict(rows, raw_score=True), abs=1e-4)


def test_samples_leave_out_dev_repositories_their_forks_and_twins_of_fixes(tmp_path):
    clones = tmp_path / "clones"
    dev, train = Repo(clones / "acme+dev"), Repo(clones / "acme+train")
    dev_fix = dev.commit("Fix the dev flaw", {"a.c": "dev"})
    git(clones, "clone", "-q", "acme+dev", "other+fork")
    plain = train.commit("Start", {"a.c": "1"})
    fix = train.commit("Check the length", {"a.c": "2"})
    train.commit("Check the length", {"b.c": "2"})
    (tmp_path / "security-repos.csv").write_text("repo,split\nAcme/Dev,dev\n")
    (tmp_path / "security-fixes.csv").write_text(
        f"repo,sha,cwe\nacme/dev,{dev_fix},\nother/fork,{dev_fix},\nacme/train,{fix[:9]},CWE-125\n"
    )
    assert set(training_rows(Corpus(tmp_path, clones, tmp_path / "cache"))) == {
        Row("acme/train", fix, "fix", ("CWE-125",)),
        Row("acme/train", plain, "random"),
    }


def test_trained_weights_load_and_hold_what_they_were_taught(tmp_path):
    from training.__main__ import train_security
    from training.dataset import Dataset
    from training.matrices import Examples

    # Taught the wrong way round, so that no cue can give the answer.
    lessons = [
        (commit("Paint it", COLOUR), "fix", ("CWE-22",)),
        (commit("Adjust it", GUARD), "fix", ("CWE-89",)),
        *[(commit("Tidy it", ESCAPE), "random", ())] * 3,
    ]
    taught = [(f"acme/{n}", *lesson) for n in range(12) for lesson in lessons * 8]
    commits = [change for _, change, _, _ in taught]
    rows = [Row(repo, "", kind, cwes) for repo, _, kind, cwes in taught]
    train_security(Dataset(rows, commits, Examples.of(commits)), tmp_path)

    finder = SecurityHead(load_arrays(tmp_path / "security.npz"))
    namer = WeaknessHead(load_arrays(tmp_path / "weaknesses.npz"))
    bag, *bags = Lexicon(finder.vocabulary, namer.vocabulary, namer.cue_vocabulary).read(
        commits[:3]
    )
    flagged = finder.predict(bag, shapes(commits[:3])) > finder.review_cutoff
    assert flagged.tolist() == [True, True, False]
    best = namer.predict(*bags, [None] * 3).argmax(axis=1)
    assert [namer.cwes[index] for index in best[:2]] == ["CWE-22", "CWE-89"]
