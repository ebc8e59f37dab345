"""Models that do not fit in memory, on machines whose nvidia-smi is a fake."""

import json
import os
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal
from test_config import over_the_paper
from tiny import save_tiny_model
from tiny_run import ROOT, TinyRun, write_nvidia_smi

from textdim.claims.claim import read_claims
from textdim.claims.judge import judge
from textdim.claims.relation import Setup
from textdim.errors import TextdimError
from textdim.models.size import ModelSize
from textdim.pipeline import capacity, model_fit
from textdim.pipeline.capacity import Capacity
from textdim.pipeline.model_fit import ModelFit
from textdim.pipeline.model_tasks import ModelTasks
from textdim.pipeline.plan import Plan
from textdim.pipeline.run_record import run_record
from textdim.pipeline.study_plan import StudyPlan
from textdim.report.page import build_report

# A job needs 1 GB besides the weights, so these hold no model, the small ones, and all.
TINY_GPU, SMALL_GPU, LARGE_GPU = 900, 964, 2000
# Billions of parameters, from the model cards.
PAPER_SIZES = {
    "gemma": 2.6,
    "gemma-it": 2.6,
    "qwen3-0_6b": 0.6,
    "qwen3-1_7b": 1.7,
    "qwen3-4b": 4.0,
    "qwen3-8b": 8.2,
    "qwen3-8b-instruct": 8.2,
    "qwen3-14b": 14.8,
    "qwen3-32b": 32.8,
}


def run_on_gpu(run, mebibytes, *arguments, **options):
    return run.snakemake(*arguments, **write_nvidia_smi(run.folder / "bin", mebibytes), **options)


def read_study(run):
    return json.loads((run.results / "tables/model_size/study.json").read_text())


def get_modification_times(run):
    return {path: path.stat().st_mtime_ns for path in run.results.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def partial_run(tmp_path_factory):
    run = TinyRun(tmp_path_factory.mktemp("partial"))
    run.simulate_cuda()
    save_tiny_model("llama", run.folder / "models/large", hidden_size=1024)
    run.config["models"]["large"] = {"id": "models/large", "dtype": "float32"}
    run.config["encoders"] = ["decoder"]
    run.config["studies"]["model_size"] = {"models": ["third", "decoder", "large"], "texts": 12}
    run.output = run_on_gpu(run, SMALL_GPU, "model_size")
    return run


def test_oversized_model_costs_only_its_rows(partial_run):
    before_jobs = partial_run.output.partition("Job stats")[0]
    assert before_jobs.count("studies.model_size will run without large (models/large)") == 1
    assert not list(partial_run.results.glob("work/*/large.json"))
    medians = pl.read_parquet(partial_run.results / "tables/model_size/medians.parquet")
    assert set(medians["model"]) == {"third", "decoder"}
    assert "large was left out because it needs at least" in read_study(partial_run)["caption"]
    note = "The study model_size ran without large, which needs at least 1.1 GB of GPU memory"
    assert note in build_report(partial_run.results)
    assert note in (partial_run.results / "report.html").read_text()


def test_finished_run_is_unchanged_on_a_smaller_machine_and_imports_no_torch(partial_run):
    times = get_modification_times(partial_run)
    (partial_run.folder / "src/torch.py").write_text("raise SystemExit('torch was imported')")
    try:
        assert "Nothing to be done" in run_on_gpu(partial_run, TINY_GPU, "model_size")
    finally:
        (partial_run.folder / "src/torch.py").unlink()
    assert get_modification_times(partial_run) == times


@pytest.mark.slow
def test_larger_machine_adds_rows_and_a_smaller_one_keeps_them(partial_run, tmp_path):
    run = partial_run.copy_to(tmp_path / "copy")
    table_path = run.results / "sets/model_size.parquet"
    partial_rows = pl.read_parquet(table_path)
    output = run_on_gpu(run, LARGE_GPU, "model_size")
    assert output.count("localrule score:") == 1
    rows = pl.read_parquet(table_path)
    assert_frame_equal(rows.filter(pl.col("model") != "large"), partial_rows)
    assert len(rows.filter(model="large")) == 12
    assert read_study(run)["exclusions"] == {}

    os.utime(run.folder / "dev.parquet")  # Reruns every job, and each restores its shard.
    run_on_gpu(run, TINY_GPU, "model_size")
    assert_frame_equal(pl.read_parquet(table_path), rows)

    (run.results / "work/scores/model_size/large").rename(tmp_path / "deleted")
    assert "Nothing to be done" in run_on_gpu(run, SMALL_GPU, "model_size")

    run.config["studies"]["model_size"]["texts"] = 8  # The large model's rows are now stale.
    run_on_gpu(run, SMALL_GPU, "model_size")
    assert set(pl.read_parquet(table_path)["model"]) == {"third", "decoder"}


def test_oversized_encoder_stops_the_run_before_any_job(tmp_path):
    run = TinyRun(tmp_path)
    run.simulate_cuda()
    output = run_on_gpu(run, TINY_GPU, "fetch", fails=True)
    for name in ("decoder (models/gemma2)", "encoder (models/roberta)"):
        assert f"The encoder {name} needs at least 1.0 GB of GPU memory" in output
    assert not (run.results / "logs").exists()


class PaperMachine:
    """The paper's config, with the published model sizes in place of the Hub."""

    def __init__(self, memory, overlay="{}"):
        self.plan = Plan(over_the_paper(overlay), ROOT / "scripts")
        self.fit, self.tasks = ModelFit(self.plan, lambda: "bfloat16"), ModelTasks(self.plan)
        self.exclusions = {
            study: {
                task.model: exclusion.reason
                for task in self.tasks.list_study_tasks(study)
                if (exclusion := self.fit.decide_exclusion(task, memory))
            }
            for study in self.plan.studies
        }
        self.plan.get_exclusions = self.exclusions.__getitem__
        self.excluded = {study: list(names) for study, names in self.exclusions.items() if names}
        self.fit.save([])


@pytest.fixture
def hub_requests(tmp_path, monkeypatch):
    requests = []
    names = {model.id: name for name, model in over_the_paper("{}").models.items()}

    def get_size(model_id):
        requests.append(model_id)
        return ModelSize(int(PAPER_SIZES[names[model_id]] * 1e9), 1, 1), 0

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(model_fit, "pin_model", lambda model_id, revision: model_id)
    monkeypatch.setattr(model_fit, "size_before_download", get_size)
    return requests


@pytest.mark.parametrize(
    ("memory", "expected"),
    [
        (Capacity(80e9, 1), {}),
        (Capacity(48e9, 2), {"model_size": ["qwen3-32b"]}),
        (Capacity(24e9, 1), {"model_size": ["qwen3-14b", "qwen3-32b"]}),
        (Capacity(32e9, 0), {"model_size": ["qwen3-14b", "qwen3-32b"]}),
        (
            Capacity(16e9, 1),
            {
                "model_size": ["qwen3-8b", "qwen3-14b", "qwen3-32b"],
                "temperature": ["qwen3-8b", "qwen3-8b-instruct"],
            },
        ),
    ],
)
def test_paper_config_excludes_only_the_oversized_models(hub_requests, memory, expected):
    assert PaperMachine(memory).excluded == expected


def test_study_without_a_model_depends_on_no_job(hub_requests):
    machine = PaperMachine(Capacity(4e9, 1))
    studies = StudyPlan(machine.plan)
    for name in ("features", "linear_model", "steering", "temperature"):
        assert studies.inputs_of(name) == {}
    assert list(studies.inputs_of("model_size")) == ["texts", "model_size"]


def test_stored_exclusion_needs_no_request_and_survives_offline(hub_requests, monkeypatch):
    first = PaperMachine(Capacity(24e9, 1))
    hub_requests.clear()
    assert PaperMachine(Capacity(26e9, 1)).exclusions == first.exclusions
    assert not {"Qwen/Qwen3-14B-Base", "Qwen/Qwen3-32B"} & set(hub_requests)

    def pin_small_models(model_id, revision):
        if "32B" in model_id:
            raise TextdimError("offline")
        return model_id

    monkeypatch.setattr(model_fit, "pin_model", pin_small_models)
    assert PaperMachine(Capacity(80e9, 1)).excluded == {"model_size": ["qwen3-32b"]}


@pytest.mark.parametrize(("gpu_bytes", "is_reproduction"), [(24e9, False), (48e9, True)])
def test_claim_is_no_reproduction_without_its_models(hub_requests, gpu_bytes, is_reproduction):
    machine = PaperMachine(Capacity(gpu_bytes, 1))
    setup = Setup(run_record(machine.plan.config)["config"], None, machine.exclusions)
    claims = [claim for claim in read_claims() if claim.study == "model_size"]
    verdicts = judge(claims, setup, Path("tables"), {})
    assert (verdicts["evidence"] == "reproduction").to_list() == [is_reproduction] * 2
    reason = "It needs Qwen3-14B-Base, which did not fit in memory."
    assert (verdicts["reason"] == reason).to_list() == [not is_reproduction] * 2


def test_container_limit_bounds_main_memory(tmp_path, monkeypatch):
    (tmp_path / "v2").write_text("max\n")
    (tmp_path / "v1").write_text("123456\n")
    monkeypatch.setattr(capacity, "_CGROUP_LIMIT_FILES", [tmp_path / "v2", tmp_path / "v1"])
    assert capacity.get_main_memory_bytes() == 123456
