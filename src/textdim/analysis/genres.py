"""PHD of human texts by domain and genre group (Figures 5 and 6)."""

from collections.abc import Iterator
from itertools import combinations

import polars as pl

from textdim.analysis import stats
from textdim.analysis.study import Findings, Run, require_rows
from textdim.analysis.tables import Row, distribution, quoted, split, steps, table, units_of


def analyse(run: Run) -> Findings:
    tables = genre_tables(run, run.kept_human, "phd")
    return Findings(
        f"PHD of the {len(run.kept_human):,} kept human texts. {group_summary(run, tables)}", tables
    )


def genre_tables(run: Run, texts: pl.DataFrame, measure: str) -> dict[str, pl.DataFrame]:
    require_rows(texts.drop_nulls("group"), "no domain belongs to a genre group in `data.groups`")
    domains = table(
        {"model": model, "domain": domain, "group": rows["group"][0]}
        | distribution(rows[f"{model}.{measure}"], units_of(rows))
        for model in run.encoders
        for domain, rows in split(texts, "domain")
    )
    groups, contrasts = [], []
    for model in run.encoders:
        column = f"{model}.{measure}"
        for statistic, means in _group_means(run, texts, column).items():
            keys = {"model": model, "statistic": statistic}
            groups += [keys | {"group": group} | mean.row for group, mean in means.items()]
            contrasts += [
                keys | {"from": a, "to": b} | _contrast(texts, column, statistic, a, b).row
                for a, b in steps(list(means))
            ]
    return {
        "groups": table(groups),
        "domains": domains,
        "contrasts": table(contrasts),
        "encoders": table(_encoder_agreement(run, domains)),
    }


def group_summary(run: Run, tables: dict[str, pl.DataFrame]) -> str:
    groups = tables["groups"].filter(model=run.primary, statistic="mean over texts")
    means = "; ".join(f"{group} {quoted(groups, group=group)}" for group in groups["group"])
    return f"Means under {run.labels[run.primary]}: {means}."


def _group_means(run: Run, texts: pl.DataFrame, column: str) -> dict[str, dict[str, stats.Stat]]:
    members = {name: rows for name in run.groups if len(rows := texts.filter(group=name))}
    return {
        "mean over texts": {
            name: stats.mean(rows[column], units_of(rows)) for name, rows in members.items()
        },
        "mean of domain means": {
            name: stats.mean_of_means(rows[column], rows["domain_number"], units_of(rows))
            for name, rows in members.items()
        },
    }


def _contrast(texts: pl.DataFrame, column: str, statistic: str, start: str, end: str) -> stats.Stat:
    rows = texts.filter(pl.col("group").is_in([start, end]))
    domains = None if statistic == "mean over texts" else rows["domain_number"]
    return stats.mean_difference(rows[column], rows["group"] == end, units_of(rows), domains)


def _encoder_agreement(run: Run, domains: pl.DataFrame) -> Iterator[Row]:
    """Spearman's correlation between the domain means of each two encoders."""
    for first, second in combinations(run.encoders, 2):
        ranks = (domains.filter(model=model)["value"].rank() for model in (first, second))
        yield {"model": first, "other_model": second, **stats.correlation(*ranks).row}
