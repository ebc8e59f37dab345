"""Bring a text set's shards together, and refuse any that was made from something else."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from textdim.pipeline.shards import gather_shards
from textdim.pipeline.stamps import Stamp, made_from, read_json, read_stamp


def gather_scores(job: Any) -> dict[str, pl.DataFrame]:
    return {
        model: gather_shards(
            job.input[f"scores_{model}"],
            made_from(
                recipe,
                job.input.texts,
                model=job.input[f"model_{model}"],
                precision=job.input[f"precision_{model}"],
            ),
        )
        for model, recipe in job.params.recipe["scores"].items()
    }


def texts_with_metrics(job: Any) -> pl.DataFrame:
    texts = pl.read_parquet(job.input.texts)
    if not (recipe := job.params.recipe["linguistics"]):
        return texts
    metrics = gather_shards(job.input.linguistics, made_from(recipe, job.input.texts))
    return texts.join(metrics, on="id", validate="1:1", maintain_order="left")


def side_by_side(texts: pl.DataFrame, scores: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """A row per text, with columns such as `gemma.phd`."""
    for model, values in scores.items():
        prefixed = values.select("id", pl.exclude("id").name.prefix(f"{model}."))
        texts = texts.join(prefixed, on="id", validate="1:1", maintain_order="left")
    return texts


def stacked(texts: pl.DataFrame, scores: Mapping[str, pl.DataFrame]) -> pl.DataFrame:
    """A row per text, model and layer."""
    return pl.concat(
        texts.with_columns(model=pl.lit(model)).join(values, on="id", maintain_order="left_right")
        for model, values in scores.items()
    )


def with_groupings(
    texts: pl.DataFrame, groups: Sequence[Mapping[str, Any]], families: Sequence[Mapping[str, Any]]
) -> pl.DataFrame:
    return texts.with_columns(
        group=_grouped("domain", groups),
        family=_grouped("generator", families).fill_null(pl.col("generator")),
    )


def _grouped(column: str, groupings: Sequence[Mapping[str, Any]]) -> pl.Expr:
    """A member that is spelled exactly wins, and else one in another letter case."""
    names = {member: group["name"] for group in groupings for member in group["members"]}
    lowered = {member.lower(): name for member, name in names.items()}
    return pl.coalesce(
        labels.replace_strict(table, default=None, return_dtype=pl.String)
        for labels, table in ((pl.col(column), names), (pl.col(column).str.to_lowercase(), lowered))
    )


def provenance(job: Any) -> Stamp:
    models = {
        model: read_json(job.input[f"model_{model}"]) | read_json(job.input[f"precision_{model}"])
        for model in job.params.recipe["scores"]
    }
    source = read_stamp(job.input.texts).get("source")
    return {"recipe": job.params.recipe, "source": source, "models": models}
