"""Single values, whatever the format that they came from."""

import json
import math
import unicodedata
from typing import Any


def as_string(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, float) and math.isnan(value):
        return None
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def canonical(text: str | None) -> str | None:
    """The same string whichever system saved it: composed accents, and Unix line ends."""
    return text and unicodedata.normalize("NFC", text.replace("\r\n", "\n").replace("\r", "\n"))


def is_filled(value: Any) -> bool:
    return bool(value.strip()) if isinstance(value, str) else value is not None
