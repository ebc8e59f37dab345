"""Join every per-text value of the corpus, and flag the rows that the filter keeps."""

from textdim.pipeline import join
from textdim.pipeline.log import logged
from textdim.pipeline.stamps import as_metadata
from textdim.scoring.flags import with_flags

with logged(snakemake):
    recipe = snakemake.params.recipe
    texts = join.with_groupings(
        join.texts_with_metrics(snakemake), recipe["groups"], recipe["families"]
    )
    texts = with_flags(join.side_by_side(texts, join.gather_scores(snakemake)), **recipe["filter"])
    texts.write_parquet(snakemake.output.texts, metadata=as_metadata(join.provenance(snakemake)))
