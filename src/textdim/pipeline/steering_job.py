"""A shard of the steering experiment."""

import logging
from typing import Any

import polars as pl

from textdim.generation.steering import conditions, push_for
from textdim.models.embedding import embed, layers_to_measure
from textdim.pipeline.generation_job import shard_rows, with_texts
from textdim.pipeline.model_job import load_pinned
from textdim.sae.selection import named_features, strongest, with_scales
from textdim.sae.store import direction


def steered_texts(job: Any) -> pl.DataFrame:
    recipe, features = job.params.recipe, _features(job)
    directions = {
        feature: direction(job.input[f"sae_{sae}"], index)
        for feature, sae, index in features["feature", "sae", "index"].iter_rows()
    }
    grid = conditions(features.select("feature", "sign", "block", "scale"), recipe["strengths"])
    kind = "chat" if job.wildcards.role == "instruct" else "continuation"
    rows = shard_rows(job, kind, grid.with_columns(temperature=recipe["temperature"]))
    pushes = [push_for(row, directions, recipe["seed"]) for row in rows.iter_rows(named=True)]
    model = load_pinned(job, recipe["model"])
    rows = with_texts(job, model, rows, pushes)
    embedded = embed(model, rows["text"].to_list(), layers_to_measure(model))
    losses = {text.row: text.cross_entropy for text in embedded}
    surprisal = pl.Series([losses[row] for row in range(len(rows))], dtype=pl.Float64)
    return rows.with_columns(surprisal=surprisal)


def _features(job: Any) -> pl.DataFrame:
    recipe, calibration = job.params.recipe, pl.read_parquet(job.input.calibration)
    if recipe["named"]:
        features, by = named_features(recipe["named"], calibration), "paper_r"
    else:
        features, by = pl.read_parquet(job.input.selection), "selection_r"
    features = with_scales(features, calibration)
    for feature in features.filter(scale=0)["feature"]:
        logging.getLogger("textdim").warning(f"{feature} never fires, so it is not steered")
    return strongest(features.filter(pl.col("scale") > 0), by, recipe["per_sign"])
