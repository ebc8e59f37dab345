"""Sharing out GPUs, on a machine whose nvidia-smi is a stand-in."""

import re
import subprocess
import sys
from contextlib import nullcontext
from itertools import combinations

import pytest
import torch
from tiny_run import TinyRun, write_nvidia_smi

from textdim.errors import TextdimError
from textdim.models.hardware import placement, verify_gpus
from textdim.models.size import ModelSize
from textdim.pipeline.gpus import local_gpus
from textdim.pipeline.needs import gpus_for

QWEN_32B = ModelSize(32_800_000_000, 5120, 64)


@pytest.fixture
def two_cards(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", write_nvidia_smi(tmp_path / "bin", 81920, 24576)["PATH"])
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)


@pytest.mark.parametrize(
    ("visible", "gibibytes"),
    [(None, {"GPU-a": 80, "GPU-b": 24}), ("1", {"1": 24}), ("", {}), ("-1", {})],
)
def test_only_visible_cards_count(two_cards, monkeypatch, visible, gibibytes):
    if visible is not None:
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", visible)
    assert local_gpus.__wrapped__() == {name: size * 2**30 for name, size in gibibytes.items()}


def test_each_card_runs_one_job_at_a_time(two_cards, tmp_path):
    run = TinyRun(tmp_path / "run")
    run.simulate_cuda()
    run.config |= {"encoders": ["decoder"], "compute": {"shards": 3, "threads": 1}}
    record = (
        'open("jobs", "a").write(f"{os.environ[\'CUDA_VISIBLE_DEVICES\']} {start} {time()}\\n")'
    )
    run.edit(
        "scripts/score.py", '"""\n\n', '"""\nimport os\nfrom time import time\nstart = time()\n'
    )
    with (run.folder / "scripts/score.py").open("a") as script:
        script.write(record)
    run.snakemake("texts", "--cores", "8")
    jobs = [line.split() for line in (run.folder / "jobs").read_text().splitlines()]
    together = [(a[0], b[0]) for a, b in combinations(jobs, 2) if float(b[1]) < float(a[2])]
    assert {card for card, _, _ in jobs} == {"GPU-a", "GPU-b"}
    assert together
    assert all(one != other for one, other in together)


def test_cores_are_divided_among_the_cards(two_cards, tmp_path):
    run = TinyRun(tmp_path / "run")
    run.config["compute"] = {"shards": 1}
    jobs = run.snakemake("texts", "--dry-run", "--cores", "8")
    assert re.search(r"rule score:.*?threads: (\d+)", jobs, re.DOTALL)[1] == "4"


def test_no_import_starts_cuda_before_the_job_has_its_card():
    check = """
import torch
def started(): raise SystemExit("CUDA was started")
torch.cuda.is_available = torch.cuda.device_count = started
from textdim.pipeline import embed_job, generation_job, reduce_job, sae_job, steering_job
from textdim.sae import activations, calibration, moments, training"""
    subprocess.run([sys.executable, "-c", check], check=True)


@pytest.mark.parametrize(("card_gb", "cards"), [(0, 0), (80, 1), (40, 2), (24, 4)])
def test_a_large_model_asks_for_several_cards(card_gb, cards):
    assert gpus_for(QWEN_32B, "bfloat16", card_gb * 1e9) == cards


def test_a_model_is_spread_only_if_one_card_is_too_small(monkeypatch):
    def placed(*free_gb):
        monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
        monkeypatch.setattr(torch.cuda, "current_device", lambda: 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: len(free_gb))
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda card: (free_gb[card] * 1e9, 0))
        return placement("big", QWEN_32B, "bfloat16")

    assert placed(80, 80) == "cuda:0"
    assert placed(40, 40) == "balanced"
    with pytest.raises(TextdimError, match=r"big has 65\.6 GB of weights"):
        placed(24, 24)


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a GPU")
def test_unusable_gpu_stops_the_run_before_any_job(two_cards, tmp_path):
    run = TinyRun(tmp_path / "run")
    output = run.snakemake("texts", fails=True)
    assert re.search(r"Error in textdim: torch .* cannot use GPU 1 of 2", output)
    assert "Traceback" not in output
    assert not (run.results / "logs").exists()


@pytest.mark.parametrize(
    ("message", "is_usable"),
    [
        ("CUDA error: no kernel image is available for execution on the device", False),
        ("The NVIDIA driver on your system is too old (found version 12040).", False),
        ("CUDA error: out of memory", True),
        ("CUDA error: CUDA-capable device(s) is/are busy or unavailable", True),
    ],
)
def test_each_gpu_is_verified_and_one_in_use_passes(monkeypatch, message, is_usable):
    def allocate(size, device):
        if device == "cuda:1":
            raise RuntimeError(message)
        return torch.zeros(size)

    monkeypatch.setattr(torch, "ones", allocate)
    expected_error = re.escape(f"GPU 2 of 2: {message}")
    with nullcontext() if is_usable else pytest.raises(TextdimError, match=expected_error):
        verify_gpus(2)
