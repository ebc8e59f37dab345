import numpy as np
from matplotlib.figure import Figure

from textdim.geometry.settings import ESTIMATOR_NAMES
from textdim.report import marks, style
from textdim.report.results import Results

_MEASURES = {
    "mev": "Maximal explained variance",
    "ev20": "Variance in 20 components",
    "resultant_length": "Resultant length",
    "schatten2": "Schatten-2 norm",
    "effective_rank": "Effective rank",
}


def draw(results: Results) -> dict[str, Figure]:
    figure, grid = marks.panels(2, len(results.encoders), size=(3.8, 2.6))
    looks = style.looks_of(list(ESTIMATOR_NAMES))
    for (left, right), model in zip(grid, results.encoders, strict=True):
        pooled = results["correlations"].filter(model=model, scope="pooled")
        values = np.array([pooled.filter(measure=name)["value"].to_numpy() for name in _MEASURES])
        marks.correlation_grid(left, values, [*_MEASURES.values()], [*ESTIMATOR_NAMES.values()])
        left.set_title(f"{results.labels[model]}: Pearson correlation")
        curves = results["curve"].filter(model=model, scope="pooled")
        for estimator, look in looks.items():
            marks.curve(right, curves.filter(estimator=estimator), "k", markersize=3, **look)
        right.set(xlabel="Components, k", ylabel="Correlation with variance in k")
        marks.log_axis(right, [1, 2, 5, 10, 20, 60, 150, 300])
        right.set_title(results.labels[model])
    marks.legend(figure, {ESTIMATOR_NAMES[name]: look for name, look in looks.items()})
    marks.footnote(figure, f"Kept human texts, n = {pooled['n'][0]:,}. {marks.BAND_KEY}")
    return {"isotropy": figure}
