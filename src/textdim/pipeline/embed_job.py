"""The model's part of a shard's work, for both the direct route and the dump."""

from collections.abc import Iterator
from typing import Any

from textdim.models.embedded import Embedded
from textdim.models.embedding import embed, layers_to_measure
from textdim.pipeline.model_job import load_pinned
from textdim.pipeline.shards import read_shard
from textdim.progress import progress_bar


def embed_shard(job: Any, recipe: dict[str, Any]) -> tuple[list[str], Iterator[Embedded]]:
    """The shard's ids, and its embedded texts as they are computed."""
    texts = read_shard(job.input.texts, int(job.wildcards.shard), recipe["shards"])
    if texts.is_empty():
        return [], iter(())
    model = load_pinned(job, recipe["model"])
    layers = layers_to_measure(model, recipe["layers"])
    batch_tokens = job.resources.get("batch_tokens")
    embedded = embed(model, texts["text"].to_list(), layers, batch_tokens, recipe["matched_points"])
    total = None if model.settings.window else len(texts) * len(layers)
    return texts["id"].to_list(), progress_bar(embedded, total=total, unit="cloud")
