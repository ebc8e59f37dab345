"""How much a generated text repeats itself."""

from collections.abc import Sequence


def repetition(ids: Sequence[int]) -> float | None:
    """The share of token trigrams that occurred earlier in the text."""
    trigrams = list(zip(ids, ids[1:], ids[2:], strict=False))
    return 1 - len(set(trigrams)) / len(trigrams) if trigrams else None
