from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    points, slopes = results["points"], results["bounds"]["slope"]
    figure, (row,) = marks.panels(len(results.encoders), size=(3.2, 3.1), sharey=True)
    bounds = {
        f"PHD = {slope} × ratio": (slope, {"color": style.RED, "linestyle": dashes})
        for slope, dashes in zip(slopes, ("--", ":"), strict=True)
    }
    for axes, model in zip(row, results.encoders, strict=True):
        marks.scatter(axes, points["gzip_ratio"], points[f"{model}.phd"])
        marks.note_correlation(axes, results["correlations"].filter(model=model))
        for slope, look in bounds.values():
            axes.axline((0, 0), slope=slope, **look)
        axes.set(xlabel="gzip size / UTF-8 size", title=results.labels[model])
    row[0].set_ylabel("PHD")
    marks.legend(figure, {name: look for name, (_, look) in bounds.items()})
    marks.footnote(figure, f"Kept texts. {marks.SAMPLE_KEY}")
    return {"gzip": figure}
