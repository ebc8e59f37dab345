from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    return {"groups": _groups(results), "correlates": _correlates(results)}


def _groups(results: Results) -> Figure:
    means = results["means"]
    own, cut = marks.largest(means.filter(model=results.primary, measure="phd"))
    order = own.sort("value", nulls_last=True)
    measures = means["measure"].unique(maintain_order=True)
    size = (3.5, marks.list_height(len(order)))
    figure, grid = marks.panels(len(measures), len(results.encoders), size=size, sharey=True)
    for row, model in zip(grid, results.encoders, strict=True):
        for axes, measure in zip(row, measures, strict=True):
            rows = means.filter(model=model, measure=measure)
            marks.boxes(
                axes,
                marks.in_order(rows, "group", order["group"].to_list()),
                marks.counted(order, "group"),
            )
            axes.set(title=results.labels[model], xlabel=results.measure_name(measure))
    marks.footnote(figure, f"Texts that are long enough. {cut}{marks.BOX_KEY}")
    return figure


def _correlates(results: Results) -> Figure:
    rows = results["correlates"]
    order = rows.filter(scope="pooled").sort("value", descending=True, nulls_last=True)["with"]
    figure, ((axes,),) = marks.panels(size=(5.6, marks.list_height(len(order)) + 0.5))
    looks = style.looks_of(["pooled", "within domain"][: results["means"]["group"].n_unique()])
    marks.dodged_dots(axes, rows, "with", order.to_list(), "scope", looks)
    marks.zero_line(axes)
    axes.set_xlabel(f"Pearson correlation with PHD, {results.labels[results.primary]}")
    marks.legend(
        figure, dict(zip(["Over all texts", "Within groups"], looks.values(), strict=False))
    )
    marks.footnote(figure, marks.INTERVAL_KEY)
    return figure
