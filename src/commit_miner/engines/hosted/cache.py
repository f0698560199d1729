"""Answers that were paid for, kept by content, questions, host and resolved model."""

import hashlib
import json
import time
from collections.abc import Mapping
from typing import Any

from commit_miner.engines.interface import AnswerCache
from commit_miner.judge.settings import Settings


def fingerprint(digest: bytes, content: object) -> bytes:
    """`digest` stands for what is asked about the content."""
    return hashlib.sha256(digest + json.dumps(content).encode()).digest()


class ModelCache:
    """An alias can move, so an answer counts only once this run has seen what the alias means."""

    def __init__(self, cache: AnswerCache, settings: Settings) -> None:
        self._cache = cache
        self._host, self._asked = settings.root, settings.model
        # When each name last resolved to each model at this host, keyed `name\nmodel`.
        self._sightings = dict(cache.get(self._key("", b"models")) or {})
        self._known = {sighting.partition("\n")[2] for sighting in self._sightings}
        is_pinned = f"{self._asked}\n{self._asked}" in self._sightings
        self.model = self._asked if is_pinned else None
        """What the name that is asked for resolves to, once that is certain."""

    @property
    def last_model(self) -> str | None:
        """What the name resolved to the last time that it was asked for."""
        seen = [one for one in self._sightings if one.startswith(f"{self._asked}\n")]
        return max(seen, key=self._sightings.__getitem__).partition("\n")[2] if seen else None

    def needs_probe(self, fingerprint: bytes) -> bool:
        """A first scan needs none: nothing could be saved, and its first answer names the model."""
        return self.model is None and any(
            self._cache.get(self._key(model, fingerprint)) for model in self._known
        )

    def is_likely_kept(self, fingerprint: bytes) -> bool:
        """For a forecast, which cannot ask what the name means now."""
        model = self.last_model
        return bool(model and self._cache.get(self._key(model, fingerprint)))

    def recall(self, fingerprint: bytes) -> Mapping[str, Any] | None:
        return self._cache.get(self._key(self.model, fingerprint)) if self.model else None

    def resolved_to(self, model: str) -> None:
        if model != self.model:
            self.model = model
            self._sightings[f"{self._asked}\n{model}"] = time.time()
            self._cache.put(self._key("", b"models"), self._sightings)

    def keep(self, model: str, answers: Mapping[bytes, Mapping[str, Any]]) -> None:
        for fingerprint, answer in answers.items():
            self._cache.put(self._key(model, fingerprint), answer)

    def _key(self, model: str, fingerprint: bytes) -> bytes:
        return hashlib.sha256(ascii((self._host, model)).encode() + fingerprint).digest()
