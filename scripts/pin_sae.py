"""Fix an SAE for the run by copying it, and check that it reads the residual stream."""

from pathlib import Path

from textdim.pipeline.log import logged
from textdim.sae.sources import load_local, load_published
from textdim.sae.store import write_about

with logged(snakemake):
    source, about = snakemake.params.recipe["source"], Path(snakemake.output.about)
    if name := source["path"]:
        sae, commit = load_local(Path(name).expanduser()), None
    else:
        name = f"{source['release']}/{source['id']}"
        sae, commit = load_published(source["release"], source["id"], source["revision"])
    sae.save_model(about.parent)
    write_about(about, sae, name, commit, source["block"])
