"""A report on users' own corpus: how its groups differ, what goes with PHD, what looks broken."""

from collections.abc import Iterator
from itertools import combinations, product

import polars as pl

from textdim.analysis import stats
from textdim.analysis.extremes import described, extreme_texts
from textdim.analysis.study import Findings, Run, SkippedError
from textdim.analysis.tables import Row, correlations, distributions, quoted, split, table, units_of

_MOST_FOR_PAIRS = 8
_MOST_COMPARED = 200
_MOST_LISTED = 100
# Iglewicz and Hoaglin's bound for outliers, in standard deviations estimated from the median.
_UNUSUAL = 3.5
_TYPOGRAPHIC_PUNCTUATION = "[‘’“”]"
_TEXT_METRICS = (
    "gzip_ratio",
    "mtld",
    "lemma_mattr",
    "repeated_content_lemmas",
    "syntactic_diversity",
)


def analyse(run: Run) -> Findings:
    if run.filter["range_excludes"]:
        raise SkippedError("the paper's corpus has the `genres` study in its place")
    measures = ["phd", "phd_matched"] if run.matched_points else ["phd"]
    cases = [
        ({"model": m, "measure": name}, f"{m}.{name}")
        for m, name in product(run.encoders, measures)
    ]
    tables = {
        "means": table(
            keys | row
            for keys, column in cases
            for row in distributions(run.kept, column, "domain")
        ),
        "differences": table(
            keys | row for keys, column in cases for row in _differences(run.kept, column)
        ),
        "coverage": _coverage(run),
        "punctuation": _tabulate_punctuation(run),
        "correlates": table(_correlates(run)),
        "unusual": _unusual(run).head(_MOST_LISTED),
        "extremes": extreme_texts(run, run.kept),
    }
    means = tables["means"].filter(model=run.primary).drop_nulls("value").sort("value")
    summary = f"Mean PHD {_extent(means.filter(measure='phd'))}."
    if len(matched := means.filter(measure="phd_matched")):
        summary += f" On the first {run.matched_points} tokens of each text, it {_extent(matched)}."
    if len(tables["differences"]):
        summary += " Intervals are not adjusted for the number of comparisons."
    summary += _format_punctuation_warning(tables["punctuation"])
    return Findings(
        f"The {len(run.kept):,} of {len(run.texts):,} texts that are long enough, under "
        f"{run.labels[run.primary]}. {summary} Texts that look broken: {len(_unusual(run)):,}. "
        + run.format_truncation(),
        {name: rows.rename({"domain": "group"}, strict=False) for name, rows in tables.items()},
    )


def _extent(means: pl.DataFrame) -> str:
    if len(means) < 2:
        return f"is {quoted(means)}"
    lowest, highest = (f"{quoted(rows)} in {rows['domain'][0]}" for rows in (means, means[-1]))
    return f"runs from {lowest} to {highest}"


def _differences(texts: pl.DataFrame, column: str) -> Iterator[Row]:
    """Every pair of a few groups, or each of many groups against the rest."""
    texts = texts.select("domain", column, pl.col("^unit_number$"))
    sizes = texts.group_by("domain").len().sort("len", "domain", descending=[True, False])
    names = sizes["domain"].head(_MOST_COMPARED).sort().to_list()
    few = len(names) <= _MOST_FOR_PAIRS
    for first, second in combinations(names, 2) if few else product(names, ["the rest"]):
        rows = texts.filter(pl.col("domain").is_in([first, second])) if few else texts
        gap = stats.mean_difference(rows[column], rows["domain"] == first, units_of(rows))
        yield {"domain": first, "less": second} | gap.row


def _coverage(run: Run) -> pl.DataFrame:
    return pl.concat(
        run.texts.group_by("domain")
        .agg(
            model=pl.lit(model),
            texts=pl.len(),
            share_too_short=(~pl.col("long_enough")).mean(),
            share_cut=pl.mean(f"{model}.truncated"),
            median_tokens=pl.median(f"{model}.n_tokens"),
        )
        .sort("domain")
        for model in run.encoders
    )


def _tabulate_punctuation(run: Run) -> pl.DataFrame:
    """Estimate each group's fraction of kept texts with curly quotes, which can shift PHD."""
    has_typographic = pl.col("text").str.contains(_TYPOGRAPHIC_PUNCTUATION)
    flags = pl.scan_parquet(run.files["texts"]).select("id", typographic=has_typographic)
    texts = run.kept.join(flags.collect(), "id", maintain_order="left")
    return table(
        {"domain": name, "statistic": "fraction with curly quotes or apostrophes"}
        | stats.share(rows["typographic"], units_of(rows)).row
        for name, rows in split(texts, "domain")
    )


def _format_punctuation_warning(fractions: pl.DataFrame) -> str:
    """Name two groups whose intervals in `fractions` do not overlap, if there are any."""
    fractions = fractions.drop_nulls(["low", "high"])
    if fractions.is_empty():
        return ""
    highest = fractions.sort("low", maintain_order=True).row(-1, named=True)
    lowest = fractions.sort("high", maintain_order=True).row(0, named=True)
    if highest["low"] <= lowest["high"]:
        return ""
    return (
        f" The groups differ in punctuation: {highest['value']:.0%} of the texts in "
        f"{highest['domain']} have curly quotes or apostrophes (’), against {lowest['value']:.0%} "
        f"in {lowest['domain']}. That alone can move PHD by 1 or more, so it may explain a "
        "difference between them."
    )


def _correlates(run: Run) -> Iterator[Row]:
    model = run.primary
    texts = run.kept.with_columns(log_length=pl.col(f"{model}.n_points").log())
    columns = {name: f"numeric.{name}" for name in run.numeric}
    columns |= {"log length": "log_length", "cross-entropy": f"{model}.cross_entropy"}
    columns = {name: name for name in _TEXT_METRICS if name in texts} | columns
    for name, column in columns.items():
        if texts[column].count():
            for row in correlations({"all": texts}, column, f"{model}.phd"):
                yield {"with": name} | {key: row[key] for key in row if key != "texts"}


def _unusual(run: Run) -> pl.DataFrame:
    phd = pl.col(f"{run.primary}.phd")
    spread = 1.4826 * (phd - phd.median()).abs().median()
    distance = (phd - phd.median()) / spread
    low, high = run.filter["phd_range"]
    flagged = run.kept.with_columns(
        looks=pl.when(phd.is_null())
        .then(pl.col(f"{run.primary}.reason"))
        .when((phd < low) | ((spread > 0) & (distance < -_UNUSUAL)))
        .then(pl.lit("repetitive: very low PHD"))
        .when((phd > high) | ((spread > 0) & (distance > _UNUSUAL)))
        .then(pl.lit("disconnected: very high PHD")),
        distance=distance.abs(),
    )
    return described(run, flagged.drop_nulls("looks").sort("distance", descending=True), "looks")
