"""The four analyses on planted effects."""

from dataclasses import replace
from itertools import product

import numpy as np
import polars as pl
import pytest
from scipy.stats import pearsonr, spearmanr, ttest_1samp

from textdim.analysis import features, linear_model, steering, temperature
from textdim.analysis.study import Run, SkippedError
from textdim.config.studies import Steering, Temperature
from textdim.scoring.columns import ESTIMATORS

FIT = {"sae": ["s"], "explained_variance": 0.8, "l0": 9.0} | dict.fromkeys(
    ["scales", "neuronpedia", "centred"], 0
)


def run_on(folder, settings, **tables):
    for name, table in tables.items():
        pl.DataFrame(table).write_parquet(folder / name)
    files = {name: str(folder / name) for name in tables}
    return Run(files, settings, ["m"], "m", {"m": "M"}, [], {}, 150, "textdim", 0)


def one(table, **keys):
    return table.filter(**keys).select("value", "low", "high", "n").row(0, named=True)


@pytest.fixture
def corpus(tmp_path):
    """PHD is 3 parts of one feature, 1 part of MTLD and noise. The other feature is unrelated."""
    real, idle, mtld, summer, noise = np.random.default_rng(0).normal(5, 1, (5, 400))
    texts = pl.DataFrame({"real": real, "idle": idle, "mtld": 50 * mtld, "summer": summer})
    texts = texts.with_columns(
        **{f"m.{name}": 3 * real + mtld + noise for name in ESTIMATORS},
        **dict.fromkeys(["kept", "human"], True),
        id=pl.int_range(400).cast(pl.String),
        domain=pl.int_range(400).mod(3).cast(pl.String),
        text=pl.lit(""),
        split=pl.int_range(400) % 2 == 0,
    )
    values = texts.unpivot(
        ["real", "idle"], index=["id", "split"], variable_name="feature", value_name="mean"
    ).with_columns(sum=200 * pl.col("mean"))
    selection = {"feature": ["real", "idle"], "sae": "s", "index": [0, 1], "sign": [1, -1]}
    every = {"sae": ["s"], "index": 0, "aggregate": "mean", "scope": "pooled", "part": "all"}
    return texts, run_on(
        tmp_path,
        {},
        texts=texts,
        activations=values.rename({"split": "held_out"}),
        excerpts=values.with_columns(tokens=["a"], activations=[1.0]),
        selection=selection
        | {"named": [True, False], "selected": True, "selection_r": [0.9, -0.1], "url": "u"},
        correlations=every | {"r": 0.9},
        fit=FIT,
    )


def test_features_are_scored_on_held_out_texts(corpus):
    texts, run = corpus
    findings, held_out = features.analyse(run), texts.filter("split")
    rows = findings.tables["correlations"].filter(aggregate="mean", scope="pooled")
    assert rows["feature", "texts"].rows() == [
        ("real", "held out"),
        ("real", "all"),
        ("idle", "held out"),
    ]
    assert rows["value"][0] == pytest.approx(pearsonr(held_out["real"], held_out["m.phd"])[0])
    examples = findings.plot_data["examples"].filter(feature="real")
    expected = np.quantile(texts["real"], examples["quantile"])
    np.testing.assert_allclose(examples["activation"], expected, atol=0.03)


def test_the_linear_model_is_least_squares_fitted_apart_from_its_test(corpus):
    texts, run = corpus
    tables = linear_model.analyse(run).tables
    x = np.c_[np.ones(400), texts["real", "idle", "mtld", "summer"].to_numpy()]
    y, test = texts["m.phd"].to_numpy(), texts["split"].to_numpy()
    predicted = x[test] @ np.linalg.solve(x[~test].T @ x[~test], x[~test].T @ y[~test])
    keys = {"predictors": "selected features", "aggregate": "sum"}
    for statistic, peer in {"pearson": pearsonr, "spearman": spearmanr}.items():
        found = one(tables["correlations"], statistic=statistic, **keys)
        assert (found["value"], found["n"]) == pytest.approx((peer(predicted, y[test])[0], 200))
    ranks = tables["importance"].filter(**keys)["predictor", "value"].rows()
    assert ranks[:2] == [("real", 1), ("mtld", 2)]


def steered_set(effect):
    """Any push lowers PHD by λ. Features add their effect, and at λ = 5 only repeat themselves."""
    random, rows = np.random.default_rng(0), []
    grid = product([("up", 1), ("down", -1)], [0.5, 1.0, 5.0], ["feature", "control"])
    for prompt, ((feature, sign), strength, condition) in product(
        range(30), [((None, None), None, "unsteered"), *grid]
    ):
        pushed = effect * sign if condition == "feature" else 0
        phd = 8 + prompt / 3 + (pushed - 1) * (strength or 0) + random.normal(0, 0.3)
        rows.append(
            {"generator": "m", "role": "base", "prompt_id": str(prompt), "prompt": "p", "text": "t"}
            | {"feature": feature, "sign": sign, "strength": strength, "condition": condition}
            | {"repetition": 0.9 if strength == 5 else 0.1, "surprisal": 2.0, "new_tokens": 200}
            | {"phd": phd, "phd_matched": None if (prompt, feature) == (0, "up") else phd}
        )
    return pl.DataFrame(rows)


@pytest.mark.parametrize("effect", [0.8, 0, -0.8])
def test_steering_finds_the_planted_effect_beyond_the_control(tmp_path, effect):
    texts = steered_set(effect)
    run = run_on(tmp_path, Steering(base="m").model_dump(), steering=texts, fit_base=FIT)
    tables = steering.analyse(run).tables
    assert tables["chosen"]["strength"].to_list() == [1, 1]
    pooled = one(tables["pooled"], role="all", contrast="feature less control")
    assert (pooled["value"], pooled["n"]) == pytest.approx((effect, 59), abs=0.2)
    signed = pl.col("phd") * pl.col("sign") * pl.when(condition="feature").then(1).otherwise(-1)
    by_prompt = texts.filter(strength=1).group_by("prompt_id").agg(signed.sum() / 2)["phd"]
    whole = one(tables["pooled"], role="all", contrast="feature less control", measure="phd")
    expected = ttest_1samp(by_prompt, 0).confidence_interval()
    assert (whole["low"], whole["high"]) == pytest.approx(tuple(expected))
    keys = {"feature": "down", "strength": 0.5}
    after, before = texts.filter(condition="feature", **keys), texts.filter(condition="unsteered")
    change = one(tables["changes"], contrast="feature", **keys)
    expected = ttest_1samp(after["phd"] - before["phd"], 0).confidence_interval()
    assert (change["low"], change["high"]) == pytest.approx(tuple(expected))
    assert tables["too_short"]["too_short"].sum() == 6


@pytest.mark.parametrize("broken", [{"repetition": 0.4}, {"surprisal": 3.5}, {"new_tokens": 90}])
def test_each_sign_of_broken_text_rules_a_strength_out(tmp_path, broken):
    ((column, value),) = broken.items()
    spoilt = pl.when(condition="feature").then(value).otherwise(column).alias(column)
    texts = steered_set(1).with_columns(spoilt)
    run = run_on(tmp_path, Steering(base="m").model_dump(), steering=texts, fit_base=FIT)
    findings = steering.analyse(run)
    assert findings.tables["chosen"]["strength"].to_list() == [None, None]
    assert findings.tables["pooled"]["n"].sum() == 0
    assert findings.plot_data["examples"]["strength", "coherent"].unique().rows() == [(0.5, False)]


def test_temperature_contrasts_are_paired_by_prompt(tmp_path):
    curves = {"base": [3, 7, 8], "instruct": [6, 7, 8]}
    rows = [
        {"generator": "m", "role": role, "prompt_id": str(prompt), "prompt": "p", "text": "t"}
        | {"temperature": level, "phd": phd + prompt, "repetition": 1 / phd}
        | {"phd_matched": None if (prompt, phd) == (9, 3) else phd + prompt}
        for role, prompt in product(curves, range(10))
        for level, phd in zip([0.2, 0.8, 1.4], curves[role], strict=True)
    ]
    run = run_on(tmp_path, Temperature(base="m").model_dump(), temperature=rows)
    contrasts = temperature.analyse(run).tables["contrasts"]
    gap = contrasts.filter(role="base less instruct")
    assert one(gap, contrast="low rise") == pytest.approx({"value": 3, "low": 3, "high": 3, "n": 9})
    assert one(gap, contrast="lowest", measure="repetition")["value"] == pytest.approx(1 / 6)
    assert one(contrasts, role="instruct", contrast="slope")["value"] == pytest.approx(2 / 1.2)
    assert one(contrasts, role="base", contrast="rise")["value"] == pytest.approx(5)


def test_studies_without_their_inputs_say_what_to_set(tmp_path):
    run = run_on(tmp_path, Steering().model_dump())
    for study, reason in [(temperature, "studies.temperature.base"), (features, "`saes`")]:
        with pytest.raises(SkippedError, match=reason):
            study.analyse(run)
    with pytest.raises(SkippedError, match="`saes`"):
        steering.analyse(replace(run, settings=Steering(base="m").model_dump()))
