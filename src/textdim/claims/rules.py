"""A rule names the values that would bear a claim out. An interval then gives the verdict."""

import math
from typing import Literal

Rule = Literal[
    "uncorrelated", "weak", "correlation", "mean", "count", "positive", "negative", "sign", "bounds"
]
Target = float | tuple[float | None, float | None] | None
Region = tuple[float, float]

REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_TESTED = VERDICTS = (
    "reproduced",
    "not reproduced",
    "inconclusive",
    "not tested",
)
ABSOLUTE: tuple[Rule, ...] = ("correlation", "mean", "count", "bounds")
"""Rules about the paper's own values, which other models and data need not meet."""

_FIXED: dict[Rule, Region] = {
    "uncorrelated": (-0.1, 0.1),
    "weak": (-0.3, 0.3),
    "positive": (0, math.inf),
    "negative": (-math.inf, 0),
}


def region(rule: Rule, target: Target) -> Region:
    if rule in _FIXED:
        return _FIXED[rule]
    low, high = target if isinstance(target, tuple) else (target, target)
    low, high = -math.inf if low is None else low, math.inf if high is None else high
    if rule == "sign":
        return _FIXED["positive" if low > 0 else "negative"]
    tolerance = {"correlation": 0.1, "mean": 0.5, "count": 0.05 * high, "bounds": 0}[rule]
    return low - tolerance, high + tolerance


def verdict(low: float | None, high: float | None, wanted: Region) -> str:
    if low is None or high is None:
        return INCONCLUSIVE
    if high < wanted[0] or low > wanted[1]:
        return NOT_REPRODUCED
    # Zero has no direction. Any other bound belongs to its region.
    touches_zero = low == wanted[0] == 0 or high == wanted[1] == 0
    inside = wanted[0] <= low and high <= wanted[1]
    return REPRODUCED if inside and not touches_zero else INCONCLUSIVE


def overall(verdicts: list[str]) -> str:
    """A claim about several values holds only if each of them does."""
    return next(found for found in (NOT_REPRODUCED, INCONCLUSIVE, REPRODUCED) if found in verdicts)


def in_words(wanted: Region) -> str:
    low, high = (f"{bound:,.6g}" for bound in wanted)
    if math.isinf(wanted[1]):
        return f"above {low}"
    return f"below {high}" if math.isinf(wanted[0]) else f"within {low} to {high}"
