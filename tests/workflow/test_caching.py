"""A change reruns what depends on it, and nothing else."""

import os
import shutil

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from tiny import save_tiny_model
from tiny_run import TinyRun

import textdim
from textdim.pipeline.stamps import read_stamp


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    run = TinyRun(tmp_path_factory.mktemp("run"))
    run.snakemake("genres")
    return run


@pytest.fixture
def run(finished, tmp_path):
    return finished.copy_to(tmp_path / "a copy é")


def test_both_routes_give_the_values_of_the_python_function(finished):
    texts = finished.texts()
    for name, folder in (("decoder", "gemma2"), ("encoder", "roberta")):
        expected = textdim.measure(
            texts["text"],
            finished.folder / "models" / folder,
            "float32",
            spectrum=True,
            convention="paper",
            reruns=30,
        )
        ours = texts.select(pl.col(f"{name}.{column}").alias(column) for column in expected.columns)
        assert_frame_equal(ours, expected, rel_tol=1e-3)
    assert texts["kept"].to_list() == (texts["decoder.n_tokens"] >= 150).to_list()


def test_a_second_run_a_move_and_a_comment_rerun_nothing(run):
    run.edit("src/textdim/geometry/phd.py", "import math", "# A comment.\nimport math")
    run.edit("src/textdim/geometry/phd.py", "by the delta method", "in other words")
    (run.folder / "scripts/score.py").touch()
    assert "Nothing to be done" in run.snakemake("genres")


def test_adding_a_model_runs_only_that_model(run):
    run.config["encoders"].append("third")
    planned = run.planned("genres")
    assert (planned["score"], planned["embed"], planned["reduce"]) == (1, 0, 0)


def test_new_estimator_settings_rerun_no_model_that_has_dumps(run):
    run.config["estimators"] = {"reruns": 5}
    planned = run.planned("genres")
    assert (planned["score"], planned["embed"], planned["reduce"]) == (1, 0, 1)


@pytest.mark.parametrize(
    ("path", "old", "new", "reruns"),
    [
        ("report/style.py", "#0072B2", "#000000", {"plot"}),
        ("analysis/stats.py", "0.975", "0.995", {"analyse", "plot"}),
        (
            "geometry/neighbours.py",
            "RADII = 5",
            "RADII = 4",
            {"score", "reduce", "join_corpus", "analyse", "plot"},
        ),
    ],
)
def test_a_library_edit_reruns_the_stages_behind_it(run, path, old, new, reruns):
    run.edit(f"src/textdim/{path}", old, new)
    assert set(run.planned("genres")) == {*reruns, "genres"}


def test_regrouping_domains_reruns_no_model(run):
    run.config["data"]["groups"] = [{"name": "All", "members": ["arxiv", "wp"]}]
    assert set(run.planned("genres")) == {"join_corpus", "analyse", "plot", "genres"}


def test_a_setting_is_noticed_without_snakemakes_records(run):
    before = run.texts()
    shutil.rmtree(run.folder / ".snakemake")
    run.config["seed"] = 1
    run.snakemake("results/tiny/texts.parquet")
    for model in ("decoder", "encoder"):
        assert (run.texts()[f"{model}.phd"] != before[f"{model}.phd"]).all()
        assert run.texts()[f"{model}.mle"].equals(before[f"{model}.mle"])


def test_an_overwritten_model_is_rerun_even_with_older_files(run):
    before = run.texts()
    for file in save_tiny_model("gemma2", run.folder / "models/gemma2", seed=1).iterdir():
        os.utime(file, (1e9, 1e9))
    run.snakemake("texts")
    assert (run.texts()["decoder.mle"] != before["decoder.mle"]).all()
    assert run.texts()["encoder.mle"].equals(before["encoder.mle"])


def test_shard_count_changes_no_value(run):
    before = run.texts()
    run.config["compute"] = {"shards": 2, "threads": 2, "batch_tokens": 400}
    run.snakemake("texts")
    assert_frame_equal(run.texts(), before, rel_tol=1e-3)


def test_a_join_refuses_a_shard_from_something_else(run):
    scores = run.results / "work/scores/corpus"
    shutil.copy(scores / "encoder/0.parquet", scores / "decoder/0.parquet")
    assert read_stamp(scores / "decoder/0.parquet")["model"]["id"] == "models/roberta"
    output = run.snakemake("texts", fails=True)
    assert "does not belong to this run" in output
    assert "model.version" in output
    assert "Traceback" in (run.results / "logs/join_corpus.log").read_text()


def test_a_touched_corpus_repeats_no_forward_pass(run):
    run.snakemake("texts", "--forcerun", "build_texts")
    for shard in ("work/scores/corpus/decoder/0.parquet", "embeddings/corpus/encoder/0.parquet"):
        assert (run.results / shard).samefile(run.results / f"{shard}.spare")
    for log in ("score/corpus/decoder/0.log", "embed/corpus/encoder/0.log"):
        assert "Loading weights" not in (run.results / "logs" / log).read_text()


def test_the_forward_pass_leaves_its_mark_in_the_log(finished):
    assert "Loading weights" in (finished.results / "logs/score/corpus/decoder/0.log").read_text()


def test_keeping_no_text_is_an_error(run):
    run.config["filter"]["min_tokens"] = 5000
    assert "keeps none of the 66 texts: the longest has" in run.snakemake("texts", fails=True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"encodrs": []}, "encodrs: no such key. Did you mean encoders?"),
        ({"data": {"corpus": {"path": "gone.parquet"}}}, "gone.parquet does not exist"),
    ],
)
def test_a_bad_config_stops_before_any_job(run, change, message):
    run.config |= change
    output = run.snakemake("texts", fails=True)
    assert message in output
    assert "Traceback" not in output
    assert "jobid" not in output
