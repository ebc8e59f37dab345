"""Embed a shard and reduce it to a row per text, keeping no embeddings."""

from textdim.pipeline.embed_job import embed_shard
from textdim.pipeline.log import logged
from textdim.pipeline.reduce_job import write_scores
from textdim.pipeline.reuse import make_unless_unchanged
from textdim.pipeline.stamps import shard_stamp

with logged(snakemake):
    recipe = snakemake.params.recipe
    make_unless_unchanged(
        snakemake.output.scores,
        shard_stamp(snakemake, recipe),
        lambda: write_scores(snakemake, *embed_shard(snakemake, recipe["embedding"])),
    )
