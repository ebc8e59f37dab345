"""The geometry's part of a shard's work, for both the direct route and the dump."""

from collections.abc import Iterable, Sequence
from typing import Any

import polars as pl

from textdim.geometry.settings import EstimatorSettings
from textdim.models.embedded import Embedded
from textdim.pipeline.stamps import as_metadata, shard_stamp
from textdim.scoring.reduction import reduce
from textdim.scoring.settings import ScoreSettings


def write_scores(job: Any, ids: Sequence[str], embedded: Iterable[Embedded]) -> None:
    recipe = job.params.recipe
    estimators = EstimatorSettings(**recipe["estimators"])
    scores = reduce(embedded, ScoreSettings(estimators, **recipe["values"]))
    scores = scores.select(pl.Series("id", ids, pl.String)[scores["row"]], pl.exclude("row"))
    scores.write_parquet(job.output.scores, metadata=as_metadata(shard_stamp(job, recipe)))
