"""The paper's three transformations (C.4), which hide a text's words and keep its shape."""

import re
from collections.abc import Callable
from functools import cache
from random import Random

import polars as pl

_WORD = re.compile(r"[^\W\d_]+")
# A look-alike for every Latin letter, so that the rate is a rate over all letters. Most are
# Cyrillic; the rest are Greek, Armenian, Lisu or phonetic.
_HOMOGLYPHS = dict(
    zip(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ",
        "аЬсԁеƒɡһіјκӏмոорԛгѕτսνԝхуᴢАВСꓓЕϜԌНІЈКꓡМΝОРԚꓣЅТՍѴԜХΥΖ",
        strict=True,
    )
)


def homoglyphs(text: str, rate: float, random: Random) -> str:
    """Type 1: each letter is replaced on its own."""
    return "".join(_HOMOGLYPHS.get(char, char) if random.random() < rate else char for char in text)


def word_homoglyphs(text: str, rate: float, random: Random) -> str:
    """Type 2: the same, with equal words staying equal."""
    return _per_word_type(text, lambda word: homoglyphs(word, rate, random))


def shuffled_letters(text: str, random: Random) -> str:
    """Type 3: a word's inner letters are shuffled, with equal words staying equal."""

    def shuffle(word: str) -> str:
        inner = word[1:-1]
        return word[0] + "".join(random.sample(inner, len(inner))) + word[-1] if inner else word

    return _per_word_type(text, shuffle)


def transformed(texts: pl.DataFrame, rate: float, seed: int) -> pl.DataFrame:
    """Three rows per text. Each depends only on the seed and that text."""
    kinds: dict[str, Callable[[str, Random], str]] = {
        "homoglyphs": lambda text, random: homoglyphs(text, rate, random),
        "word_homoglyphs": lambda text, random: word_homoglyphs(text, rate, random),
        "shuffled_letters": shuffled_letters,
    }
    rows = [
        (f"{source}:{kind}", source, kind, change(text, Random(f"{seed} {kind} {text}")))
        for source, text in texts["id", "text"].iter_rows()
        for kind, change in kinds.items()
    ]
    schema = dict.fromkeys(["id", "source_id", "transformation", "text"], pl.String)
    return pl.DataFrame(rows, schema=schema, orient="row")


def _per_word_type(text: str, change: Callable[[str], str]) -> str:
    once = cache(change)
    return _WORD.sub(lambda match: once(match[0]), text)
