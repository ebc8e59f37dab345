"""The CUDA kernels: interpreted and compiled without a card, and run where there is one."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

import textdim
from textdim.geometry import clouds, kernels

triton = pytest.importorskip("triton")
SCRIPT = Path(__file__).parents[2] / "benchmarks" / "gpu.py"
ABSENT = ["polars", "pyarrow", "pydantic", "snakemake", "skdim", "spacy", "sae_lens", "pytest"]
ARGUMENTS = {
    "prim": ["*fp32", "*u8", "*i64", "*i64", "*fp64", "i32", "i32"],
    "tle": ["*fp32", "*i64", "*fp64", "*fp64", "i32", "i32"],
}


def run_checks(option):
    """As on a machine with only the packages that the script names."""
    start = f"""
import runpy, sys
sys.modules.update(dict.fromkeys({ABSENT}))
sys.argv = ["gpu.py", "{option}"]
runpy.run_path("{SCRIPT}", run_name="__main__")"""
    done = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True)
    assert "The kernels agree" in done.stdout, done.stderr


def test_the_interpreted_kernels_agree_with_the_cpu():
    run_checks("--interpret")


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_a_gpu_agrees_with_the_cpu():
    run_checks("--checks")


@pytest.mark.parametrize("architecture", [80, 90])
@pytest.mark.parametrize(
    ("name", "constants", "warps"),
    [("prim", [512], 1), ("prim", [2048], 2), ("prim", [32_768], 32), ("tle", [20, 8, 32], 4)],
)
def test_the_kernels_compile(architecture, name, constants, warps):
    from textdim.geometry.kernels import cuda

    kernel, kinds = getattr(cuda, name), ARGUMENTS[name]
    signature = dict(zip(kernel.arg_names, kinds + ["constexpr"] * len(constants), strict=True))
    values = dict(zip(kernel.arg_names[len(kinds) :], constants, strict=True))
    compiled = triton.compile(
        triton.compiler.ASTSource(kernel, signature, values),
        target=triton.backends.compiler.GPUTarget("cuda", architecture, 32),
        options={"num_warps": warps, "enable_fp_fusion": True},
    )
    assert f".target sm_{architecture}" in compiled.asm["ptx"]
    assert compiled.asm["cubin"]


def test_a_gpus_batches_mix_lengths_shrink_and_keep_their_order(monkeypatch):
    random = np.random.default_rng(0)
    points = [random.normal(size=(count, 6)) for count in random.integers(50, 250, 60)]
    expected = textdim.estimate_many(points, reruns=2, max_relative_error=None, spectrum=True)
    like_a_gpu = replace(
        kernels.backend_for(torch.device("cpu")), tile=128, batch_values=1 << 18, asynchronous=True
    )
    batches, pairwise = [], clouds.pairwise

    def short_of_memory(batch):
        if len(batch) > 4:
            raise torch.OutOfMemoryError
        batches.append(batch)
        return pairwise(batch)

    monkeypatch.setattr(kernels, "backend_for", lambda _: like_a_gpu)
    monkeypatch.setattr(clouds, "pairwise", short_of_memory)
    found = textdim.estimate_many(points, reruns=2, max_relative_error=None, spectrum=True)
    assert any(len(set(map(len, batch))) > 1 for batch in batches)
    for ours, plain in zip(found, expected, strict=True):
        assert (ours.phd, ours.tle, ours.twonn, ours.spectrum.mev) == pytest.approx(
            (plain.phd, plain.tle, plain.twonn, plain.spectrum.mev), rel=1e-4
        )
