"""How well a text, and its sequence of part-of-speech tags (Shaib et al., 2024), compress."""

import gzip
from collections.abc import Iterable

from textdim.language.document import BYTE_ORDER_MARK, WHITESPACE_TAG, Token
from textdim.language.values import Values, ratio

# The diversity package gzips its gzip output into a named file, which adds this much.
OUTER_GZIP_BYTES = 34


def gzip_ratio(text: str) -> float | None:
    """Compressed over original size: lower is more repetitive."""
    data = text.encode()
    return ratio(_gzip_size(data), len(data))


def pos_compression(tags: list[str]) -> Values:
    """Original over compressed size, rounded as in the diversity package, and its inverse."""
    data = " ".join(tags).encode()
    value = round(len(data) / (_gzip_size(data) + OUTER_GZIP_BYTES), 3)
    return {"pos_compression": value, "pos_compression_inverse": ratio(1, value)}


def tag_sequence(text: str, tokens: Iterable[Token]) -> list[str]:
    """The tokens' tags, plus a whitespace tag wherever spaCy would see one in the raw text.

    Reusing the paragraphs' tags saves tagging the text a second time.
    """
    text = text.replace(BYTE_ORDER_MARK, "")
    tags: list[str] = []
    position = 0
    for token in tokens:
        if token.text.isspace():
            continue
        start = text.index(token.text, position)
        if text[position:start] not in ("", " ") or (start > 0 and not tags):
            tags.append(WHITESPACE_TAG)
        tags.append(token.tag)
        position = start + len(token.text)
    if text[position:] not in ("", " "):
        tags.append(WHITESPACE_TAG)
    return tags


def _gzip_size(data: bytes) -> int:
    return len(gzip.compress(data, compresslevel=9, mtime=0))
