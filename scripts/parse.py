"""Compute a shard's linguistic metrics, on the part of each text that the primary model read."""

import hashlib

from textdim.language.metrics import linguistics, truncate_texts
from textdim.pipeline.log import logged
from textdim.pipeline.reuse import make_unless_unchanged
from textdim.pipeline.shards import read_shard, read_verified
from textdim.pipeline.stamps import as_metadata, shard_stamp
from textdim.progress import progress_bar


def parse_shard():
    texts = read_shard(snakemake.input.texts, provenance["shard"], spec["shards"])
    spans = progress_bar(truncate_texts(texts["text"], character_counts), unit="text")
    metrics = linguistics(spans, unwrap_lines=spec["unwrap_lines"]).insert_column(0, texts["id"])
    metrics.write_parquet(snakemake.output.metrics, metadata=as_metadata(provenance))


with logged(snakemake):
    spec = snakemake.params.recipe
    provenance = shard_stamp(snakemake, spec)
    expected = {key: provenance[key] for key in ("texts", "shard")}
    character_counts = read_verified(snakemake.input.scores, expected)["n_characters"].to_list()
    provenance["spans"] = hashlib.sha256(repr(character_counts).encode()).hexdigest()
    make_unless_unchanged(snakemake.output.metrics, provenance, parse_shard)
