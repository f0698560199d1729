"""From a commit to a language model's review of it."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from typing import cast

from commit_miner.engines.combining import SURE
from commit_miner.engines.hosted.asking import Answered
from commit_miner.engines.hosted.excerpts import excerpt
from commit_miner.engines.hosted.payload import Payload, View
from commit_miner.engines.interface import Job
from commit_miner.engines.llm.asking import ChatAsker
from commit_miner.engines.llm.fitted import CUTOFF, CWE_ACCURACY
from commit_miner.engines.llm.prompt import Opinion, one_line, parse_opinion, prompt_for
from commit_miner.judge import JudgeError
from commit_miner.judge.chat.prompt import Prompt
from commit_miner.review.records import Review, Scorer, Section
from commit_miner.review.taxonomy import CWES, OTHER_SECURITY

_IDS = {cwe.cwe: cwe.id for cwe in CWES}
CUTOFFS = {"security_fix": CUTOFF, **dict.fromkeys([*_IDS.values(), OTHER_SECURITY.id], 0.2)}

_LEAST_DOUBT = 0.01
_LONGEST_QUOTE = 120


class ChatReviewer:
    def __init__(self, job: Job, asker: ChatAsker) -> None:
        self.asker = asker
        self._job = job

    def groups(self) -> Generator[list[Payload], None, None]:
        with closing(self._job.read()) as commits:
            yield from ([Payload.of(commit, self._job.rules)] for commit in commits)

    async def review(self, payloads: Sequence[Payload]) -> list[Review]:
        (payload,) = payloads
        try:
            return [self._reviewed(payload, *await self._ask(payload))]
        except JudgeError as error:
            return [] if self.asker.has_stopped_the_run(error) else [payload.failed(error)]

    async def _ask(self, payload: Payload) -> tuple[View, Answered]:
        views = []

        def build(capacity: int) -> tuple[Prompt, object]:
            views.append(view := excerpt(payload, capacity))
            return prompt_for(view.subject), view.identity

        answered = await self.asker.ask(build, parse_opinion)
        return views[-1], answered

    def _reviewed(self, payload: Payload, view: View, answered: Answered) -> Review:
        opinion = cast(Opinion, answered.answers)
        chance = min(max(opinion["probability"], _LEAST_DOUBT), 1 - _LEAST_DOUBT)
        category, read = opinion["category"], sum(piece.changed for piece in view.pieces)
        evidence = tuple(Section(piece.path, piece.text) for piece in view.pieces)
        places = "; ".join(_places(opinion["lines"], evidence))
        explanation = opinion["explanation"] + (f" See {places}" if places else "")
        return payload.review(
            scorer=Scorer("llm", answered.model, CUTOFFS, SURE).at(self._job.threshold),
            probabilities={
                "security_fix": chance,
                _IDS.get(category, OTHER_SECURITY.id): chance * CWE_ACCURACY,
            },
            cwe_ranking=tuple(dict.fromkeys(filter(None, (*opinion["cwes"], category)))),
            coverage=payload.coverage(read, read, is_whole=view.is_whole),
            warnings=() if view.is_whole else (_part_read(payload, view, read),),
            explanation=explanation.strip() or None,
            evidence=evidence,
        )


def _places(quotes: Sequence[str], evidence: Sequence[Section]) -> Iterator[str]:
    """Where each quoted line is. One that is not among the changed lines was made up."""
    wanted = {text for quote in quotes for text in (quote, quote[1:].strip() * (quote[:1] in "+-"))}
    wanted.discard("")
    for section in evidence:
        for line in (line for hunk in section.hunks() for line in hunk.lines()):
            if line.sign != " " and (text := " ".join(line.text.split())) in wanted:
                wanted.remove(text)
                place = f"{section.path}:{line.new or line.old}"
                yield f"{one_line(place, 200)} `{line.sign}{one_line(text, _LONGEST_QUOTE)}`"


def _part_read(payload: Payload, view: View, read: int) -> str:
    files = len({piece.path for piece in view.pieces})
    message = "" if view.subject["message"] == payload.message else ", and the message's start"
    return (
        f"The language model read {read:,} of {payload.lines_to_send:,} changed source lines, in "
        f"{files:,} of {len(payload.code) + len(payload.lockfiles):,} files{message}."
    )
