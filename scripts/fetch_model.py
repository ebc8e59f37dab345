"""Download a pinned model's files once, before its shards start."""

from dataclasses import asdict

from textdim.models.hub import PinnedModel, model_files, size_of
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import read_json, write_json

with logged(snakemake):
    pinned = read_json(snakemake.input.model)
    size = size_of(model_files(PinnedModel(**pinned)))
    write_json(snakemake.output.model, pinned | {"size": asdict(size)})
