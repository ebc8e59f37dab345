"""Generate a shard of the steered texts, their controls and their unsteered twins."""

from textdim.pipeline.file_stamps import write_shard
from textdim.pipeline.log import logged
from textdim.pipeline.steering_job import steered_texts

with logged(snakemake):
    write_shard(snakemake, lambda: steered_texts(snakemake))
