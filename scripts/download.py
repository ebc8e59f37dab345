"""Fetch a data set, and record its revision and checksum."""

from pathlib import Path

from textdim.corpora.download import download
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import write_json

with logged(snakemake):
    source = snakemake.params.source
    record = download(source["url"], Path(snakemake.output.file), source["sha256"])
    write_json(snakemake.output.record, record)
