"""Jev's address, limits and list prices."""

from dataclasses import dataclass
from typing import ClassVar

from commit_miner.judge.settings import COMMON_NUMBERS, Numbers, Price, Settings

_LIST_PRICES = dict.fromkeys(("jev-1.14.0", "jev-1.13.0", "jev-1.12"), Price(0.042))
_ALIASES = dict.fromkeys(("jev-latest", "jev-preview"), "jev-1.14.0")


@dataclass(frozen=True, kw_only=True)
class JevSettings(Settings):
    url_variable = "TYPESAFE_BASE_URL"
    model_source = "JEV_MODEL"
    price_hint = "Set JEV_USD_PER_MILLION to its price for a million input tokens."
    numbers: ClassVar[Numbers] = {
        **COMMON_NUMBERS,
        "JEV_REQUEST_QUESTIONS": ("request_questions", 1, int),
        "JEV_REQUEST_TOKENS": ("request_tokens", 1024, int),
        "JEV_STATE_TOKENS": ("state_tokens", 1024, int),
        "JEV_USD_PER_MILLION": ("usd_per_million", 0, float),
    }

    base_url: str = "https://api.typesafe.ai"
    model: str = "jev-latest"
    request_questions: int = 1000
    request_tokens: int = 65_536
    """For the state and all questions."""
    state_tokens: int = 32_768
    """For the state and the longest question."""

    @property
    def root(self) -> str:
        prefix = self.url.path.removesuffix("/systemone").removesuffix("/v1")
        return self.url._replace(path=prefix).geturl()

    def price(self, model: str) -> Price | None:
        given = self.usd_per_million
        return _LIST_PRICES.get(model) if given is None else Price(given)

    def expected_price(self, asked: str) -> Price | None:
        return self.price(_ALIASES.get(asked, asked))

    def has_fixed_price(self, asked: str) -> bool:
        return asked not in _ALIASES
