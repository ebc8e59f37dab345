import polars as pl
from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results

_MEASURES = {
    "syntactic_diversity": "Syntactic diversity",
    "pos_compression": "POS compression (higher is more repetitive)",
}


def draw(results: Results) -> dict[str, Figure]:
    figures = {"scatter": _scatter(results)}
    for key in ("family", "group", "domain"):
        values = results[f"values_by_{key}"]
        if len(values) and values[key].n_unique() > 1:
            figures[f"by_{key}"] = _by(results, key, values.filter(texts="all"))
    return figures


def _scatter(results: Results) -> Figure:
    points, own = results["points"], results["correlations"].filter(model=results.primary)
    figure, (row,) = marks.panels(2, size=(3.2, 2.9), sharey=True)
    for axes, (measure, name) in zip(row, _MEASURES.items(), strict=True):
        marks.scatter(axes, points[measure], points["phd"])
        marks.note_correlation(axes, own.filter(measure=measure))
        axes.set_xlabel(name)
    row[0].set_ylabel(f"PHD, {results.labels[results.primary]}")
    marks.footnote(figure, f"Kept texts. {marks.SAMPLE_KEY}")
    return figure


def _by(results: Results, key: str, values: pl.DataFrame) -> Figure:
    first, cut = marks.largest(values.filter(measure="syntactic_diversity"))
    order = first.sort("value", nulls_last=True)
    figure, (row,) = marks.panels(3, size=(3.2, marks.list_height(len(order)) + 0.3), sharey=True)
    looks = style.looks_of(list(_MEASURES))
    pooled = results[f"correlations_by_{key}"].filter(texts="all", scope="pooled")
    marks.dodged_dots(row[2], pooled, key, order[key].to_list(), "measure", looks)
    marks.zero_line(row[2])
    row[2].set_xlabel(f"Correlation with PHD, {results.labels[results.primary]}")
    for axes, (measure, name) in zip(row[:2], _MEASURES.items(), strict=True):
        rows = marks.in_order(values.filter(measure=measure), key, order[key].to_list())
        marks.boxes(axes, rows, marks.counted(order, key), [looks[measure]["color"]] * len(rows))
        axes.set_xlabel(name)
    marks.legend(figure, {_MEASURES[measure]: look for measure, look in looks.items()})
    marks.footnote(figure, f"Kept texts. {cut}{marks.BOX_KEY} {marks.INTERVAL_KEY}")
    return figure
