"""Measure the SAEs' fit to a model, and each feature's scale, on held-out texts."""

import logging

import polars as pl

from textdim.pipeline.log import logged
from textdim.pipeline.sae_job import read_texts
from textdim.pipeline.stamps import write_table
from textdim.sae.calibration import calibrate, require_fit
from textdim.sae.split import shuffled_part

with logged(snakemake):
    recipe, corpus = snakemake.params.recipe, pl.read_parquet(snakemake.input.texts)
    texts = shuffled_part(corpus, True, recipe["held_out"], recipe["seed"]).head(recipe["texts"])
    _, readers, states = read_texts(snakemake, texts)
    calibration = calibrate(readers, states)
    require_fit(calibration, recipe["model"]["id"], recipe["min_explained_variance"])
    for sae, explained, l0 in calibration["sae", "explained_variance", "l0"].iter_rows():
        logging.getLogger("textdim").info(f"{sae} explains {explained:.0%} with L0 {l0:.0f}")
    calibration.insert_column(1, pl.lit(snakemake.wildcards.model).alias("model"))
    write_table(snakemake.output.calibration, calibration)
