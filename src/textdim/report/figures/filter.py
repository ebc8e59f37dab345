from matplotlib.figure import Figure

from textdim.report import marks, style
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    counts = results["counts"]
    figure, ((axes,),) = marks.panels(size=(6, marks.list_height(len(counts))))
    colours = {"Human": style.BLUE, "Other": style.GREY}
    positions, other = range(len(counts)), counts["texts"] - counts["human"]
    axes.barh(positions, counts["human"], color=colours["Human"], alpha=0.6)
    bars = axes.barh(positions, other, left=counts["human"], color=colours["Other"], alpha=0.6)
    axes.bar_label(bars, [f"{count:,}" for count in counts["texts"]], padding=3)
    axes.set(xlabel="Texts left", xlim=(0, 1.12 * counts["texts"][0]))
    marks.name_rows(axes, counts["step"].to_list())
    marks.legend(figure, colours)
    return {"counts": figure}
