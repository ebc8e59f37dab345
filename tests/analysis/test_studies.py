"""Studies on made-up values, against plain computations."""

import json

import numpy as np
import polars as pl
import pytest
from planted import SMALL, PlantedRun
from tiny_run import AWKWARD

from textdim.pipeline.stamps import read_json

OWN = SMALL | {
    "data": {
        "corpus": {"format": "table", "path": "mine.csv", "numeric_columns": ["year"]},
        "groups": [],
    }
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return PlantedRun(tmp_path_factory.mktemp("planted"), 1, size=700)


def value(table, **keys):
    return table.filter(**keys)["value"].item()


def r(texts, first, second):
    return pytest.approx(np.corrcoef(texts[first], texts[second])[0, 1])


def skipped(run, study):
    run.analyse(study, draw=True)
    assert not list((run.folder / "figures" / study).glob("*.png"))
    return json.loads((run.folder / "tables" / study / "study.json").read_text())["skipped"]


def rewrite(run, *changes):
    run.texts.with_columns(*changes).write_parquet(run.folder / "texts.parquet")


def test_genres_use_the_kept_human_texts(run):
    groups = (
        run.analyse("genres").table("genres", "groups").filter(model="main", group="News & Info")
    )
    news = run.texts.filter("kept", "human", pl.col("domain").is_in(["cnn", "xsum"]))
    assert value(groups, statistic="mean over texts") == pytest.approx(news["main.phd"].mean())
    by_domain = news.group_by("domain").agg(pl.mean("main.phd"))["main.phd"].mean()
    assert value(groups, statistic="mean of domain means") == pytest.approx(by_domain)
    assert groups["n"].to_list() == [len(news)] * 2


def test_the_filter_counts_each_step(run):
    counts = run.analyse("filter").table("filter", "counts")["texts"].to_list()
    long = run.texts.filter(pl.col("main.n_tokens") >= 150)
    assert counts == [700, len(long), long["main.phd"].is_between(2, 18).sum()]


def test_entropy_treats_length_in_three_ways(run):
    found = run.analyse("entropy").table("entropy", "correlations")
    found = found.filter(model="main", measure="cross_entropy", scope="pooled")
    kept = run.texts.filter("kept").with_columns(
        ratio=pl.col("main.cross_entropy") / pl.col("main.n_points")
    )
    pair = ("main.cross_entropy", "main.phd")
    assert value(found, treatment="as is", texts="all") == r(kept, *pair)
    assert value(found, treatment="as is", texts="human") == r(kept.filter("human"), *pair)
    assert value(found, treatment="divided by length", texts="all") == r(kept, "ratio", "main.phd")
    precision = np.linalg.inv(np.cov([kept[pair[0]], kept[pair[1]], kept["main.n_points"].log()]))
    partial = -precision[0, 1] / np.sqrt(precision[0, 0] * precision[1, 1])
    assert value(found, treatment="given log length", texts="all") == pytest.approx(partial)


def test_length_uses_all_human_texts(run):
    sides = run.analyse("length").table("length", "short_and_long")
    short = run.texts.filter("human", pl.col("main.n_points") < 150)["main.phd"]
    assert value(sides, model="main", length="short") == pytest.approx(short.std())


def test_the_planted_rank_is_the_peak(run):
    peaks = run.analyse("isotropy").table("isotropy", "peaks")
    assert peaks["value", "low", "high"].unique().rows() == [(60, 60, 60)]


def test_levels_are_paired_by_article_in_their_natural_order(run):
    changes = run.analyse("reading_level").table("reading_level", "changes").filter(measure="phd")
    assert changes["from"].to_list() == ["elementary", "intermediate", "elementary"]
    assert changes["value"].to_list() == pytest.approx([1, 1, 2], abs=0.25)
    assert changes["n"].to_list() == [300] * 3


def test_broken_texts_are_seen_before_the_range_filter(tmp_path):
    run = PlantedRun(tmp_path, 0, size=300)
    victim = run.texts.filter("long_enough", ~pl.col("human"))["id"][0]
    is_victim = pl.col("id") == victim
    rewrite(
        run,
        pl.when(is_victim).then(1.5).otherwise("main.phd").alias("main.phd"),
        pl.col("kept") & ~is_victim,
    )
    extremes = run.analyse("broken").table("broken", "extremes")
    assert extremes["end", "id", "phd"].row(0) == ("lowest", victim, 1.5)
    assert extremes["excerpt"][0].endswith(AWKWARD)


def test_a_study_without_its_inputs_says_why(tmp_path):
    off = {"compression": False, "model_size": {"models": ["main"]}}
    run = PlantedRun(tmp_path, 1, SMALL | {"studies": off}, size=100)
    run.texts = run.texts.drop("lemma_ttr")
    nothing = pl.lit(None, pl.Float64)
    rewrite(
        run,
        pl.lit(True).alias("human"),
        *(nothing.alias(f"{m}.entropy") for m in ("main", "roberta")),
    )
    assert "no machine texts" in skipped(run, "broken")
    assert "no encoder gives entropies" in skipped(run, "entropy")
    assert "scores.linguistics" in skipped(run, "cohesion")
    assert "switched off" in skipped(run, "compression")
    assert "two or more models" in skipped(run, "model_size")


def test_own_groups_are_compared_by_their_resampling_unit(tmp_path):
    run = PlantedRun(tmp_path, 1, OWN, size=700)
    year = (2000 + pl.col("main.phd")).alias("numeric.year")
    rewrite(run, year)
    alone = run.analyse("groups").table("groups", "differences")
    keys = {"model": "main", "measure": "phd", "group": "arxiv", "less": "wp"}
    means = dict(run.texts.filter("kept").group_by("domain").agg(pl.mean("main.phd")).rows())
    assert value(alone, **keys) == pytest.approx(means["arxiv"] - means["wp"])
    assert value(run.table("groups", "correlates"), scope="pooled", **{"with": "year"}) > 0.999
    arxiv = run.texts.filter(domain="arxiv")["main.n_tokens"]
    coverage = run.table("groups", "coverage").filter(model="main", group="arxiv")
    assert coverage["share_too_short", "share_cut"].row(0) == (
        (arxiv < 150).mean(),
        (arxiv > 512).mean(),
    )
    assert "no domain belongs" in skipped(run, "genres")

    # Five copies of each text by one author say no more than the text alone.
    copies = pl.concat([run.texts.with_columns(year, unit="id")] * 5)
    copies.with_columns(id=pl.int_range(pl.len()).cast(pl.String)).write_parquet(
        run.folder / "texts.parquet"
    )
    together = run.analyse("groups").table("groups", "differences")
    assert together.filter(**keys)["low"].item() == pytest.approx(
        alone.filter(**keys)["low"].item(), abs=0.01
    )


@pytest.mark.parametrize("is_confounded", [True, False])
def test_groups_report_a_punctuation_confound(tmp_path, is_confounded):
    run = PlantedRun(tmp_path, 1, OWN | {"data": {"corpus": {"format": "table", "path": "x"}}}, 280)
    is_curly = pl.col("domain") == "wp" if is_confounded else pl.lit(True)
    rewrite(
        run, pl.when(is_curly).then(pl.lit("It’s so.")).otherwise(pl.lit("It's so.")).alias("text")
    )
    fractions = run.analyse("groups").table("groups", "punctuation")
    assert (value(fractions, group="wp"), value(fractions, group="cnn")) == (1, not is_confounded)
    caption = read_json(run.folder / "tables/groups/study.json")["caption"]
    assert ("100% of the texts in wp have curly quotes" in caption) == is_confounded


@pytest.mark.parametrize("size", [4, 12])
def test_every_study_survives_a_handful_of_texts(tmp_path, size):
    run = PlantedRun(tmp_path, 1, SMALL | {"encoders": ["main"]}, size=size)
    studies = [
        s
        for s in run.plan.studies
        if s not in ("features", "linear_model", "steering", "temperature")
    ]
    run.analyse(*studies, draw=size == 4)
    for study in studies:
        about = json.loads((run.folder / "tables" / study / "study.json").read_text())
        assert about.get("skipped") or "nan" not in about["caption"].split()


def test_machine_texts_need_no_generator(tmp_path):
    run = PlantedRun(tmp_path, 1, OWN, size=300)
    nothing = pl.lit(None, pl.String)
    rewrite(run, nothing.alias("generator"), nothing.alias("family"))
    families = run.analyse("broken", "syntax", draw=True).table("broken", "families")
    long_enough = run.texts.filter("long_enough")["human"]
    assert dict(families.filter(model="main")["family", "n"].rows()) == {
        "Human": long_enough.sum(),
        "Machine": (~long_enough).sum(),
    }
