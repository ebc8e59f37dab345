"""Every target of the paper's own workflow, on tiny stand-ins for its sources."""

import json

import polars as pl
import pytest
from rehearsal import COMMIT, PAPER, SMALLER_STUDIES, TOKEN, WIDTH, Rehearsal
from tiny import save_tiny_model

from textdim.pipeline.stamps import read_stamp

pytestmark = pytest.mark.slow
LIMIT_MAIN_MEMORY = """import psutil
memory = psutil.virtual_memory()._replace(total={byte_count})
psutil.virtual_memory = lambda: memory
"""


def limit_main_memory(run, byte_count):
    script = LIMIT_MAIN_MEMORY.format(byte_count=byte_count)
    (run.folder / "startup/sitecustomize.py").write_text(script)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    with Rehearsal(folder, 180, compute={"shards": 1, "threads": 1}).served() as run:
        run.plan = run.call("textdim.cli", "plan")
        run.planned_files = [path.name for path in folder.glob("cache/**/snapshots/*/*")]
        run.output = run.snakemake("fetch")
        run.requests, run.online = [], False
        run.output += run.snakemake()
        run.snakemake("--report", "results/snakemake.html")
        limit_main_memory(run, 500_000_000)
        run.smaller_machine_output = run.snakemake()
    return run


def test_the_plan_lists_every_source_and_downloads_no_weights(run):
    for name in [*PAPER["models"], *PAPER["saes"], "data.corpus", "sweep_temperature"]:
        assert name in run.plan
    assert set(run.planned_files) == {"config.json"}


def test_after_the_fetch_no_job_needs_the_network(run):
    assert run.requests == []


def test_finished_run_needs_no_work_on_a_machine_that_fits_no_model(run):
    assert "Nothing to be done" in run.smaller_machine_output
    assert "will run without" not in run.smaller_machine_output


def test_every_study_ran_and_every_table_has_rows(run):
    studies = {
        path.parent: json.loads(path.read_text()) for path in run.results.glob("*/*/study.json")
    }
    # `groups` is the users' own counterpart of `genres`.
    assert [folder.name for folder, about in studies.items() if "skipped" in about] == ["groups"]
    assert len(studies) > 20
    for folder, about in studies.items():
        for table in about.get("tables", []):
            for place in (folder, folder / "literal"):
                assert len(pl.read_parquet(place / f"{table}.parquet")), (place, table)
        assert "skipped" in about or any(run.results.glob(f"figures/{folder.name}/*.png"))


def test_every_claim_finds_its_statistic(run):
    claims = pl.read_parquet(run.results / "claims.parquet")
    assert claims.filter(pl.col("value").is_null())["id", "reason"].rows() == []


def test_the_report_has_features_steered_texts_and_revisions(run):
    page = (run.results / "report.html").read_text()
    assert all(part in page for part in ["neuronpedia.org", "<mark", "Unsteered", COMMIT])


def test_every_stored_table_has_a_format_version(run):
    assert {read_stamp(path).get("format") for path in run.results.rglob("*.parquet")} == {1}


def test_the_token_is_written_nowhere(run):
    assert TOKEN not in run.output + run.plan
    files = filter(lambda path: path.is_file(), run.folder.rglob("*"))
    assert [path for path in files if TOKEN.encode() in path.read_bytes()] == []


def test_oversized_hub_models_are_not_downloaded(tmp_path):
    model_size = {"models": ["qwen3-8b", "qwen3-32b"]}
    studies = SMALLER_STUDIES | {"features": False, "model_size": model_size}
    overlay = {"encoders": ["gemma"], "scores": {"linguistics": False}, "studies": studies}
    run = Rehearsal(tmp_path, 20, compute={"shards": 1, "threads": 1}, **overlay)
    large = save_tiny_model("qwen3", tmp_path / "large", hidden_size=WIDTH, intermediate_size=10**5)
    for model_id in ("Qwen/Qwen3-32B", "Qwen/Qwen3-8B"):
        run.repositories[model_id] = {file.name: file.read_bytes() for file in large.iterdir()}
    # A model needs 1 GB besides twice its weights, so those of over 10 MB do not fit.
    limit_main_memory(run, 1_020_000_000)
    with run.served():
        output = run.snakemake("fetch")
        run.requests, run.online = [], False
        run.snakemake("temperature")
        assert "Nothing to be done" in run.snakemake("temperature", "fetch")
    assert run.requests == []
    assert "studies.model_size will run without qwen3-32b (Qwen/Qwen3-32B)" in output
    weight_files = tmp_path.glob("cache/models--*/snapshots/*/*.safetensors")
    downloaded = {path.parents[2].name.rpartition("--")[2] for path in weight_files}
    assert downloaded == {"gemma-2-2b", "Qwen3-8B-Base"}
    assert set(pl.read_parquet(run.results / "sets/temperature.parquet")["role"]) == {"base"}
    study = json.loads((run.results / "tables/temperature/study.json").read_text())
    assert "Qwen3-8B was left out because it needs at least" in study["caption"]
