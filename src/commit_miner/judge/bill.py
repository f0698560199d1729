"""What a call was billed."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Bill:
    """`cost` is in US dollars, and None where the price is unknown."""

    input_tokens: int = 0
    output_tokens: int = 0
    cost: float | None = 0.0

    def __add__(self, other: "Bill") -> "Bill":
        return Bill(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            None if self.cost is None or other.cost is None else self.cost + other.cost,
        )
