from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results

_NAMES = ["Original", "1: homoglyphs", "2: homoglyphs per word", "3: shuffled letters"]


def draw(results: Results) -> dict[str, Figure]:
    parts = results["means"].filter(texts="all").partition_by("measure")
    figure, grid = marks.panels(len(results.encoders), len(parts), size=(3.4, 1.9), sharey=True)
    for row, means in zip(grid, parts, strict=True):
        for axes, model in zip(row, results.encoders, strict=True):
            rows = means.filter(model=model)
            marks.boxes(axes, rows, _NAMES, [style.GREY, *[style.BLUE] * 3])
            axes.set_xlabel(f"{results.measure_name(rows['measure'][0])} (n = {rows['n'][0]:,})")
    for axes, model in zip(grid[0], results.encoders, strict=True):
        axes.set_title(results.labels[model])
    marks.footnote(figure, f"The same kept texts in each box. {marks.BOX_KEY}")
    return {"transformations": figure}
