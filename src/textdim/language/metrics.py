"""Every linguistic metric of a collection of texts, as one table."""

import math
import warnings
from array import array
from collections.abc import Iterable
from itertools import chain
from operator import length_hint
from pathlib import Path

import numpy as np
import polars as pl
from tqdm import tqdm

from textdim.conventions import DEFAULT_CONVENTION, Convention, resolve_unwrap_lines
from textdim.language.cohesion import givenness_indices, overlap_indices, type_token_indices
from textdim.language.columns import METRIC_COLUMNS
from textdim.language.compression import gzip_ratio, pos_compression, tag_sequence
from textdim.language.connectives import connective_indices
from textdim.language.english import may_be_english
from textdim.language.pipeline import load_pipeline
from textdim.language.richness import lexical_richness
from textdim.language.syntax import syntactic_diversity
from textdim.language.unwrapping import unwrap_text
from textdim.language.values import Values
from textdim.language.word_classes import classify
from textdim.strings import as_texts

MAX_CHARACTERS = 2_000_000

_COLUMNS = (*METRIC_COLUMNS, "n_words")


def linguistics(
    texts: Iterable[str | None],
    *,
    convention: Convention = DEFAULT_CONVENTION,
    unwrap_lines: bool | None = None,
    spacy_model: str | Path | None = None,
    progress: bool = False,
) -> pl.DataFrame:
    """One row per text, in order: the `METRIC_COLUMNS` and `n_words`, null where undefined.

    `texts` is any iterable of strings, such as a pandas or Polars column, and is read one text at
    a time. `spacy_model` is a spaCy pipeline's folder or package name; the default is
    en_core_web_sm 3.8.0, downloaded on first use. `unwrap_lines` joins hard-wrapped lines first,
    and by default is true under every `convention` but `paper`.
    """
    unwrap_lines = resolve_unwrap_lines(convention, unwrap_lines)
    cells = array("d")
    total = length_hint(texts) or None
    for row, text in enumerate(
        tqdm(as_texts(texts), total=total, unit="text", disable=not progress)
    ):
        values: Values = {}
        if text and len(text) > MAX_CHARACTERS:
            message = f"Text {row} has over {MAX_CHARACTERS:,} characters, so its metrics are null."
            warnings.warn(message, stacklevel=2)
        elif text is not None:
            values = _measure(unwrap_text(text) if unwrap_lines else text, spacy_model)
        cells.extend(math.nan if value is None else value for value in map(values.get, _COLUMNS))
    table = np.frombuffer(cells).reshape(-1, len(_COLUMNS))
    frame = pl.DataFrame(dict(zip(_COLUMNS, table.T, strict=True)), nan_to_null=True)
    return frame.cast({"n_words": pl.Int64})


def truncate_texts(
    texts: Iterable[str | None], character_counts: Iterable[int | None]
) -> list[str | None]:
    """Truncate each text to the span that a model read: its `n_characters`, if it has one."""
    return [text and text[:count] for text, count in zip(texts, character_counts, strict=True)]


def _measure(text: str, spacy_model: str | Path | None) -> Values:
    values: Values = {"gzip_ratio": gzip_ratio(text), **lexical_richness(text)}
    if not any(map(str.isalnum, text)):
        return values | {"n_words": 0}
    if not may_be_english(text):
        return values
    paragraphs = load_pipeline(spacy_model).parse(text)
    classified = classify(paragraphs)
    values["n_words"] = len(classified.words)
    if len(classified.words) < 2 or len(text.split(maxsplit=1)) < 2:
        return values
    sentences = list(chain.from_iterable(paragraphs))
    return {
        **values,
        **type_token_indices(classified),
        **overlap_indices(classified),
        **connective_indices(classified.words),
        **givenness_indices(classified),
        **pos_compression(tag_sequence(text, chain.from_iterable(sentences))),
        "syntactic_diversity": syntactic_diversity(sentences),
    }
