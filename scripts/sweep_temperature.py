"""Generate a shard of the texts for every prompt at every temperature."""

import polars as pl

from textdim.pipeline.file_stamps import write_shard
from textdim.pipeline.generation_job import shard_rows, with_texts
from textdim.pipeline.log import logged
from textdim.pipeline.model_job import load_pinned


def generations():
    recipe = snakemake.params.recipe
    rows = shard_rows(snakemake, "chat", pl.DataFrame({"temperature": recipe["temperatures"]}))
    model = load_pinned(snakemake, recipe["model"])
    return with_texts(snakemake, model, rows, [None] * len(rows))


with logged(snakemake):
    write_shard(snakemake, generations)
