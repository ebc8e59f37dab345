"""COLING 2025 GenAI Content Detection Task 1, English (Wang et al. 2025)."""

from pathlib import Path

import polars as pl

from textdim.corpora.tables import read_columns

COLUMNS = ["id", "sub_source", "model", "text"]


def read_coling(path: Path) -> pl.DataFrame:
    table = read_columns(path, COLUMNS)
    # Nothing promises that ids are unique, so a repeat gets the number of its occurrence.
    occurrence = pl.int_range(1, pl.len() + 1).over("id")
    return table.select(
        id=pl.when(occurrence > 1).then(pl.format("{}#{}", "id", occurrence)).otherwise("id"),
        text="text",
        domain="sub_source",  # What the paper calls a source. `source` is hc3, m4gt or mage.
        generator="model",
    )
