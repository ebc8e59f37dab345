"""Judge the paper's claims, and build the page."""

from pathlib import Path

from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_json
from textdim.report.page import build_report

with logged(snakemake):
    folder = Path(snakemake.output.page).parent
    write_json(folder / "run.json", snakemake.params.recipe["run"])
    Path(snakemake.output.summary).write_text(build_report(folder) + "\n", encoding="utf-8")
