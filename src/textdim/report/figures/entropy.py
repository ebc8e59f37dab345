from matplotlib.figure import Figure

from textdim.report import marks
from textdim.report.results import Results

_PANELS = {
    "as is": ("raw", "phd", "Cross-entropy, nats per token", "PHD"),
    "divided by length": ("ratio", "phd", "Cross-entropy / tokens (the paper's control)", "PHD"),
    "given log length": (
        "raw_residual",
        "phd_residual",
        "Cross-entropy, residual",
        "PHD, residual",
    ),
}


def draw(results: Results) -> dict[str, Figure]:
    pooled = results["correlations"].filter(measure="cross_entropy", texts="all", scope="pooled")
    models = pooled["model"].unique(maintain_order=True)
    figure, grid = marks.panels(3, len(models), size=(2.8, 2.9))
    for row, model in zip(grid, models, strict=True):
        points = results["points"].filter(model=model)
        for axes, (treatment, (x, y, x_name, y_name)) in zip(row, _PANELS.items(), strict=True):
            marks.scatter(axes, points[x], points[y])
            axes.locator_params(axis="x", nbins=4)  # Labels such as 0.0125 are wide.
            marks.note_correlation(axes, pooled.filter(model=model, treatment=treatment))
            axes.set(xlabel=x_name, ylabel=y_name, title=f"{results.labels[model]}, {treatment}")
    marks.footnote(figure, f"Kept texts. {marks.SAMPLE_KEY}")
    return {"entropy": figure}
