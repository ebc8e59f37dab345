"""Join every per-text value of a side study's texts."""

from textdim.pipeline import join
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import as_metadata

with logged(snakemake):
    texts = join.stacked(join.texts_with_metrics(snakemake), join.gather_scores(snakemake))
    texts.write_parquet(snakemake.output.texts, metadata=as_metadata(join.provenance(snakemake)))
