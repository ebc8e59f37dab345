"""Draw the human texts of a side study."""

import polars as pl

from textdim.corpora.sampling import study_subset
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_texts

with logged(snakemake):
    recipe, corpus = snakemake.params.recipe, pl.read_parquet(snakemake.input.corpus)
    subset = study_subset(
        corpus, recipe["texts"], recipe["min_words"], recipe["seed"], human_only=True
    )
    write_texts(snakemake.output.texts, subset)
