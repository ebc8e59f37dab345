"""How well estimators and encoders agree (Figures 2 and 8 to 10)."""

from itertools import combinations, product

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import (
    correlations,
    plotted_points,
    populations,
    quoted,
    table,
    units_of,
)
from textdim.scoring.columns import ESTIMATORS

BAND = (5, 15)


def analyse(run: Run) -> Findings:
    measures = list(product(run.encoders, ESTIMATORS))
    groups = populations(run.kept)
    pairs = table(
        {"model": a[0], "estimator": a[1], "other_model": b[0], "other_estimator": b[1], **row}
        for a, b in combinations(measures, 2)
        for row in correlations(groups, ".".join(a), ".".join(b))
    )
    band = table(
        {"model": model, "estimator": estimator, "texts": name}
        | stats.share(texts[f"{model}.{estimator}"].is_between(*BAND), units_of(texts)).row
        for model, estimator in measures
        for name, texts in groups.items()
    )
    pooled = pairs.filter(texts="all", scope="pooled").drop_nulls("value").sort("value")
    return Findings(
        f"Pearson correlations over the {len(run.kept):,} kept texts range from {quoted(pooled)} "
        f"to {quoted(pooled.reverse())}. The share of PHD values between {BAND[0]} and {BAND[1]} "
        f"under {run.labels[run.primary]} is {quoted(band, model=run.primary)}.",
        {"correlations": pairs, "band": band},
        {"points": plotted_points(run.kept, list(map(".".join, measures)), run.seed)},
    )
