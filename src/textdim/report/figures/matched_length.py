from matplotlib.figure import Figure

from textdim.report.figures import genres
from textdim.report.results import Results


def draw(results: Results) -> dict[str, Figure]:
    return genres.draw(results, results.measure_name("phd_matched"))
