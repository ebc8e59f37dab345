"""Turn the running sums into every feature's correlation, and select the strongest."""

import polars as pl

from textdim.pipeline.file_stamps import stamp_of
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import check_stamp, write_table
from textdim.sae.moments import Moments
from textdim.sae.selection import named_features, select

with logged(snakemake):
    recipe, moments = snakemake.params.recipe, Moments()
    expected = stamp_of(snakemake, recipe["shards"], "from_")
    for shard, path in enumerate(snakemake.input.shards):
        check_stamp(path, expected | {"shard": shard})
        moments.add_table(pl.read_parquet(path))
    correlations = moments.correlations()
    write_table(snakemake.output.correlations, correlations)
    calibration = pl.read_parquet(snakemake.input.from_calibration)
    named = named_features(recipe["named"], calibration)
    selection = select(correlations, calibration, named, recipe["per_sign"])
    write_table(snakemake.output.selection, selection)
