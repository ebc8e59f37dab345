"""Download spaCy's English model once, before the shards start."""

from textdim.language.parser import fetch_spacy_model
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_json

with logged(snakemake):
    write_json(snakemake.output.parser, {"model": fetch_spacy_model().name})
