from matplotlib.figure import Figure

from textdim.geometry.settings import ESTIMATOR_NAMES
from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    return {
        "phd": _leaders(results, ["phd"]),
        "other_estimators": _leaders(results, list(ESTIMATOR_NAMES)[1:]),
    }


def _leaders(results: Results, estimators: list[str]) -> Figure:
    figure, grid = marks.panels(1, len(estimators), size=(6.2, 3.3), sharex=True)
    looks = style.looks_of(results.encoders)
    for axes, estimator in zip(grid.flat, estimators, strict=True):
        rows = results["leaders"].filter(estimator=estimator)
        order = rows.filter(model=results.primary).sort("value", descending=True)["index"]
        marks.dodged_dots(axes, rows, "index", order.to_list(), "model", looks)
        marks.zero_line(axes)
        axes.set_xlabel(f"Pearson correlation with {ESTIMATOR_NAMES[estimator]}")
        axes.tick_params(labelbottom=True)
    marks.legend(figure, results.labelled(looks))
    primary = results.labels[results.primary]
    marks.footnote(
        figure, f"The ten strongest indices under {primary}. Kept texts. {marks.INTERVAL_KEY}"
    )
    return figure
