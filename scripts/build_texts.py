"""Bring a data set to one table of texts."""

from pathlib import Path

from textdim.corpora.formats import read_data_set
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import corpus_size, read_json, write_texts

with logged(snakemake):
    recipe = snakemake.params.recipe
    downloaded = None if recipe["source"]["path"] else Path(snakemake.input.file)
    texts, record = read_data_set(
        snakemake.wildcards.set, recipe["source"], recipe["human"], recipe["seed"], downloaded
    )
    source = record or read_json(snakemake.input.record)
    size = corpus_size(texts) if recipe["human"] else None
    write_texts(snakemake.output.texts, texts, source=source, size=size)
