"""What the jobs that run SAEs share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import polars as pl

from textdim.models.loading import LoadedModel
from textdim.pipeline.model_job import load_pinned
from textdim.progress import progress_bar
from textdim.sae.reading import Reader, States, read
from textdim.sae.sources import load_local
from textdim.sae.store import read_about


def shard_texts(job: Any) -> pl.DataFrame:
    texts = pl.scan_parquet(job.input.texts)
    return texts.gather_every(job.params.recipe["shards"], int(job.wildcards.shard)).collect()


def read_texts(
    job: Any, texts: pl.DataFrame
) -> tuple[LoadedModel, dict[str, Reader], Iterable[States]]:
    model = load_pinned(job, job.params.recipe["model"])
    abouts = {name: Path(job.input[f"sae_{name}"]) for name in job.params.recipe["saes"]}
    readers = {
        name: Reader(load_local(about.parent, str(model.network.device)), read_about(about))
        for name, about in abouts.items()
    }
    states = read(model, readers, texts["text"].to_list(), job.resources.get("batch_tokens"))
    return model, readers, progress_bar(states, total=len(texts), unit="text")
