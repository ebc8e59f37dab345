"""Entropy against PHD, with three ways of treating length (Figure 1)."""

from itertools import product

import numpy as np
import polars as pl

from textdim.analysis.study import Findings, Run, SkippedError
from textdim.analysis.tables import correlations, plotted_points, populations, quoted, table

MEASURES = ("cross_entropy", "entropy")
RAW, RATIO, PARTIAL = "as is", "divided by length", "given log length"


def analyse(run: Run) -> Findings:
    models = [model for model in run.encoders if run.kept[f"{model}.entropy"].is_not_null().any()]
    if not models:
        raise SkippedError("no encoder gives entropies, which takes a next-token model")
    rows, with_length, points = [], [], []
    for model, measure in product(models, MEASURES):
        length = pl.col(f"{model}.n_points")
        texts = run.kept.with_columns(
            phd=f"{model}.phd",
            raw=f"{model}.{measure}",
            ratio=pl.col(f"{model}.{measure}") / length,
            length=length,
            log_length=length.log(),
        ).drop_nulls(["phd", "raw"])
        groups, keys = populations(texts), {"model": model, "measure": measure}
        treatments = {RAW: ("raw", None), RATIO: ("ratio", None), PARTIAL: ("raw", "log_length")}
        for treatment, (column, given) in treatments.items():
            found = correlations(groups, column, "phd", given)
            rows += [keys | {"treatment": treatment} | row for row in found]
        with_length += [keys | row for row in correlations(groups, "ratio", "log_length")]
        if measure == "cross_entropy":
            texts = texts.with_columns(_residual(texts, "raw"), _residual(texts, "phd"))
            shown = ["phd", "raw", "ratio", "raw_residual", "phd_residual"]
            points.append(plotted_points(texts, shown, run.seed).with_columns(model=pl.lit(model)))
    with_phd, ratios = table(rows), table(with_length)
    model = run.primary if run.primary in models else models[0]
    own = with_phd.filter(model=model)
    return Findings(
        f"Over the {len(run.kept):,} kept texts under {run.labels[model]}, PHD correlates "
        f"{quoted(own, treatment=RAW)} with mean cross-entropy, and "
        f"{quoted(own, treatment=PARTIAL)} given log length. With the paper's ratio of that mean "
        f"to length it correlates {quoted(own, treatment=RATIO)}, but that ratio itself "
        f"correlates {quoted(ratios, model=model)} with log length.",
        {"correlations": with_phd, "ratio_with_length": ratios},
        {"points": pl.concat(points)},
    )


def _residual(texts: pl.DataFrame, column: str) -> pl.Series:
    design = np.column_stack([np.ones(len(texts)), texts["log_length"]])
    fitted = design @ np.linalg.lstsq(design, texts[column].to_numpy())[0]
    return pl.Series(f"{column}_residual", texts[column].to_numpy() - fitted)
