"""The one split of texts that training, selection, feature scales and the linear model share."""

import polars as pl

from textdim.corpora.sampling import lottery


def with_held_out(texts: pl.DataFrame, share: float, seed: int) -> pl.DataFrame:
    """By a hash of the words, so that copies of a text fall on one side."""
    words = (" ".join((text or "").split()) for text in texts["text"])
    return texts.with_columns(held_out=lottery(words, f"split {seed}") / 2.0**64 < share)


def shuffled_part(corpus: pl.DataFrame, held_out: bool, share: float, seed: int) -> pl.DataFrame:
    """One side of the split in random order, human texts first. No model's values take part."""
    part = with_held_out(corpus, share, seed).filter(held_out=held_out)
    return part.sort(~pl.col("human"), lottery(part["id"], f"order {seed}"))
