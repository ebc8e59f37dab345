from itertools import combinations, product

import numpy as np
import polars as pl
from matplotlib.figure import Figure

from textdim.geometry.settings import ESTIMATOR_NAMES
from textdim.report import marks
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    pooled = results["correlations"].filter(texts="all", scope="pooled")
    pairs = {f"pairs_{model}": _pairs(results, pooled, model) for model in results.encoders}
    return {"correlations": _matrix(results, pooled), **pairs}


def _matrix(results: Results, pooled: pl.DataFrame) -> Figure:
    measures = list(product(results.encoders, ESTIMATOR_NAMES))
    values = np.full((len(measures), len(measures)), np.nan)
    for row in pooled.drop_nulls("value").iter_rows(named=True):
        first = measures.index((row["model"], row["estimator"]))
        values[measures.index((row["other_model"], row["other_estimator"])), first] = row["value"]
    names = [f"{ESTIMATOR_NAMES[name]}, {results.labels[model]}" for model, name in measures]
    side = 1.6 + 0.42 * len(measures)
    figure, ((axes,),) = marks.panels(size=(side + 0.5, side))
    marks.correlation_grid(axes, values[1:, :-1], names[1:], names[:-1])
    axes.set_xticks(
        range(len(names) - 1), names[:-1], rotation=40, ha="right", rotation_mode="anchor"
    )
    axes.set_title("Pearson correlation between estimates")
    marks.footnote(figure, f"Kept texts, n up to {pooled.select(pl.max('n')).item():,}.")
    return figure


def _pairs(results: Results, pooled: pl.DataFrame, model: str) -> Figure:
    points = results["points"]
    own = pooled.filter(model=model, other_model=model)
    pairs = list(combinations(ESTIMATOR_NAMES, 2))
    figure, grid = marks.panels(3, -(-len(pairs) // 3), size=(2.4, 2.4))
    for axes, (x, y) in zip(grid.flat, pairs, strict=False):
        marks.scatter(axes, points[f"{model}.{x}"], points[f"{model}.{y}"])
        marks.note_correlation(axes, own.filter(estimator=x, other_estimator=y))
        axes.set(xlabel=ESTIMATOR_NAMES[x], ylabel=ESTIMATOR_NAMES[y])
    for unused in grid.flat[len(pairs) :]:
        unused.remove()
    figure.suptitle(results.labels[model])
    marks.footnote(figure, f"Kept texts, {len(points):,} of them drawn.")
    return figure
