from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    distances = results["distances"].filter(texts="all")
    figure, (row,) = marks.panels(len(results.encoders), size=(3.5, 1.9), sharey=True)
    for axes, model in zip(row, results.encoders, strict=True):
        rows = distances.filter(model=model)
        labels = ["Nearest is the same token", "Nearest is another token"]
        marks.boxes(axes, rows, labels, [style.BLUE, style.ORANGE])
        axes.set(title=results.labels[model], xlabel="Distance to the nearest point")
    marks.footnote(figure, f"One mean per kept text, n = {distances['n'][0]:,}. {marks.BOX_KEY}")
    return {"distances": figure}
