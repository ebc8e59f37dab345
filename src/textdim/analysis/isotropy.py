"""Isotropy measures and explained variance against the estimators (Figure 12)."""

from itertools import product

import numpy as np
import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import correlations, quoted, table, units_of
from textdim.geometry.settings import EV_RANKS
from textdim.scoring.columns import ESTIMATORS

MEASURES = ("mev", "ev20", "resultant_length", "schatten2", "effective_rank")
_RESAMPLES = 400


def analyse(run: Run) -> Findings:
    run.require(f"{run.primary}.mev", "scores.spectrum")
    texts, pairs = run.kept_human, list(product(run.encoders, ESTIMATORS))

    def against(key: str, columns: dict[str | int, str]) -> pl.DataFrame:
        return table(
            {"model": model, "estimator": estimator, key: name} | row
            for (model, estimator), (name, column) in product(pairs, columns.items())
            for row in correlations({"human": texts}, f"{model}.{column}", f"{model}.{estimator}")
        )

    peaks = table(
        {"model": model, "estimator": estimator} | _peak(texts, model, estimator, run.seed).row
        for model, estimator in pairs
    )
    measures = against("measure", {name: name for name in MEASURES})
    own = {"model": run.primary, "estimator": "phd"}
    return Findings(
        f"Over the {len(texts):,} kept human texts under {run.labels[run.primary]}, PHD correlates "
        f"{quoted(measures, measure='mev', **own)} with the first component's share of variance. "
        f"Its correlation with the share of k components is most negative at k = "
        f"{quoted(peaks, 0, **own)}.",
        {
            "peaks": peaks,
            "correlations": measures,
            "curve": against("k", {k: f"ev{k}" for k in EV_RANKS}),
        },
    )


def _peak(texts: pl.DataFrame, model: str, estimator: str, seed: int) -> stats.Stat:
    """The k with the most negative correlation, with a bootstrap interval."""
    columns = [f"{model}.{name}" for name in (estimator, *(f"ev{k}" for k in EV_RANKS))]
    texts = texts.drop_nulls(columns)
    if len(texts) < 4:
        return stats.Stat(len(texts))
    values = texts.select(pl.col(columns) - pl.col(columns).mean()).to_numpy()
    moments = np.hstack([values, values**2, values * values[:, :1]])
    units = units_of(texts)
    codes = np.arange(len(texts)) if units is None else units.rank("dense").to_numpy() - 1
    count, generator = int(codes.max()) + 1, np.random.default_rng(seed)

    def peak(weights: stats.Floats) -> int:
        means, squares, products = (weights @ moments / weights.sum()).reshape(3, -1)
        # A share that is 1 in every text has no variance, and so no correlation.
        spread = np.sqrt(np.maximum(squares - means**2, 1e-18))
        return EV_RANKS[((products - means * means[0]) / spread)[1:].argmin()]

    draws = [
        peak(
            np.bincount(generator.integers(count, size=count), minlength=count)[codes].astype(float)
        )
        for _ in range(_RESAMPLES)
    ]
    low, high = np.quantile(draws, [0.025, 0.975], method="nearest")
    return stats.Stat(len(texts), peak(np.ones(len(texts))), float(low), float(high))
