"""Bring the second pass's shards together."""

import polars as pl

from textdim.pipeline.file_stamps import stamp_of
from textdim.pipeline.log import logged
from textdim.pipeline.shards import gather_shards
from textdim.pipeline.stamps import write_table

with logged(snakemake):
    expected = stamp_of(snakemake, snakemake.params.recipe["shards"], "from_")
    values = gather_shards(snakemake.input.shards, expected).sort("feature", "id")
    write_table(snakemake.output.excerpts, values.drop_nulls("tokens"))
    split = pl.read_parquet(snakemake.input.from_texts, columns=["id", "held_out"])
    values = values.drop("tokens", "activations").join(split, "id", maintain_order="left")
    write_table(snakemake.output.activations, values)
