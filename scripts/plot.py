"""Draw a study's figures from its tables."""

from pathlib import Path

from textdim.pipeline.log import logged
from textdim.report.draw import draw_study

with logged(snakemake):
    tables, folder = Path(snakemake.input.tables), Path(snakemake.output.figures)
    draw_study(snakemake.wildcards.study, tables, folder)
