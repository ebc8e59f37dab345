"""SAE features that go with PHD in human texts (Table 1 and Figure 7)."""

from collections.abc import Iterator

import polars as pl

from textdim.analysis import stats
from textdim.analysis.feature_values import feature_values, fit_table
from textdim.analysis.study import Findings, Run
from textdim.analysis.tables import (
    Row,
    correlations,
    plotted_points,
    quoted,
    split,
    table,
    units_of,
)
from textdim.sae.moments import AGGREGATES

QUANTILES = (1.0, 0.95, 0.75, 0.5, 0.25)


def analyse(run: Run) -> Findings:
    features, texts = feature_values(run)
    phd, fit = f"{run.primary}.phd", fit_table(run.files["fit"])
    rows = table(_correlations(features, texts, phd))
    every = (
        pl.read_parquet(run.files["correlations"])
        .filter(aggregate="mean", scope="pooled")
        .pivot("part", index=["sae", "index"], values="r")
    )
    return Findings(
        _caption(run, texts, rows, fit),
        {"correlations": rows, "domains": table(_domains(features, texts)), "fit": fit},
        {
            "examples": _examples(run, features, texts.select("id", "domain", phd=phd)),
            "every_feature": plotted_points(every, every.columns, run.seed),
            "chosen": every.join(features, ["sae", "index"]),
        },
    )


def _correlations(features: pl.DataFrame, texts: pl.DataFrame, phd: str) -> Iterator[Row]:
    for feature in features.iter_rows(named=True):
        # Texts that selected a feature would flatter it. A named one was selected elsewhere.
        parts = {"held out": texts.filter("held_out")} | (
            {"all": texts} if feature["named"] else {}
        )
        for aggregate in AGGREGATES:
            for row in correlations(parts, f"{aggregate} {feature['feature']}", phd):
                yield feature | {"aggregate": aggregate} | row


def _domains(features: pl.DataFrame, texts: pl.DataFrame) -> Iterator[Row]:
    domains = split(texts, "domain")
    for feature, sign in features["feature", "sign"].iter_rows():
        for domain, rows in domains:
            for aggregate in AGGREGATES:
                keys = {"feature": feature, "sign": sign, "domain": domain, "aggregate": aggregate}
                yield keys | stats.mean(rows[f"{aggregate} {feature}"], units_of(rows)).row


def _examples(run: Run, features: pl.DataFrame, texts: pl.DataFrame) -> pl.DataFrame:
    """Of the texts with a stored excerpt, the nearest to each quantile of the feature's mean."""
    levels = pl.read_parquet(run.files["activations"]).group_by("feature")
    targets = pl.concat(
        levels.agg(target=pl.quantile("mean", share)).with_columns(quantile=share)
        for share in QUANTILES
    )
    nearest = (
        pl.read_parquet(run.files["excerpts"])
        .join(texts, "id")
        .join(targets, "feature")
        .sort(-pl.col("quantile"), (pl.col("mean") - pl.col("target")).abs(), "id")
        .unique(["feature", "quantile"], keep="first", maintain_order=True)
        .unique(["feature", "id"], keep="first", maintain_order=True)
    )
    shown = features.select("feature", "sign", "url")
    excerpts = nearest.select(
        "feature",
        "quantile",
        "id",
        "domain",
        "phd",
        pl.col("mean").alias("activation"),
        "tokens",
        "activations",
    )
    return shown.join(excerpts, "feature", maintain_order="left_right")


def _caption(run: Run, texts: pl.DataFrame, rows: pl.DataFrame, fit: pl.DataFrame) -> str:
    held_out = int(texts["held_out"].sum())
    sentences = [
        f"Features were selected on {len(texts) - held_out:,} kept human texts, by the correlation "
        f"of their mean activation with PHD under {run.labels[run.primary]}, and are scored on "
        f"{held_out:,} others."
    ]
    selected = rows.filter("selected", aggregate="mean", texts="held out")
    for sign, word in ((1, "positive"), (-1, "negative")):
        own = selected.filter(sign=sign).sort(-sign * pl.col("selection_r"))
        if len(own):
            first = own.filter(feature=own["feature"][0])
            sentences.append(
                f"The first {word} one, {first['feature'][0]}, has r = "
                f"{quoted(first, scope='pooled')} there, and "
                f"{quoted(first, scope='within domain')} within domains."
            )
    sentences += [
        f"The SAE {sae} explains {explained:.0%} of the variance with an L0 of {l0:.0f}."
        for sae, explained, l0 in fit["sae", "explained_variance", "l0"].iter_rows()
    ]
    return " ".join(sentences)
