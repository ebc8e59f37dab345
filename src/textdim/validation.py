"""Checks of single settings. Each error names the setting, its bounds and the value."""

import math
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from numbers import Integral, Real

from textdim.errors import SettingError


def check_integer(name: str, value: object, minimum: int | None = None) -> None:
    if not isinstance(value, Integral) or (minimum is not None and int(value) < minimum):
        bound = "" if minimum is None else f" of {minimum} or more"
        raise SettingError(f"{name} must be a whole number{bound}, got {value!r}")


def check_number(name: str, value: object, minimum: float, limit: float = math.inf) -> None:
    """Require `minimum` <= `value` < `limit`."""
    if not isinstance(value, Real) or not minimum <= float(value) < limit:
        bound = "" if limit == math.inf else f" and less than {limit:g}"
        raise SettingError(f"{name} must be a number of {minimum:g} or more{bound}, got {value!r}")


def check_choice(name: str, value: object, choices: Iterable[object]) -> None:
    if value not in (options := tuple(choices)):
        raise SettingError(f"{name} must be one of {', '.join(map(str, options))}, got {value!r}")


def check_keywords(function_name: str, keywords: Iterable[str], known: Collection[str]) -> None:
    for keyword in keywords:
        if keyword not in known:
            matches = get_close_matches(keyword, known, n=1)
            advice = f"Did you mean {matches[0]}?" if matches else f"It has: {', '.join(known)}."
            raise SettingError(f"{function_name} has no setting {keyword}. {advice}")
