"""What rows refer to, each read once and only when it is needed."""

import json
from functools import cached_property

from commit_miner.history.reverts import Fate, fates
from commit_miner.review.records import Scorer, Verdict
from commit_miner.store import encoding
from commit_miner.store.database import Database
from commit_miner.store.scans import Scans
from commit_miner.store.verdicts import Verdicts


class Context:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._scorers: dict[int | None, Scorer | None] = {None: None}
        self._fates: dict[int, dict[str, Fate]] = {}

    @cached_property
    def sources(self) -> dict[int, str]:
        return {key: name for key, (name, _) in Scans(self._database).sources().items()}

    @cached_property
    def verdicts(self) -> dict[str, Verdict]:
        return Verdicts(self._database).standing()

    @cached_property
    def judged(self) -> str:
        """The shas that have a verdict, as a JSON array."""
        return json.dumps(list(self.verdicts))

    def scorer(self, key: int | None) -> Scorer | None:
        if key not in self._scorers:
            [(text,)] = self._database.query("SELECT json FROM scorers WHERE key = ?", [key])
            self._scorers[key] = encoding.decode_scorer(text)
        return self._scorers[key]

    def fate(self, source: int, sha: str) -> Fate | None:
        if source not in self._fates:
            self._fates[source] = fates(Scans(self._database).links(source))
        return self._fates[source].get(sha)
