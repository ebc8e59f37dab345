"""The first pass over a shard: running sums of every feature against PHD."""

from textdim.pipeline.file_stamps import write_shard
from textdim.pipeline.log import logged
from textdim.pipeline.sae_job import read_texts, shard_texts
from textdim.sae.moments import Moments


def running_sums():
    texts, moments = shard_texts(snakemake), Moments()
    labels = texts["phd", "domain", "held_out"].rows()
    _, readers, states = read_texts(snakemake, texts)
    for text in states:
        for name, reader in readers.items():
            moments.add_text(name, *reader.totals(text), *labels[text.row])
    return moments.table()


with logged(snakemake):
    write_shard(snakemake, running_sums)
