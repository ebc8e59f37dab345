from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    families, outside = results["families"], results["outside"]
    own, cut = marks.largest(families.filter(model=results.primary))
    order = own.sort("value", nulls_last=True)
    names, count = order["family"].to_list(), len(results.encoders)
    figure, (row,) = marks.panels(
        count + 1, size=(3, marks.list_height(len(order)) + 0.3), sharey=True
    )
    looks, band = style.looks_of(results.encoders), outside["outside"][0]
    marks.dodged_dots(row[-1], outside.filter(outside=band), "family", names, "model", looks)
    row[-1].set(title=f"Outside {band}", xlabel="Share of texts")
    for axes, model in zip(row[:-1], results.encoders, strict=True):
        rows = marks.in_order(families.filter(model=model), "family", names)
        marks.boxes(axes, rows, marks.counted(order, "family"), [looks[model]["color"]] * len(rows))
        axes.set(title=results.labels[model], xlabel="PHD")
    marks.legend(figure, results.labelled(looks))
    marks.footnote(
        figure, f"Texts that are long enough, before the range filter. {cut}{marks.BOX_KEY}"
    )
    return {"families": figure}
