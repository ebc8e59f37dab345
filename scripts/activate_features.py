"""The second pass over a shard: the selected and named features' values for each text."""

import polars as pl

from textdim.pipeline.file_stamps import write_shard
from textdim.pipeline.log import logged
from textdim.pipeline.sae_job import read_texts, shard_texts
from textdim.sae.activations import feature_values


def activations():
    texts, features = shard_texts(snakemake), pl.read_parquet(snakemake.input.selection)
    model, readers, states = read_texts(snakemake, texts)
    return feature_values(readers, features, texts, states, model.tokenizer)


with logged(snakemake):
    write_shard(snakemake, activations)
