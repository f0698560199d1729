import asyncio
import sys
import threading

import pytest

from commit_miner.judge import JudgeError
from commit_miner.judge.offline import OfflineJudge, files


def test_without_its_runtime_the_judge_says_why_and_downloads_nothing(monkeypatch, tmp_path, run):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    monkeypatch.setenv("JEV_LOCAL_MODELS", str(tmp_path / "models"))
    for command in (["check", "Is this spam?"], ["download-models"]):
        assert "needs onnxruntime" in run(*command, stdin="Hello", code=1).stderr
    assert not (tmp_path / "models").exists()


def test_a_slow_download_gives_its_progress_and_goes_on(monkeypatch):
    pytest.importorskip("onnxruntime")
    started, released = [], threading.Event()

    def obtain(advance):
        started.append(advance(120_000_000, 470_000_000))
        released.wait(30)
        raise OSError("the test is over")

    async def call_twice(judge):
        for _ in range(2):
            with pytest.raises(JudgeError, match="120 of 470 MB") as caught:
                await judge.load()
            assert caught.value.retryable

    monkeypatch.setattr(files, "obtain", obtain)
    asyncio.run(call_twice(OfflineJudge(patience=0.5)))
    released.set()
    assert len(started) == 1
