from matplotlib.figure import Figure

from textdim.report import marks
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    parts = results["means"].partition_by("measure")
    figure, (row,) = marks.panels(
        len(parts), size=(3.3, marks.list_height(len(parts[0]))), sharey=True
    )
    for axes, rows in zip(row, parts, strict=True):
        marks.boxes(axes, rows, [results.labels[model] for model in rows["model"]])
        axes.set_xlabel(f"{results.measure_name(rows['measure'][0])} (n = {rows['n'][0]:,})")
    marks.footnote(figure, f"The same kept human texts under each model. {marks.BOX_KEY}")
    return {"sizes": figure}
