import asyncio
import selectors

import pytest

from commit_miner.judge import JudgeError
from commit_miner.judge.gate import Gate, Priority
from commit_miner.judge.jev.settings import JevSettings


class Clock(selectors.DefaultSelector):
    """Jumps to the next timer, so that minutes take no time."""

    now = 1000.0

    def monotonic(self):
        return self.now

    def select(self, timeout=None):
        assert timeout is not None, "Every task is waiting for ever"
        self.now += timeout + 1e-9
        return []


@pytest.fixture
def play(monkeypatch):
    clock = Clock()
    monkeypatch.setattr("commit_miner.judge.gate.time", clock)
    loop = asyncio.SelectorEventLoop(clock)
    loop.time = clock.monotonic
    yield lambda scene: loop.run_until_complete(scene())
    loop.close()


async def call(gate, seconds=0.0, priority=Priority.FIRST, tokens=0, pause=None):
    began = await gate.enter(gate.ticket(priority, tokens))
    await asyncio.sleep(seconds)
    if pause is None:
        gate.succeeded(0)
    else:
        gate.overloaded(began, pause)
    gate.leave()
    return began


def calls(gate, count, **details):
    return asyncio.gather(*(call(gate, **details) for _ in range(count)))


def test_priority_then_arrival_decides(play):
    gate, first, later = Gate(JevSettings(workers=1)), Priority.FIRST, Priority.LATER
    arrivals = [later, later, first, later, first]
    starts = play(lambda: scene(*(call(gate, 1, priority) for priority in arrivals)))
    assert sorted(range(5), key=starts.__getitem__) == [0, 2, 4, 1, 3]


async def scene(*parts):
    return await asyncio.gather(*parts)


def test_a_wave_cuts_once_and_recovery_needs_time_and_successes(play):
    async def story():
        gate = Gate(JevSettings())
        await calls(gate, 8, seconds=0.1, pause=0)
        assert gate.limit == 6
        await calls(gate, 40, seconds=0.1)
        await call(gate, pause=0)
        assert gate.limit == 6
        await asyncio.sleep(5)
        await call(gate, pause=0)
        await asyncio.sleep(60)
        await call(gate)
        assert gate.limit == 5
        await calls(gate, 40, seconds=0.1)
        assert gate.limit == 6
        await calls(gate, 500, seconds=1)
        assert gate.limit == 8

    play(story)


def test_overload_pauses_everyone_and_spaces_the_next_starts(play):
    async def story():
        gate = Gate(JevSettings())
        refused = await call(gate, pause=3)
        first, second = await calls(gate, 2, seconds=1)
        assert first - refused >= 3
        assert second - first >= 0.019

    play(story)


@pytest.mark.parametrize("rate", [{"requests_per_second": 10}, {"tokens_per_second": 5000}])
def test_a_rate_is_kept_and_used_in_full(play, rate):
    gate = Gate(JevSettings(**rate))
    starts = play(lambda: scene(*(call(gate, 0.2, tokens=500) for _ in range(301))))
    assert 29.4 <= max(starts) - min(starts) <= 30.1


def test_a_cancelled_call_gives_up_its_place(play):
    async def story():
        gate = Gate(JevSettings(workers=1))
        await gate.enter(gate.ticket(Priority.FIRST, 0))
        admitted, queued, last = (asyncio.create_task(call(gate)) for _ in range(3))
        await asyncio.sleep(1)
        queued.cancel()
        gate.leave()
        admitted.cancel()
        await last
        assert gate.active == 0

    play(story)


def test_closing_lets_calls_in_flight_finish_and_refuses_the_rest(play):
    async def story():
        gate, refusal = Gate(JevSettings(workers=1)), JudgeError("billing", "No credit")
        outcomes = asyncio.gather(call(gate, 5), call(gate), return_exceptions=True)
        await asyncio.sleep(1)
        gate.close(refusal)
        assert await outcomes == [pytest.approx(1000), refusal]

    play(story)
