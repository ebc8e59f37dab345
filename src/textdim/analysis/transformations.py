"""PHD before and after the three transformations (Figure 21, Table 8)."""

from collections import defaultdict

import polars as pl

from textdim.analysis.conditions import compared
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import Row, populations, quoted, table

KINDS = ("homoglyphs", "word_homoglyphs", "shuffled_letters")


def analyse(run: Run) -> Findings:
    changed = run.with_labels(run.text_set("transformations"), "source_id")
    changed = changed.with_columns(id="source_id")
    sources = run.kept.join(changed, "id", "semi")
    measures = [name for name in ("phd", "phd_matched") if name in changed]
    pairs = [("none", kind) for kind in KINDS]
    found: dict[str, list[Row]] = defaultdict(list)
    for model in run.encoders:
        originals = sources.with_columns(
            *(pl.col(f"{model}.{name}").alias(name) for name in measures),
            transformation=pl.lit("none"),
        )
        scores = pl.concat([originals, changed.filter(model=model)], how="diagonal_relaxed")
        for population, rows in populations(scores).items():
            for name, part in compared(rows, "transformation", ["none", *KINDS], pairs).items():
                found[name] += [{"model": model, "texts": population} | row for row in part]
    tables = {name: table(found[name]) for name in ("medians", "changes", "means")}
    own = tables["changes"].filter(model=run.primary, measure="phd")
    return Findings(
        f"{len(sources):,} kept texts, each before and after. Under {run.labels[run.primary]}, PHD "
        f"changes by {quoted(own, to=KINDS[0])} with homoglyphs, by {quoted(own, to=KINDS[1])} "
        f"with homoglyphs fixed per word, and by {quoted(own, to=KINDS[2])} with shuffled letters. "
        "The changed texts have more tokens, so the tables also compare at equal length.",
        tables,
    )
