from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results, measure: str = "PHD") -> dict[str, Figure]:
    return {"domains": _domains(results, measure), "groups": _groups(results, measure)}


def _domains(results: Results, measure: str) -> Figure:
    domains = results["domains"]
    order = domains.filter(model=results.primary).sort("value", "domain", nulls_last=True)
    size = (2.6 + 1.4 / len(results.encoders), marks.list_height(len(order)))
    figure, (row,) = marks.panels(len(results.encoders), size=size, sharey=True)
    colours = style.colours_of(results.groups)
    for axes, model in zip(row, results.encoders, strict=True):
        own = marks.in_order(domains.filter(model=model), "domain", order["domain"].to_list())
        fills = [colours.get(group, style.GREY) for group in own["group"]]
        marks.boxes(axes, own, marks.counted(order, "domain"), fills)
        axes.set(title=results.labels[model], xlabel=measure)
    shown = {
        group: colour for group, colour in colours.items() if group in order["group"].to_list()
    }
    if shown:
        marks.legend(
            figure, shown | ({"No group": style.GREY} if order["group"].has_nulls() else {})
        )
    marks.footnote(figure, f"Kept human texts. {marks.BOX_KEY}")
    return figure


def _groups(results: Results, measure: str) -> Figure:
    groups = results["groups"]
    statistics = groups["statistic"].unique(maintain_order=True)
    size = (3.4, marks.list_height(2 * len(results.encoders)))
    figure, (row,) = marks.panels(len(statistics), size=size, sharex=True, sharey=True)
    present = groups["group"].to_list()
    looks = {name: look for name, look in style.looks_of(results.groups).items() if name in present}
    for axes, statistic in zip(row, statistics, strict=True):
        marks.dodged_dots(
            axes, groups.filter(statistic=statistic), "model", results.encoders, "group", looks
        )
        marks.name_rows(axes, [results.labels[model] for model in results.encoders])
        axes.set(title=statistic.capitalize(), xlabel=measure)
    marks.legend(figure, looks)
    marks.footnote(figure, f"Kept human texts. {marks.INTERVAL_KEY}")
    return figure
