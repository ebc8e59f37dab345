from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    parts = results["means"].partition_by("measure")
    present = parts[0]["group"].unique(maintain_order=True).to_list()
    looks = {g: look for g, look in style.looks_of(results.groups).items() if g in present}
    looks = looks or style.looks_of(present)
    figure, grid = marks.panels(len(results.encoders), len(parts), size=(3.4, 2.5), sharex="col")
    for row, means in zip(grid, parts, strict=True):
        for axes, model in zip(row, results.encoders, strict=True):
            own = means.filter(model=model)
            for group, look in looks.items():
                marks.curve(axes, own.filter(group=group), "layer", **look)
            axes.set_xticks(own["layer"].unique())
        row[0].set_ylabel(results.measure_name(means["measure"][0]))
    for (top, *_), bottom, model in zip(grid.T, grid[-1], results.encoders, strict=True):
        top.set_title(results.labels[model])
        bottom.set_xlabel("Layer")
    marks.legend(figure, looks)
    marks.footnote(figure, f"Means of kept human texts. {marks.BAND_KEY}")
    return {"layers": figure}
