"""One state, as the two models read it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from commit_miner.judge.errors import JudgeError
from commit_miner.judge.offline.encoders import Embedder, Entailer, Floats
from commit_miner.judge.questions import Text

_WHOLE_TOKENS = 384
_WINDOW_TOKENS = 96
_STATEMENT_TOKENS = 120
_CLOSEST_WINDOWS = 3
_REMEMBERED_OPTIONS = 2048
# From the best place to cut a text to the worst.
_BREAKS = (r"\n\s*\n", r"\n|[.?!] ", r"[,;]", r"\s", r"(?s).{1,16}")
_JSON_START = re.compile(r'\s*(\[\s*)?[{\[]\s*"')


class Encoders:
    def __init__(self, embedder: Embedder, entailer: Entailer) -> None:
        self.embedder, self.entailer = embedder, entailer
        self.embed_option = lru_cache(_REMEMBERED_OPTIONS)(embedder.embed)


@dataclass
class Premise:
    """A text too long to read whole is cut into windows. The embedder reads every one, and the
    entailer, which is ten times slower, those closest to each statement."""

    encoders: Encoders
    text: str
    is_record: bool
    checkpoint: Callable[[], None]
    """Raises once nobody waits for the answer."""

    @classmethod
    def of(cls, encoders: Encoders, state: Text, checkpoint: Callable[[], None]) -> "Premise":
        text = state if isinstance(state, str) else json.dumps(state, ensure_ascii=False)
        return cls(encoders, text, bool(_JSON_START.match(text)), checkpoint)

    @cached_property
    def tokens(self) -> int:
        return self.encoders.entailer.count(self.text)

    @cached_property
    def windows(self) -> list[str]:
        return [self.text] if self.tokens <= _WHOLE_TOKENS else list(self._cut(self.text, _BREAKS))

    def embedded(self, texts: Sequence[str]) -> Floats:
        return self._each(self.encoders.embed_option, texts)

    def closeness(self, texts: Sequence[str]) -> Floats:
        """Each text's cosine with its closest window."""
        return np.asarray((self.embedded(texts) @ self._vectors.T).max(1))

    def support(self, statements: Sequence[str]) -> Floats:
        """Each statement's log-odds of being borne out, in the window that does so best."""
        entailer = self.encoders.entailer
        if too_long := [one for one in statements if entailer.count(one) > _STATEMENT_TOKENS]:
            raise JudgeError(
                "too_large",
                f"The offline judge cannot read this much wording: {too_long[0][:60]}…",
                "Keep each question, option and level under about 80 words, or set an API key.",
            )
        self.checkpoint()
        if len(self.windows) == 1:
            return entailer.support(self.text, statements)
        support = np.full(len(statements), -np.inf)
        closest = np.argsort(-self.embedded(statements) @ self._vectors.T)[:, :_CLOSEST_WINDOWS]
        for window in np.unique(closest):
            self.checkpoint()
            asked = np.flatnonzero((closest == window).any(1)).tolist()
            found = entailer.support(self.windows[window], [statements[i] for i in asked])
            support[asked] = np.maximum(support[asked], found)
        return support

    @cached_property
    def _vectors(self) -> Floats:
        return self._each(self.encoders.embedder.embed, self.windows)

    def _each(self, embed: Callable[[str], Floats], texts: Sequence[str]) -> Floats:
        vectors = []
        for text in texts:
            self.checkpoint()
            vectors.append(embed(text))
        return np.array(vectors)

    def _cut(self, text: str, breaks: Sequence[str]) -> Iterator[str]:
        ends = [found.end() for found in re.finditer(breaks[0], text)]
        window, held = "", 0
        for start, end in zip([0, *ends], [*ends, len(text)], strict=True):
            size = self.encoders.entailer.count(piece := text[start:end])
            if held and held + size > _WINDOW_TOKENS:
                yield window
                window, held = "", 0
            if size > _WINDOW_TOKENS and breaks[1:]:
                yield from self._cut(piece, breaks[1:])
            else:
                window, held = window + piece, held + size
        if held:
            yield window
