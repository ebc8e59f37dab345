"""Reduce a shard's stored embeddings to a row per text."""

from pathlib import Path

from textdim.models.dumps import read_dump
from textdim.pipeline.log import logged
from textdim.pipeline.reduce_job import write_scores
from textdim.pipeline.shards import read_shard
from textdim.pipeline.stamps import check_stamp, shard_stamp
from textdim.progress import progress_bar

with logged(snakemake):
    embedding = snakemake.params.recipe["embedding"]
    check_stamp(snakemake.input.dump, shard_stamp(snakemake, embedding))
    texts = read_shard(snakemake.input.texts, int(snakemake.wildcards.shard), embedding["shards"])
    embedded = progress_bar(read_dump(Path(snakemake.input.dump)), unit="cloud")
    write_scores(snakemake, texts["id"].to_list(), embedded)
