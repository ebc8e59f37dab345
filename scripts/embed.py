"""Embed a shard and keep its token embeddings."""

from pathlib import Path

from textdim.models.dumps import write_dump
from textdim.pipeline.embed_job import embed_shard
from textdim.pipeline.log import logged
from textdim.pipeline.reuse import make_unless_unchanged
from textdim.pipeline.stamps import as_metadata, shard_stamp


def dump():
    ids, embedded = embed_shard(snakemake, snakemake.params.recipe)
    write_dump(Path(snakemake.output.dump), embedded, ids, as_metadata(stamp))


with logged(snakemake):
    stamp = shard_stamp(snakemake, snakemake.params.recipe)
    make_unless_unchanged(snakemake.output.dump, stamp, dump)
