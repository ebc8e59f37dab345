"""Decide once what `dtype: auto` means, so that unlike nodes never mix precisions."""

from textdim.models.hardware import native_dtype, verify_gpus
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_json

with logged(snakemake):
    verify_gpus(snakemake.resources.get("gpu", 0))
    asked = snakemake.wildcards.dtype
    write_json(snakemake.output.precision, {"dtype": native_dtype() if asked == "auto" else asked})
