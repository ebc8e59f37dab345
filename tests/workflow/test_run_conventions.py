"""Which convention a config gets, and that the workflow gives the API's values under it."""

from types import SimpleNamespace

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from test_config import over_the_paper
from tiny_run import ROOT, TinyRun

import textdim
from textdim.claims.relation import Setup
from textdim.geometry.settings import EstimatorSettings
from textdim.pipeline.plan import Plan
from textdim.pipeline.run_record import run_record
from textdim.pipeline.stamps import read_json, read_stamp


@pytest.mark.parametrize("name", ["config", "small", "demo"])
def test_bundled_configs_use_paper_definitions_with_30_reruns(name):
    config = over_the_paper((ROOT / f"config/{name}.yaml").read_text(encoding="utf-8"))
    estimators = config.estimators
    assert (config.convention, estimators.reruns, estimators.draws) == ("paper", 30, 3)
    assert (estimators.merge, estimators.mle_pooling) == (None, "arithmetic")
    assert {model.whitespace for model in config.models.values()} == {"halve"}
    assert not config.scores.unwrap_lines


@pytest.mark.parametrize(
    "path", ["tests/fixtures/init-0.1.0.yaml", "src/textdim/cli/templates/config.yaml"]
)
def test_init_configs_use_default_convention(path):
    config = over_the_paper((ROOT / path).read_text(encoding="utf-8"))
    assert (config.convention, config.estimators) == ("textdim", EstimatorSettings())
    assert config.models["main"].whitespace == "collapse"
    assert (config.scores.unwrap_lines, config.scores.outlier_norm_ratio) == (True, 10)


def test_layers_study_drops_outliers_under_paper_convention():
    plan = Plan(over_the_paper("run: paper"), ROOT / "scripts")
    specs = [plan.score(SimpleNamespace(set=name, model="gemma")) for name in ("corpus", "layers")]
    assert [spec["values"]["outlier_norm_ratio"] for spec in specs] == [None, 10]


def test_explicit_keys_override_convention():
    config = over_the_paper(
        """
        convention: gptid
        data: {corpus: {format: table, path: texts.csv}}
        estimators: {merge: 0.05}
        models: {qwen: {whitespace: keep}}
        scores: {outlier_norm_ratio: 5}
        """
    )
    assert (config.estimators.merge, config.estimators.reruns) == (0.05, 3)
    assert [config.models[name].whitespace for name in ("qwen", "gemma")] == ["keep", "halve"]
    assert (config.scores.outlier_norm_ratio, config.scores.max_unknown_fraction) == (5, None)


@pytest.mark.parametrize(
    ("overlay", "differences"),
    [
        ("estimators: {reruns: 3}", []),
        ("convention: textdim", ["other estimator settings", "other preprocessing"]),
        ("estimators: {mle_pooling: harmonic}", ["other estimator settings"]),
        ("models: {qwen: {whitespace: collapse}}", ["other preprocessing"]),
        ("scores: {unwrap_lines: true}", ["other preprocessing"]),
    ],
)
def test_only_paper_definitions_count_as_reproduction(overlay, differences):
    assert Setup(run_record(over_the_paper(overlay))["config"], None).differences == differences


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("convention: papers", "convention: should be 'textdim', 'paper', 'gptid' or"),
        ("convention: [paper]", "convention: should be"),
        ("estimators: 3", "estimators: should be a mapping"),
        ("models: {qwen: {max_tokens: 128}}", "models.qwen.max_tokens: 128 is less than"),
    ],
)
def test_invalid_config_names_its_key(overlay, message):
    with pytest.raises(textdim.TextdimError, match=message):
        over_the_paper(overlay)


def test_workflow_equals_api_and_metrics_cover_measured_span(tmp_path):
    run = TinyRun(tmp_path)
    corpus = pl.read_ndjson(ROOT / "config/demo/texts.jsonl").head(6)
    corpus = corpus.select("id", "text", sub_source=pl.lit("wp"), model=pl.lit("human"))
    corpus.write_parquet(tmp_path / "dev.parquet")
    run.config["models"]["encoder"]["max_tokens"] = 200
    run.config |= {"encoders": ["encoder"], "primary": "encoder", "scores": {"linguistics": True}}
    run.config["filter"]["encoders"] = []
    run.snakemake("results/tiny/tables/compression")
    texts = run.texts()

    options = {"convention": "paper", "max_tokens": 200, "matched_points": 150}
    directory = tmp_path / "models/roberta"
    expected = textdim.measure(texts["text"], directory, "float32", reruns=30, **options)
    actual = texts.select(pl.col(f"encoder.{name}").alias(name) for name in expected.columns)
    assert_frame_equal(actual, expected, rel_tol=2e-3)
    literal = textdim.measure(texts["text"], directory, "float32", **options)["phd"]
    assert texts["encoder.phd_literal"].to_list() == pytest.approx(literal.to_list(), rel=2e-3)

    assert expected["truncated"].all()
    spans = [text[:count] for text, count in texts["text", "encoder.n_characters"].rows()]
    metrics = textdim.linguistics(spans, convention="paper")
    assert_frame_equal(texts[metrics.columns], metrics)
    tables = run.results / "tables/compression"
    assert "truncated is 100.0% under roberta" in read_json(tables / "study.json")["caption"]
    assert read_stamp(tables / "correlations.parquet")["convention"] == "paper"
