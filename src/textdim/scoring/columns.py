"""Names and types of the per-text values."""

import polars as pl

from textdim.geometry.settings import ESTIMATOR_NAMES, EV_RANKS
from textdim.scoring.settings import ScoreSettings

ESTIMATORS = tuple(ESTIMATOR_NAMES)
ISOTROPY = ("mev", "resultant_length", "schatten2", "effective_rank")


def score_schema(settings: ScoreSettings) -> pl.Schema:
    floats = [
        "phd",
        "phd_se",
        *ESTIMATORS[1:],
        "cross_entropy",
        "entropy",
        "unknown_token_fraction",
    ]
    counts = [
        "n_points",
        "n_tokens",
        "n_characters",
        "n_windows",
        "n_merged",
        "n_outliers",
        "layer",
        "n_layers",
        "width",
    ]
    extras: list[str] = []
    if settings.literal:
        extras += [f"{name}_literal" for name in ESTIMATORS]
    if settings.matched_points:
        extras += [f"{name}_matched" for name in ESTIMATORS]
    if settings.spectrum:
        extras += [*ISOTROPY, *(f"ev{k}" for k in EV_RANKS)]
    if settings.token_neighbours:
        extras += ["nn_same_token", "nn_other_token", "nn_same_share"]
    return pl.Schema(
        {
            **dict.fromkeys(floats, pl.Float64()),
            "reason": pl.String(),
            **dict.fromkeys(counts, pl.Int64()),
            "truncated": pl.Boolean(),
            "convention": pl.String(),
            **dict.fromkeys(extras, pl.Float64()),
        }
    )
