"""Reduce embedded texts to rows, whether they come from a forward pass or from a dump."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from itertools import compress
from operator import countOf
from typing import Any

import polars as pl
import polars.selectors as cs
import torch
from torch import Tensor

from textdim.geometry.batches import map_batches
from textdim.geometry.clouds import Clouds, Estimate
from textdim.geometry.distances import UndefinedError
from textdim.geometry.estimate import as_cloud
from textdim.models.embedded import Embedded
from textdim.scoring.columns import ESTIMATORS, ISOTROPY, score_schema
from textdim.scoring.settings import ScoreSettings

Row = dict[str, Any]

_CLOUD_FIELDS = ("points", "token_ids", "prefix_points", "unknown_token_id")


@dataclass(frozen=True)
class _Text:
    points: Tensor
    token_ids: list[int]
    matched_points: Tensor | None
    """The cloud of the first `matched_points` tokens, if it is to be measured."""
    row: Row
    """Its values so far. A row must not keep its cloud alive."""


def reduce(embedded: Iterable[Embedded], settings: ScoreSettings) -> pl.DataFrame:
    """A row per text and layer, averaged over its windows, with the text's position in `row`."""
    schema = score_schema(settings)
    texts = map(partial(_prepare_text, settings), embedded)
    rows = map_batches(partial(_start, settings), texts, lambda text: text.points)
    internal_columns = {"row": pl.Int64, "window": pl.Int64, "matched_reason": pl.String}
    windows = pl.DataFrame(rows, schema={**internal_columns, **schema})
    seen = (pl.col("n_points") + pl.col("n_outliers")).sum()
    pooled = {
        **{name: pl.mean(name) for name, kind in schema.items() if kind.is_float()},
        **{name: pl.sum(name) for name in ("n_merged", "n_outliers")},
        **{name: pl.col(name).first(ignore_nulls=True) for name in ("reason", "matched_reason")},
        "phd_se": pl.col("phd_se").pow(2).mean().sqrt() / pl.count("phd_se").sqrt(),
        "n_windows": pl.len(),
        "truncated": (pl.first("n_tokens") > seen).fill_null(False),
    }
    scores = (
        windows.sort("row", "layer", "window")
        .group_by("row", "layer", maintain_order=True)
        .agg(pl.exclude(*pooled).first(), **pooled)
    )
    reasons = pl.concat_str("reason", "matched_reason", separator="; ", ignore_nulls=True)
    return (
        _mask_unknown_texts(scores, settings.max_unknown_fraction)
        .with_columns(reason=reasons.replace("", None), convention=pl.lit(settings.convention))
        .select("row", *(pl.col(name).cast(kind) for name, kind in schema.items()))
    )


def _mask_unknown_texts(scores: pl.DataFrame, max_fraction: float | None) -> pl.DataFrame:
    """Null the whole-text values of rows whose `unknown_token_fraction` exceeds `max_fraction`."""
    if max_fraction is None:
        return scores
    is_unknown = pl.col("unknown_token_fraction") > max_fraction
    values = cs.float() - cs.by_name("unknown_token_fraction") - cs.ends_with("_matched")
    reason = pl.lit(_format_unknown_reason(max_fraction))
    return scores.with_columns(
        pl.when(is_unknown).then(None).otherwise(values).name.keep(),
        reason=pl.when(is_unknown).then(reason).otherwise("reason"),
    )


def _format_unknown_reason(max_fraction: float) -> str:
    return f"over {100 * max_fraction:g}% of the tokens are unknown to the model"


def _compute_unknown_fraction(text: Embedded, token_count: int | None = None) -> float | None:
    token_ids = text.token_ids[:token_count]
    return countOf(token_ids, text.unknown_token_id) / len(token_ids) if token_ids else None


def _prepare_text(settings: ScoreSettings, text: Embedded) -> _Text:
    points, token_ids = _drop_outliers(settings, text, text.points)
    row = {name: value for name, value in vars(text).items() if name not in _CLOUD_FIELDS}
    row["width"] = points.shape[1] if len(points) else None
    row["n_outliers"] = len(text.points) - len(points)
    row["unknown_token_fraction"] = _compute_unknown_fraction(text)
    try:
        matched_points = _select_matched_points(settings, text, points)
    except UndefinedError as error:
        matched_points, row["matched_reason"] = None, _format_matched_reason(settings, str(error))
    return _Text(points, token_ids, matched_points, row)


def _drop_outliers(
    settings: ScoreSettings, text: Embedded, states: Tensor
) -> tuple[Tensor, list[int]]:
    """Return the `states` of `text` and their token ids, without an inner layer's outliers.

    Before the final norm, a few tokens have activations hundreds of times larger than the rest.
    One such point is most of a spanning tree's length.
    """
    points, ratio = as_cloud(states), settings.outlier_norm_ratio
    if ratio is None or text.layer == text.n_layers or not len(points):
        return points, text.token_ids
    norms = points.float().norm(dim=1)
    inlier_mask = ~(norms > ratio * norms.median()) | ~norms.isfinite()
    return points[inlier_mask], list(compress(text.token_ids, inlier_mask.tolist()))


def _select_matched_points(
    settings: ScoreSettings, text: Embedded, points: Tensor
) -> Tensor | None:
    """Return the cloud of the first `matched_points` tokens, or None if the text is shorter."""
    count, max_fraction = settings.matched_points, settings.max_unknown_fraction
    if not count or (text.n_tokens or 0) < count:
        return None
    if max_fraction is not None and (_compute_unknown_fraction(text, count) or 0) > max_fraction:
        raise UndefinedError(_format_unknown_reason(max_fraction))
    if text.prefix_points is not None:
        return _drop_outliers(settings, text, text.prefix_points)[0]
    if len(points) < count:
        raise UndefinedError("the cloud has fewer points")
    return points[:count]


def _format_matched_reason(settings: ScoreSettings, reason: str | None) -> str | None:
    return reason and f"first {settings.matched_points} tokens: {reason}"


def _start(settings: ScoreSettings, texts: list[_Text]) -> list[Callable[[], Row]]:
    # Windows draw their own subsamples, so that their errors average out.
    seeds = [settings.seed ^ text.row["window"] for text in texts]
    clouds = Clouds([text.points for text in texts], seeds)
    estimates = clouds.compute_estimates(settings.estimators)
    finishers = clouds.finishers(estimates, spectrum=settings.spectrum)
    if settings.literal:
        _add(texts, clouds.compute_estimates(settings.literal_estimators), "literal")
    if settings.token_neighbours:
        for text, nearest in zip(texts, clouds.nearest(), strict=True):
            if nearest:
                text.row.update(_token_neighbours(torch.tensor(text.token_ids), *nearest))
    _add_matched_estimates(settings, texts, seeds)
    return [partial(_row, text.row, finish) for text, finish in zip(texts, finishers, strict=True)]


def _add_matched_estimates(settings: ScoreSettings, texts: list[_Text], seeds: list[int]) -> None:
    points = [text.matched_points for text in texts if text.matched_points is not None]
    if not points:
        return
    mask = [text.matched_points is not None for text in texts]
    texts, seeds = list(compress(texts, mask)), list(compress(seeds, mask))
    estimates = Clouds(points, seeds).compute_estimates(settings.estimators)
    _add(texts, estimates, "matched")
    for text, estimate in zip(texts, estimates, strict=True):
        text.row["matched_reason"] = _format_matched_reason(settings, estimate.reason)


def _row(known: Row, finish: Callable[[], Estimate]) -> Row:
    estimate = finish()
    row = known | vars(estimate) | {"reason": known["reason"] or estimate.reason}
    del row["spectrum"]
    if spectrum := estimate.spectrum:
        row |= {name: getattr(spectrum, name) for name in ISOTROPY}
        row |= {f"ev{k}": share for k, share in spectrum.ev.items()}
    return row


def _add(texts: list[_Text], estimates: list[Estimate], suffix: str) -> None:
    for text, estimate in zip(texts, estimates, strict=True):
        text.row.update({f"{name}_{suffix}": getattr(estimate, name) for name in ESTIMATORS})


def _token_neighbours(token_ids: Tensor, nearest: Tensor, lengths: Tensor) -> Row:
    """Mean distance to the nearest point, by whether that point is the same token."""
    same = token_ids[nearest] == token_ids
    return {
        "nn_same_token": lengths[same].mean().item() if same.any() else None,
        "nn_other_token": lengths[~same].mean().item() if not same.all() else None,
        "nn_same_share": same.double().mean().item(),
    }
