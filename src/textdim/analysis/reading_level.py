"""PHD and lexical measures by reading level, paired by article (Figure 25)."""

import polars as pl

from textdim.analysis.study import Findings, Run, require_rows
from textdim.analysis.tables import distribution, paired_difference, quoted, steps, table

MEASURES = ("phd", "phd_matched", "lemma_mattr", "repeated_content_lemmas")
_KNOWN_LEVELS = ["elementary", "intermediate", "advanced"]


def analyse(run: Run) -> Findings:
    texts = run.text_set("levels").drop_nulls(["article", "level"])
    levels = texts["level"].unique(maintain_order=True).to_list()
    if {level.lower() for level in levels} <= set(_KNOWN_LEVELS):
        levels.sort(key=lambda level: _KNOWN_LEVELS.index(level.lower()))
    complete = pl.col("level").n_unique().over("article") == max(len(levels), 2)
    texts = texts.filter(pl.col("n_tokens") >= run.filter["min_tokens"]).filter(complete)
    require_rows(texts, "no article is long enough at every one of two or more levels")
    measures = [measure for measure in MEASURES if measure in texts]
    parts = {level: texts.filter(level=level) for level in levels}
    values = table(
        {"measure": measure, "level": level} | distribution(rows[measure], rows["article"])
        for measure in measures
        for level, rows in parts.items()
    )
    changes = table(
        {"measure": measure, "from": pair[0], "to": pair[1]}
        | paired_difference(texts, measure, "level", pair, "article")
        for measure in measures
        for pair in steps(levels)
    )
    means = ", ".join(f"{level} {quoted(values, measure='phd', level=level)}" for level in levels)
    return Findings(
        f"The {texts['article'].n_unique():,} articles that exist at every level, under "
        f"{run.labels[run.primary]}. Mean PHD: {means}.",
        {"levels": values, "changes": changes},
    )
