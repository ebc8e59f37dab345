import polars as pl
from matplotlib.figure import Figure

from textdim.geometry.settings import ESTIMATOR_NAMES
from textdim.report import marks, style
from textdim.report.results import Results

_LEXICAL = {"mtld": "MTLD", "summer": "Summer"}


def draw(results: Results) -> dict[str, Figure]:
    return {"correlations": _correlations(results), "importance": _importance(results)}


def _correlations(results: Results) -> Figure:
    rows = (
        results["correlations"]
        .filter(pl.col("aggregate").ne_missing("mean"))
        .with_columns(
            estimate=pl.format(
                "{}, {}",
                pl.col("estimator").replace(ESTIMATOR_NAMES),
                pl.col("model").replace(results.labels),
            )
        )
    )
    order = rows["estimate"].unique(maintain_order=True).to_list()
    looks = style.looks_of(rows["predictors"].unique(maintain_order=True).to_list())
    size = (3.4, marks.list_height(len(order)) + 0.15 * len(order))
    figure, (row,) = marks.panels(2, size=size, sharex=True, sharey=True)
    for axes, statistic in zip(row, ("pearson", "spearman"), strict=True):
        own = rows.filter(statistic=statistic)
        marks.dodged_dots(axes, own, "estimate", order, "predictors", looks)
        marks.zero_line(axes)
        axes.set(title=statistic.capitalize(), xlabel="Correlation with the prediction")
    names = {name: f"MTLD, Summer and {name}" for name in looks}
    names["lexical only"] = "MTLD and Summer alone"
    marks.legend(figure, {names[name]: look for name, look in looks.items()})
    marks.footnote(
        figure,
        f"Held-out human texts. The model predicts PHD under {results.labels[results.primary]}; "
        f"features are summed over tokens. {marks.INTERVAL_KEY}",
    )
    return figure


def _importance(results: Results) -> Figure:
    sets = results["importance"].filter(aggregate="sum").partition_by("predictors")
    figure, (row,) = marks.panels(len(sets), size=(3.6, marks.list_height(max(map(len, sets)))))
    for axes, rows in zip(row, sets, strict=True):
        marks.dots(axes, rows.with_columns(low="best", high="worst"), color=style.BLUE, marker="o")
        marks.name_rows(axes, rows["predictor"].replace(_LEXICAL).to_list())
        axes.locator_params(axis="x", integer=True)
        axes.set(title=f"With {rows['predictors'][0]}", xlabel="Rank (1 is the most important)")
    marks.footnote(
        figure,
        f"Rank of the standardised weight's size in {sets[0]['n'][0]} models, one per estimate. "
        "Dots: median. Bars: range.",
    )
    return figure
