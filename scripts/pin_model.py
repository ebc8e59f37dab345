"""Check access to a model and fix its version for the run."""

from dataclasses import asdict

from textdim.models.hub import pin_model
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_json

with logged(snakemake):
    recipe = snakemake.params.recipe
    write_json(snakemake.output.model, asdict(pin_model(recipe["id"], recipe["revision"])))
