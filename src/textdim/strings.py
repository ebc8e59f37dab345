"""What the Python functions accept as texts."""

import math
from collections.abc import Iterable, Iterator, Mapping
from numbers import Real

from textdim.errors import TextdimError


def as_texts(texts: Iterable[object]) -> Iterator[str | None]:
    """Each entry of a list or a pandas or Polars column as valid Unicode, or None if missing."""
    # A table would iterate over its columns, and a mapping over its keys.
    is_table = hasattr(type(texts), "columns")
    if isinstance(texts, str | bytes | Mapping) or is_table or not isinstance(texts, Iterable):
        raise TextdimError(
            f"Expected a list or a column of texts, not a {type(texts).__name__}. "
            "For a single text, pass [text]."
        )
    for row, text in enumerate(texts):
        if isinstance(text, str):
            yield text.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
        elif _is_missing(text):
            yield None
        else:
            raise TextdimError(f"Text {row} has type {type(text).__name__}; expected a string.")


def _is_missing(value: object) -> bool:
    is_nan = isinstance(value, Real) and math.isnan(value)
    return value is None or is_nan or type(value).__name__ == "NAType"
