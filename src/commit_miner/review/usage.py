"""What an engine has spent."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any


@dataclass(frozen=True)
class ModelUsage:
    """What one resolved model was asked, with the price that held at the time."""

    model: str
    requests: int
    input_tokens: int
    output_tokens: int
    usd: float | None
    """None when the model's price is unknown, which is not the same as free."""
    usd_per_million_input: float | None = None

    def __add__(self, other: "ModelUsage") -> "ModelUsage":
        return replace(
            self,
            requests=self.requests + other.requests,
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            usd=None if self.usd is None or other.usd is None else self.usd + other.usd,
        )


@dataclass(frozen=True)
class Usage:
    models: tuple[ModelUsage, ...] = ()
    cache_hits: int = 0
    most_usd: float = 0.0
    """What counts against a cap: known costs, and the highest cost of each unanswered call."""

    @classmethod
    def from_json(cls, saved: Mapping[str, Any]) -> "Usage":
        """The inverse of `asdict`. Scans of the first release have no `most_usd`."""
        models = tuple(ModelUsage(**model) for model in saved["models"])
        known = sum(model.usd or 0 for model in models)
        return cls(models, saved["cache_hits"], saved.get("most_usd", known))

    def __bool__(self) -> bool:
        """Whether a host was asked, or its cached answers were."""
        return bool(self.models or self.cache_hits)

    @property
    def requests(self) -> int:
        return sum(model.requests for model in self.models)

    @property
    def input_tokens(self) -> int:
        return sum(model.input_tokens for model in self.models)

    @property
    def usd(self) -> float | None:
        costs = [model.usd for model in self.models]
        return None if None in costs else sum(filter(None, costs))

    def __add__(self, other: "Usage") -> "Usage":
        models: dict[tuple[str, float | None], ModelUsage] = {}
        for model in self.models + other.models:
            key = (model.model, model.usd_per_million_input)
            models[key] = models[key] + model if key in models else model
        hits, most_usd = self.cache_hits + other.cache_hits, self.most_usd + other.most_usd
        return Usage(tuple(models.values()), hits, most_usd)
