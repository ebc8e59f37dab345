from matplotlib.figure import Figure

from textdim.report import marks
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    parts = results["levels"].partition_by("measure")
    height = marks.list_height(len(parts[0]))
    figure, (row,) = marks.panels(len(parts), size=(2.4, height), sharey=True)
    for axes, rows in zip(row, parts, strict=True):
        marks.boxes(axes, rows, marks.counted(parts[0], "level"))
        axes.set_xlabel(results.measure_name(rows["measure"][0]))
    figure.suptitle(results.labels[results.primary])
    marks.footnote(figure, f"The same articles at each level. {marks.BOX_KEY}")
    return {"levels": figure}
