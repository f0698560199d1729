"""A language model's endpoint, limits and price."""

from dataclasses import dataclass
from typing import ClassVar

from commit_miner.judge.settings import COMMON_NUMBERS, Numbers, Price, Settings


@dataclass(frozen=True, kw_only=True)
class ChatSettings(Settings):
    url_variable = "OPENAI_BASE_URL"
    model_source = "--llm"
    price_hint = (
        "Set JEV_LLM_USD_PER_MILLION_IN and JEV_LLM_USD_PER_MILLION_OUT to its prices for a "
        "million tokens."
    )
    numbers: ClassVar[Numbers] = {
        **COMMON_NUMBERS,
        "JEV_LLM_INPUT_BYTES": ("input_bytes", 2000, int),
        "JEV_LLM_REPLY_TOKENS": ("reply_tokens", 16, int),
        "JEV_LLM_USD_PER_MILLION_IN": ("usd_per_million", 0, float),
        "JEV_LLM_USD_PER_MILLION_OUT": ("usd_per_million_output", 0, float),
    }

    base_url: str = "https://api.openai.com/v1"
    timeout: float = 300
    """Long, since a model on a laptop answers its waiting calls one by one."""
    input_bytes: int = 16_000
    """The most of a commit that one request shows."""
    reply_tokens: int = 4000
    """The longest reply. A reasoning model's thinking counts too."""
    usd_per_million_output: float | None = None

    @property
    def root(self) -> str:
        return self.url.geturl().removesuffix("/chat/completions")

    def price(self, model: str) -> Price | None:
        read, written = self.usd_per_million, self.usd_per_million_output
        if read is not None and written is not None:
            return Price(read, written)
        return Price(0.0) if self.is_loopback and read is written is None else None
