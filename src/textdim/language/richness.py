"""MTLD and Summer's index, equal to those of lexicalrichness, which takes seconds to import."""

import math
import string
from collections.abc import Iterable

from textdim.language.values import Values

MTLD_THRESHOLD = 0.72

_SEPARATE_WORDS = str.maketrans(
    dict.fromkeys(string.punctuation, " ") | dict.fromkeys(string.digits + "-–—", "")
)


def lexical_richness(text: str) -> Values:
    words = text.lower().translate(_SEPARATE_WORDS).split()
    if len(words) < 2 or not any(map(str.isalpha, text)):
        return {"mtld": None, "summer": None}
    distinct = len(set(words))
    forward, backward = _mtld_factors(words), _mtld_factors(reversed(words))
    return {
        "mtld": (len(words) / forward + len(words) / backward) / 2,
        "summer": _log_log(distinct) / _log_log(len(words)) if distinct > 1 else None,
    }


def _mtld_factors(words: Iterable[str]) -> float:
    """How many stretches it takes for the TTR to fall to the threshold, the last in part."""
    factors = 0.0
    seen: set[str] = set()
    length = 0
    for word in words:
        seen.add(word)
        length += 1
        if len(seen) / length <= MTLD_THRESHOLD:
            factors += 1
            seen, length = set(), 0
    if length:
        factors += (1 - len(seen) / length) / (1 - MTLD_THRESHOLD)
    return factors or 1.0  # A text with no repeated word is one stretch.


def _log_log(count: int) -> float:
    return math.log(math.log(count))
