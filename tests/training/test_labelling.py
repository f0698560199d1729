import pytest
from click.testing import CliRunner

from tests.repos import Repo
from training.corpus import Corpus
from training.labelling.__main__ import main
from training.labelling.table import FOLDER, SAMPLES, Label, read_labels


@pytest.fixture
def labelling(tmp_path, monkeypatch):
    def labelling(head, *arguments):
        (tmp_path / "repositories.csv").write_text(f"repo,split,head\nacme/shop,train,{head}\n")
        corpus = Corpus(tmp_path / "clones", tmp_path / "cache", tmp_path)
        monkeypatch.setattr("training.labelling.__main__.Corpus", lambda *_: corpus)
        folders = ["clones", "cache", str(tmp_path / "round")]
        CliRunner().invoke(main, [*folders, *arguments], catch_exceptions=False)

    return labelling


def test_answers_to_a_blind_batch_become_labels(tmp_path, labelling):
    repo = Repo(tmp_path / "clones" / "Acme+Shop")
    docs = repo.commit("Explain it", {"README.md": "A shop\n"})
    fix = repo.commit("Check the length", {"cart.c": "if (n > max)\n"})
    labelling(fix, "stretches", "first", "10", "acme/shop")

    batch = (tmp_path / "round/todo/first-000.txt").read_text()
    assert batch == "### 1\nCheck the length\n--- cart.c +1 -0\n@@\n+if (n > max)\n"

    (tmp_path / "round/done").mkdir()
    (tmp_path / "round/done/first-000.txt").write_text("1 40 fix 125\n7 99 fix\nnonsense\n")
    table = tmp_path / "fixes.csv"
    table.write_text(f"repo,sha,advisory,cwe\nAcme/Shop,{fix[:9]},CVE-2020-1,CWE-787\n")
    labelling(fix, "collect", str(table))
    labels = read_labels(*SAMPLES, folder=tmp_path)
    assert set(labels) == {
        Label("stretches", "acme/shop", docs, None, "docs"),
        Label("stretches", "acme/shop", fix, 40, "fix", "CWE-125", "CVE-2020-1", "CWE-787"),
    }
    assert [label.sha for label in labels if label.is_fix] == [fix]


def test_no_dev_or_held_out_repository_is_learned_from():
    rows = [line.split(",") for line in (FOLDER / "repositories.csv").read_text().split()[1:]]
    trained = {repo for repo, split, _ in rows if split == "train"}
    held_out = set((FOLDER.parent / "held-out.txt").read_text().lower().split())
    assert trained.isdisjoint(held_out | {label.repo for label in read_labels("dev")})
    assert {label.repo for label in read_labels("stretches", "chosen", "advisories")} <= trained
