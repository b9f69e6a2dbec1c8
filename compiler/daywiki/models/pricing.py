"""What a request would cost, before it is made."""

from typing import NamedTuple

from daywiki.wiki.settings import ModelSettings


class _DollarsPerMillionTokens(NamedTuple):
    input: float
    output: float


_LIST_PRICES = {
    "sonnet": _DollarsPerMillionTokens(3, 15),
    "opus": _DollarsPerMillionTokens(5, 25),
    "haiku": _DollarsPerMillionTokens(1, 5),
}
_BYTES_PER_TOKEN = 3


def estimate_usd(settings: ModelSettings, input_bytes: int, output_bytes: int) -> float | None:
    """A rough list price, or None where the price is unknown."""
    model = settings.model.lower() or "sonnet"
    price = next((price for family, price in _LIST_PRICES.items() if family in model), None)
    if settings.backend != "claude" or price is None:
        return None
    return (input_bytes * price.input + output_bytes * price.output) / _BYTES_PER_TOKEN / 1e6
