"""Compute a study's tables."""

from pathlib import Path

from textdim.analysis.store import run_study
from textdim.pipeline.log import logged

with logged(snakemake):
    files, folder = dict(snakemake.input.items()), Path(snakemake.output.tables)
    run_study(snakemake.wildcards.study, snakemake.params.recipe, files, folder)
