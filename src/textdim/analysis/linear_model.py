"""A linear model of ID from SAE features, MTLD and Summer (Tables 9 and 10)."""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import polars as pl

from textdim.analysis import stats
from textdim.analysis.feature_values import feature_values
from textdim.analysis.study import Findings, Run, SkippedError
from textdim.analysis.tables import Row, quoted, table, units_of
from textdim.sae.moments import AGGREGATES
from textdim.scoring.columns import ESTIMATORS

LEXICAL = ["mtld", "summer"]


def analyse(run: Run) -> Findings:
    features, texts = feature_values(run)
    run.require("mtld", "scores.linguistics")
    texts = texts.drop_nulls([*LEXICAL, f"{run.primary}.phd"])
    training, test = texts.filter(held_out=False), texts.filter(held_out=True)
    scores: list[Row] = []
    ranks: list[Row] = []
    for keys, columns in _predictor_sets(features):
        if len(training) > len(columns) + 1:
            scores += [keys | row for row in _scores(run, training, test, columns)]
            ranks += [keys | row for row in _ranks(run, training, columns)]
    if not any(row["aggregate"] for row in scores):
        raise SkippedError(f"{len(training)} training texts are too few for its predictors")
    correlations = table(scores)
    own = correlations.filter(model=run.primary, estimator="phd", statistic="pearson")
    results = "; ".join(
        f"{name} {quoted(own, predictors=name)}"
        for name in own["predictors"].unique(maintain_order=True)
    )
    return Findings(
        f"Least squares on {len(training):,} kept human texts predicts PHD under "
        f"{run.labels[run.primary]} from MTLD, Summer and summed features. Pearson's r on "
        f"{len(test):,} held-out texts, by predictors: {results}.",
        {"correlations": correlations, "importance": table(ranks)},
    )


def fitted_weights(training: pl.DataFrame, columns: Sequence[str], target: str) -> stats.Floats:
    """Least-squares weights per standard deviation of each column. A constant column gets 0."""
    known = training.drop_nulls(target)
    if len(known) <= len(columns) + 1:
        return np.full(len(columns), np.nan)
    x, y = _standardised(known, training, columns), known[target].to_numpy()
    weights: stats.Floats = np.linalg.lstsq(x - x.mean(axis=0), y - y.mean())[0]
    return weights


def _standardised(
    texts: pl.DataFrame, training: pl.DataFrame, columns: Sequence[str]
) -> stats.Floats:
    spread = training.select(columns).to_numpy().std(axis=0)
    values: stats.Floats = texts.select(columns).to_numpy() / np.where(spread > 0, spread, np.inf)
    return values


def _predictor_sets(features: pl.DataFrame) -> Iterator[tuple[Row, list[str]]]:
    for kind, aggregate in product(("named", "selected"), AGGREGATES):
        if columns := [f"{aggregate} {name}" for name in features.filter(kind)["feature"]]:
            yield {"predictors": f"{kind} features", "aggregate": aggregate}, LEXICAL + columns
    yield {"predictors": "lexical only", "aggregate": None}, LEXICAL


def _scores(
    run: Run, training: pl.DataFrame, test: pl.DataFrame, columns: list[str]
) -> Iterator[Row]:
    """One model, of the primary PHD, against every estimate."""
    weights = fitted_weights(training, columns, f"{run.primary}.phd")
    test = test.with_columns(predicted=_standardised(test, training, columns) @ weights)
    for model, estimator in product(run.encoders, ESTIMATORS):
        known = test.drop_nulls(f"{model}.{estimator}")
        pair = known["predicted"], known[f"{model}.{estimator}"]
        for statistic, (x, y) in (("pearson", pair), ("spearman", [c.rank() for c in pair])):
            keys = {"model": model, "estimator": estimator, "statistic": statistic}
            yield keys | stats.correlation(x, y, units=units_of(known)).row


def _ranks(run: Run, training: pl.DataFrame, columns: list[str]) -> Iterator[Row]:
    """A model per estimate. Ranks of the same texts are not independent, so give their range."""
    fits = [
        fitted_weights(training, columns, ".".join(estimate))
        for estimate in product(run.encoders, ESTIMATORS)
    ]
    ranks = np.array([pl.Series(-abs(w)).rank().to_numpy() for w in fits if np.isfinite(w).all()])
    for column, own in sorted(zip(columns, ranks.T, strict=True), key=lambda c: np.median(c[1])):
        keys = {"predictor": column.split()[-1], "best": own.min(), "worst": own.max()}
        yield keys | stats.Stat(len(own), float(np.median(own))).row
