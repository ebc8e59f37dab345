"""`textdim plan` names the setting behind each thing that would stop a run."""

import shutil
from types import SimpleNamespace

import psutil
import pytest
import torch
import yaml
from loopback import serving
from tiny import save_tiny_model
from tiny_run import TinyRun, write_nvidia_smi

from textdim.cli import workflow
from textdim.cli.main import main
from textdim.pipeline.gpus import local_gpus


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return TinyRun(tmp_path)


def plan(run):
    (run.folder / "tiny.yaml").write_text(yaml.safe_dump(run.config))
    main(["plan", "--configfile", "tiny.yaml"])


def test_a_local_corpus_is_counted_and_nothing_is_written(run, capsys):
    plan(run)
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["corpus", "decoder", "66"] in [row[:3] for row in rows]
    assert not any("third" in row for row in rows)
    assert not (run.folder / "results").exists()


def test_every_problem_is_listed_at_once(run, monkeypatch):
    run.config["models"]["encoder"]["id"] = "./gone"
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1e8))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e3))
    with serving(lambda _: (404, {}, b"")) as url:
        run.config["data"]["levels"] = {"url": f"{url}/levels.zip"}
        with pytest.raises(SystemExit) as stop:
            plan(run)
    for setting in ("models.encoder:", "data.levels:", "`encoders`", "`data.corpus.sample`"):
        assert setting in str(stop.value)


@pytest.mark.parametrize(
    "url", ["http://me:hunter2@127.0.0.1/a", "http://127.0.0.1/a?token=hunter2"]
)
def test_a_secret_in_a_url_is_refused_and_not_repeated(run, url):
    run.config["data"]["corpus"] = {"url": url}
    with pytest.raises(SystemExit, match=r"data\.corpus\.url: .*\$NAME") as stop:
        plan(run)
    assert "hunter2" not in str(stop.value)


def test_oversized_side_model_is_a_note_and_not_an_error(run, monkeypatch, capsys):
    save_tiny_model("llama", run.folder / "models/large", hidden_size=1024)
    run.config["models"]["large"] = {"id": "models/large", "dtype": "float32"}
    run.config["studies"]["model_size"]["models"] = ["third", "large"]
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=1.01e9))
    plan(run)
    output = capsys.readouterr().out
    assert "studies.model_size will run without large (models/large), which needs" in output
    stages = [line.split()[:2] for line in output.splitlines()]
    assert ["model_size", "third"] in stages
    assert ["model_size", "large"] not in stages


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a GPU")
def test_unusable_gpu_is_a_problem(run, monkeypatch, request):
    monkeypatch.setenv("PATH", write_nvidia_smi(run.folder / "bin", 24576)["PATH"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    local_gpus.cache_clear()
    request.addfinalizer(local_gpus.cache_clear)
    with pytest.raises(SystemExit, match="cannot use GPU 1 of 1"):
        plan(run)


def test_overrides_apply_to_the_plan(run):
    run.config["data"]["corpus"]["sample"] = 5
    (path := run.folder / "tiny.yaml").write_text(yaml.safe_dump(run.config))
    printed = []
    workflow.plan([path], printed.append, ["data={corpus: {sample: null}}"])
    assert "The corpus: 66 texts" in printed[0]
