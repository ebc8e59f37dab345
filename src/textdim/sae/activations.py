"""The chosen features' values per text, and excerpts that show where they fire."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from textdim.models.tokens import MAX_CHARACTERS
from textdim.sae.reading import Reader, States

_BEFORE_PEAK, _EXCERPT = 32, 48
# Each shard keeps excerpts of the texts at these quantiles of a feature's mean.
_QUANTILES = np.linspace(0, 1, 21)
_SCHEMA = pl.Schema(
    {
        "id": pl.String(),
        "feature": pl.String(),
        "sum": pl.Float64(),
        "mean": pl.Float64(),
        "tokens": pl.List(pl.String()),
        "activations": pl.List(pl.Float32()),
    }
)


def feature_values(
    readers: Mapping[str, Reader],
    features: pl.DataFrame,
    texts: pl.DataFrame,
    states: Iterable[States],
    tokenizer: Any,
) -> pl.DataFrame:
    """A row per text and feature. A few have the `tokens` and `activations` around their peak."""
    found: dict[str, list[tuple[float, int, float, int, Any]]] = {}
    by_sae = features.partition_by("sae", as_dict=True)
    for text in states:
        for (sae,), own in by_sae.items():
            values = readers[sae].features(text, own["index"].to_list()).cpu().numpy()
            for feature, column in zip(own["feature"], values.T, strict=True):
                start = max(min(column.argmax() - _BEFORE_PEAK, len(column) - _EXCERPT), 0)
                total, peak = column.sum(dtype=float), column[start : start + _EXCERPT].copy()
                if start:
                    start += text.skipped
                else:  # Show the text from its first token, which is not read.
                    peak = np.pad(peak, (text.skipped, 0))
                entry = total / len(column), text.row, total, start, peak
                found.setdefault(feature, []).append(entry)
    rows, ids = [], texts["id"].to_list()
    for feature, entries in found.items():
        shown = set(np.round(_QUANTILES * (len(entries) - 1)))
        for rank, (mean, row, total, start, peak) in enumerate(sorted(entries)):
            excerpt: Sequence[Any] = None, None
            if rank in shown:
                pieces = token_pieces(tokenizer, texts["text"][row])
                excerpt = pieces[start : start + len(peak)], peak.tolist()
            rows.append((ids[row], feature, total, mean, *excerpt))
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def token_pieces(tokenizer: Any, text: str) -> list[str]:
    """The text cut at its tokens' ends. A character of several tokens goes to the first."""
    text = text[:MAX_CHARACTERS]
    encoded = tokenizer(
        text,
        add_special_tokens=False,
        return_offsets_mapping=tokenizer.is_fast,
        split_special_tokens=True,
        verbose=False,
    )
    if not tokenizer.is_fast:
        return [tokenizer.decode([token]) for token in encoded["input_ids"]]
    ends = np.maximum.accumulate([end for _, end in encoded["offset_mapping"]])
    return [text[start:end] for start, end in zip([0, *ends], ends, strict=False)]
