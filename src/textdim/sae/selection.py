"""Which features are looked at closely. A feature's name is `<sae>-<index>`."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from textdim.errors import TextdimError

_KEY = ["sae", "index"]


def named_features(named: Sequence[Mapping[str, Any]], calibration: pl.DataFrame) -> pl.DataFrame:
    """The features that the config names, with the sign of their published r."""
    widths = dict(calibration["sae", "width"].iter_rows())
    for feature in named:
        if feature["index"] >= (width := widths[feature["sae"]]):
            raise TextdimError(
                f"saes.{feature['sae']}.features: this SAE has features 0 to {width - 1}, "
                f"and no feature {feature['index']}."
            )
    table = pl.DataFrame(named, {"sae": pl.String, "index": pl.Int64, "paper_r": pl.Float64})
    return table.with_columns(feature=_name(), sign=_sign("paper_r"))


def select(
    correlations: pl.DataFrame, calibration: pl.DataFrame, named: pl.DataFrame, per_sign: int
) -> pl.DataFrame:
    """The named features, then the strongest of each sign by their mean on the selection part."""
    scores = correlations.filter(aggregate="mean", part="selection", scope="pooled")
    candidates = with_scales(scores.select(*_KEY, selection_r="r"), calibration)
    selected = strongest(
        candidates.filter(pl.col("scale") > 0, pl.col("selection_r") != 0).with_columns(
            sign=_sign("selection_r")
        ),
        "selection_r",
        per_sign,
    ).select(*_KEY, "selection_r", "sign")
    both = named.join(selected, _KEY, "full", coalesce=True, maintain_order="left_right")
    return (
        both.join(calibration.select("sae", "neuronpedia"), "sae", maintain_order="left")
        .with_columns(
            feature=_name(),
            sign=pl.coalesce("sign", "sign_right"),
            named=pl.col("paper_r").is_not_null(),
            selected=pl.col("selection_r").is_not_null(),
            url=pl.format("https://neuronpedia.org/{}/{}", "neuronpedia", "index"),
        )
        .select("feature", *_KEY, "sign", "named", "selected", "paper_r", "selection_r", "url")
    )


def strongest(features: pl.DataFrame, by: str, per_sign: int) -> pl.DataFrame:
    ordered = features.sort("sign", -pl.col(by).abs(), *_KEY)
    return ordered.filter(pl.int_range(pl.len()).over("sign") < per_sign)


def with_scales(features: pl.DataFrame, calibration: pl.DataFrame) -> pl.DataFrame:
    """Adds each feature's `block`, and its maximum on held-out texts as `scale`."""
    scales = calibration.select("sae", "block", index=pl.int_ranges("width"), scale="scales")
    return features.join(scales.explode("index", "scale"), _KEY, maintain_order="left")


def _name() -> pl.Expr:
    return pl.format("{}-{}", *_KEY)


def _sign(column: str) -> pl.Expr:
    return pl.when(pl.col(column) < 0).then(-1).otherwise(1)
