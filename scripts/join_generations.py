"""Bring generated shards together as a text set, with the models and settings behind them."""

import polars as pl

from textdim.pipeline.file_stamps import stamp_of
from textdim.pipeline.log import logged
from textdim.pipeline.shards import gather_shards
from textdim.pipeline.stamps import read_json, write_texts

with logged(snakemake):
    parts, source = [], {}
    for role, recipe in snakemake.params.recipe["roles"].items():
        parts.append(gather_shards(snakemake.input[role], stamp_of(snakemake, recipe, f"{role}_")))
        pinned = (read_json(snakemake.input[f"{role}_{key}"]) for key in ("model", "precision"))
        source[role] = recipe | {"model": next(pinned) | next(pinned)}
    write_texts(snakemake.output.texts, pl.concat(parts), source=source)
