"""Check the CUDA kernels against the CPU's, then time them and a Gemma-2-2B forward pass.

Needs only torch, NumPy, Numba, Triton, SciPy and transformers, and downloads nothing:

    PYTHONPATH=src python benchmarks/gpu.py
"""

import argparse
import os
import sys
import time
from dataclasses import astuple, replace
from importlib.util import find_spec

import numpy as np
import torch
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

import textdim
from textdim.geometry import kernels
from textdim.geometry.distances import pairwise
from textdim.geometry.subsamples import subsamples

POINTS, WIDTH = 512, 2304
GEMMA_2_2B = {"hidden_size": WIDTH, "intermediate_size": 9216, "num_hidden_layers": 26}


def curved(count, width, seed=0, device="cpu"):
    """A sheet of about a text's dimension."""
    generator = torch.Generator(device).manual_seed(seed)
    inner, outer = (
        torch.randn(shape, generator=generator, device=device) for shape in [(count, 9), (9, width)]
    )
    return torch.tanh(inner @ outer / 2)


def check_trees(device, count):
    points = curved(count, 48)
    distances = pairwise([points.to(device)])
    sizes = np.array([2, count // 3, count])
    members = subsamples(1, count, sizes, np.array([1, 2, 1]), distances.padded.shape[2])
    trees = torch.from_numpy(members), torch.zeros(4, dtype=torch.long), torch.arange(4)
    lengths = distances.backend.tree_lengths(distances.padded, *(t.to(device) for t in trees))
    chosen = [points[mask[:count]] for mask in members]
    expected = [minimum_spanning_tree(cdist(some, some)).sum() for some in chosen]
    np.testing.assert_allclose((lengths * distances.units).cpu(), expected, rtol=1e-5)


def mixed_clouds(counts):
    """Unlike lengths and dtypes, repeated points, and clouds that have no estimate."""
    clouds = [curved(count, 48, seed) for seed, count in enumerate(counts)]
    clouds[0][-5:] = clouds[0][:5]
    clouds[0][-6] = clouds[0][6] + 1e-6
    broken = clouds[1].index_fill(0, torch.tensor([3]), torch.nan)
    return [*clouds, broken, clouds[1][:30].bfloat16(), clouds[1][:9], torch.ones(50, 48)]


def assert_same(found, expected):
    for ours, theirs in zip(found, expected, strict=True):
        assert (ours.n_merged, ours.reason) == (theirs.n_merged, theirs.reason), (ours, theirs)
        numbers = [
            [*astuple(result)[2:7], result.spectrum and result.spectrum.effective_rank]
            for result in (ours, theirs)
        ]
        np.testing.assert_allclose(*np.array(numbers, dtype=float), rtol=1e-3)


def check_in_the_interpreter():
    """The CUDA backend on CPU tensors, which Triton then runs with NumPy."""
    os.environ["TRITON_INTERPRET"] = "1"
    clouds, settings = mixed_clouds([60, 47]), {"reruns": 2, "draws": 1, "large_draws": 1}
    expected = textdim.estimate_many(clouds, spectrum=True, **settings)
    backend = replace(kernels.backend_for(torch.device("cuda")), tile=64)
    kernels.backend_for = lambda _: backend
    check_trees("cpu", 150)
    assert_same(textdim.estimate_many(clouds, spectrum=True, **settings), expected)


def check_on_the_gpu():
    for count in (47, 500, 2048, 5000):
        check_trees("cuda", count)
    clouds = mixed_clouds([200, 47, 130, 199, 512, 513, 1100, 2048])
    expected = textdim.estimate_many(clouds, spectrum=True)
    for precision in ("high", "highest"):  # The first allows TF32.
        torch.set_float32_matmul_precision(precision)
        assert_same(textdim.estimate_many([c.cuda() for c in clouds], spectrum=True), expected)


def seconds(work, *arguments, **options):
    """After a first call, which compiles."""
    for _ in range(2):
        torch.cuda.synchronize()
        start = time.perf_counter()
        work(*arguments, **options)
        torch.cuda.synchronize()
    return time.perf_counter() - start


def the_papers_way(clouds):
    """PHD alone at 3 reruns: distances on the GPU, and SciPy's trees."""
    for cloud in clouds:
        matrix = torch.cdist(cloud.float(), cloud.float()).cpu().numpy()
        step, random = (POINTS - 40) // 7, np.random.default_rng(0)
        for size in range(40, POINTS - step, step):
            for _ in range(3 * (9 if 2 * size < POINTS else 3)):
                chosen = random.choice(POINTS, size, replace=False)
                minimum_spanning_tree(matrix[np.ix_(chosen, chosen)]).sum()


def time_estimators():
    clouds = [curved(POINTS, WIDTH, seed, "cuda").bfloat16() for seed in range(2048)]
    mixed = [cloud[: 150 + seed * 37 % 362] for seed, cloud in enumerate(clouds)]
    cases = {
        "Four estimators": (textdim.estimate_many, clouds, {}),
        "The same at 3 reruns": (textdim.estimate_many, clouds, {"reruns": 3}),
        "The same on 150 to 511 points": (textdim.estimate_many, mixed, {}),
        "Four estimators and the spectrum": (textdim.estimate_many, clouds, {"spectrum": True}),
        "PHD the paper's way, 3 reruns": (the_papers_way, clouds[:4], {}),
    }
    if find_spec("skdim"):
        from peers import scikit_dimension

        on_the_cpu = [cloud.float().cpu().numpy() for cloud in clouds[:2]]
        cases["scikit-dimension, 3 reruns"] = scikit_dimension, on_the_cpu, {}
    print(f"\n| {POINTS} × {WIDTH} | Texts a second |\n|---|--:|")
    for name, (work, some, options) in cases.items():
        print(f"| {name} | {len(some) / seconds(work, some, **options):,.1f} |", flush=True)


@torch.inference_mode()
def time_beside_a_forward_pass():
    import transformers

    config = transformers.Gemma2Config(**GEMMA_2_2B)
    with torch.device("cuda"):
        network = transformers.AutoModel.from_config(
            config, dtype=torch.bfloat16, attn_implementation="eager"
        ).eval()
        batches = torch.randint(config.vocab_size, (48, 32, POINTS))

    def states():
        for ids in batches:
            yield from network(input_ids=ids, use_cache=False).last_hidden_state

    bare = seconds(lambda: sum(1 for _ in states()))
    print(f"\nGemma-2-2B with random weights: {batches[..., 0].numel() / bare:.0f} texts a second")
    for name, spectrum in (("The estimators", False), ("With the spectrum, they", True)):
        taken = seconds(lambda wanted: textdim.estimate_many(states(), spectrum=wanted), spectrum)
        print(f"{name} add {taken / bare - 1:.1%}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--checks", action="store_true", help="time nothing")
    parser.add_argument("--interpret", action="store_true", help="check without a GPU")
    options = parser.parse_args()
    if options.interpret:
        check_in_the_interpreter()
    elif not torch.cuda.is_available():
        sys.exit("torch sees no GPU. --interpret checks the kernels without one.")
    else:
        print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
        check_on_the_gpu()
    print("The kernels agree with SciPy and with the CPU.", flush=True)
    if not (options.checks or options.interpret):
        time_estimators()
        time_beside_a_forward_pass()


if __name__ == "__main__":
    main()
