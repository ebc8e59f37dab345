"""The kept human texts with their PHD, from only the encoders that the filter needs."""

import polars as pl

from textdim.pipeline import join
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_table
from textdim.sae.split import with_held_out
from textdim.scoring.flags import with_flags

with logged(snakemake):
    recipe, corpus = snakemake.params.recipe, pl.read_parquet(snakemake.input.texts)
    texts = with_flags(join.side_by_side(corpus, join.gather_scores(snakemake)), **recipe["filter"])
    phd = pl.col(f"{recipe['filter']['primary']}.phd")
    texts = texts.filter("kept", "human", phd.is_not_null()).select("id", "text", "domain", phd=phd)
    write_table(snakemake.output.texts, with_held_out(texts, recipe["held_out"], recipe["seed"]))
