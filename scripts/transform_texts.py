"""Draw texts and apply the three transformations to each."""

import polars as pl

from textdim.corpora.sampling import study_subset
from textdim.corpora.transforms import transformed
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_texts

with logged(snakemake):
    recipe, corpus = snakemake.params.recipe, pl.read_parquet(snakemake.input.corpus)
    subset = study_subset(
        corpus, recipe["texts"], recipe["min_words"], recipe["seed"], human_only=False
    )
    write_texts(
        snakemake.output.texts, transformed(subset, recipe["homoglyph_rate"], recipe["seed"])
    )
