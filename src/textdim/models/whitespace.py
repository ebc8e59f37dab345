"""The whitespace rules that prepare a text for the tokenizer."""

import re

from textdim.models.settings import WhitespaceRule

_NON_WHITESPACE = re.compile(r"\S+")


def normalize_whitespace(text: str, rule: WhitespaceRule) -> str:
    """Apply `rule` to `text`. A text of whitespace alone becomes empty under every rule."""
    if rule == "collapse" or text.isspace():
        return " ".join(text.split())
    return text.replace("\n", " ").replace("  ", " ") if rule == "halve" else text


def map_offset(normalized_text: str, offset: int, original_text: str) -> int:
    """Convert a character `offset` in `normalized_text` to the one in `original_text`.

    The rules change only whitespace, so both prefixes have equally many other characters.
    """
    remaining = sum(map(len, normalized_text[:offset].split()))
    for word in _NON_WHITESPACE.finditer(original_text):
        if remaining <= len(word[0]):
            return word.start() + remaining
        remaining -= len(word[0])
    return len(original_text)
