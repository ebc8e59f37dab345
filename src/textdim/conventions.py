"""Named sets of defaults that follow published methods. The config imports this, so it is light."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, Literal

from textdim.validation import check_choice

Convention = Literal["textdim", "paper", "gptid", "token_geometry"]
DEFAULT_CONVENTION: Convention = "textdim"

_GPTID: dict[str, Any] = {
    "whitespace": "halve",
    "outlier_norm_ratio": None,
    "max_unknown_fraction": None,
    "max_relative_error": None,
    "reruns": 3,
    "merge": None,
    "mle_pooling": "arithmetic",
}
# Each convention lists only the settings in which it differs from their dataclass's default.
_OVERRIDES: dict[str, dict[str, Any]] = {
    "textdim": {},
    "paper": _GPTID
    | {
        "size_steps": 10,
        "drop_largest_size": False,
        "draws": 3,
        "twonn_first_rank": 0,
        "unwrap_lines": False,
    },
    "gptid": _GPTID,
    "token_geometry": {
        "whitespace": "keep",
        "add_special_tokens": False,
        "outlier_norm_ratio": None,
        "merge": 0,
    },
}


def get_overrides(convention: str) -> dict[str, Any]:
    """Return the settings in which `convention` differs from the default convention."""
    check_choice("convention", convention, _OVERRIDES)
    return dict(_OVERRIDES[convention])


def resolve_unwrap_lines(convention: str, unwrap_lines: bool | None) -> bool:
    """Return `unwrap_lines`, or the default of `convention` if it is None."""
    default: bool = get_overrides(convention).get("unwrap_lines", True)
    return default if unwrap_lines is None else unwrap_lines


def select_fields(settings_class: type, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Return the items of `settings` that are fields of the dataclass `settings_class`."""
    names = {field.name for field in fields(settings_class)}
    return {name: value for name, value in settings.items() if name in names}
