import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ortho_group

import textdim

NAMES = ("phd", "mle", "tle", "twonn")
CLOUD = np.random.default_rng(0).normal(size=(200, 8))


def values(points, **options):
    result = textdim.estimate(points, **options)
    return [getattr(result, name) for name in NAMES]


@pytest.mark.parametrize("dimension", [1, 2, 3, 5])
def test_spheres_have_their_dimension(dimension):
    rng = np.random.default_rng(dimension)
    points = rng.normal(size=(2000, dimension + 1))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    embedded = points @ ortho_group.rvs(64, random_state=rng)[: dimension + 1]
    assert values(embedded, reruns=5) == pytest.approx([dimension] * 4, rel=0.13)


@given(st.integers(-30, 30), st.floats(-1e4, 1e4), st.integers(0, 100))
def test_scale_shift_and_rotation_change_nothing(exponent, shift, seed):
    moved = (CLOUD @ ortho_group.rvs(8, random_state=seed) + shift) * 10.0**exponent
    assert values(moved) == pytest.approx(values(CLOUD), rel=1e-4)


@pytest.mark.parametrize("noise", [0, 1e-6, 1e-3])
@pytest.mark.parametrize("copies", [10, 600])
def test_repeated_points_are_merged_and_counted(noise, copies):
    repeats = CLOUD[np.arange(copies) % 200] + np.random.default_rng(1).normal(
        0, noise, (copies, 8)
    )
    points = np.vstack([CLOUD, repeats])
    assert textdim.estimate(points).n_merged == copies
    assert values(points)[1:] == pytest.approx(values(CLOUD)[1:], rel=1e-5)


@pytest.mark.parametrize("position", [0, 100, 199])
def test_a_huge_outlier_does_not_change_the_merging_scale(position):
    points = CLOUD.astype("float32")
    points[position] = 1e8
    result = textdim.estimate(points)
    assert result.n_merged == 0
    assert [result.mle, result.twonn] == pytest.approx(values(CLOUD)[1::2], rel=0.03)
    assert result.tle == pytest.approx(values(CLOUD)[2], rel=0.03)


@pytest.mark.parametrize(
    ("points", "reason"),
    [
        (np.ones((100, 4)), "all points coincide"),
        (np.vstack([CLOUD, [[np.nan] * 8]]), "non-finite values"),
        (np.vstack([[[np.inf] * 8], CLOUD]), "non-finite values"),
        (np.vstack([CLOUD, [[1e30] * 8]]), "distances overflow"),
        (np.zeros((40_000, 1)), "more than 32,768 points"),
        (np.eye(100), "slope of 1 or more"),
        (np.tile(np.eye(3), (40, 1)), "fewer than 21 distinct points"),
        ([], "too few points"),
    ],
)
def test_undefined_values_are_null_with_a_reason(points, reason):
    result = textdim.estimate(points)
    assert reason in result.reason
    assert [result.mle, result.tle, result.twonn] == [None] * 3
    assert result.phd is None or "distinct" in reason


def test_small_clouds_get_the_estimates_that_exist():
    for count in range(48):
        result = textdim.estimate(CLOUD[:count], spectrum=True)
        assert (result.mle is not None) == (count > 20)
        if count < 47:
            assert result.phd is None
            assert "points" in result.reason


@pytest.mark.parametrize(
    ("points", "options"),
    [
        (np.ones(5), {}),
        ([["a", "b"]], {}),
        ([[1, 2], [3]], {}),
        (CLOUD * 1j, {}),
        (CLOUD, {"reruns": 0}),
        (CLOUD, {"reruns": 2.5}),
        (CLOUD, {"seed": -1}),
    ],
)
def test_bad_arguments_are_refused(points, options):
    with pytest.raises(textdim.TextdimError, match="must be"):
        textdim.estimate(points, **options)


def test_phd_se_matches_the_spread_over_seeds():
    spreads = {}
    for reruns in (3, 30):
        results = [textdim.estimate(CLOUD, seed=seed, reruns=reruns) for seed in range(200)]
        spreads[reruns] = np.std([result.phd for result in results])
        typical_se = np.sqrt(np.mean([result.phd_se**2 for result in results]))
        assert typical_se == pytest.approx(spreads[reruns], rel=0.15)
    assert spreads[30] / spreads[3] == pytest.approx(0.1**0.5, rel=0.2)


@pytest.mark.parametrize("threads", [1, 3])
def test_order_and_threads_change_nothing(threads):
    rng = np.random.default_rng(0)
    clouds = [rng.normal(size=(n, 8)) @ rng.normal(size=(8, 768)) for n in range(100, 500, 7)]
    expected = [textdim.estimate(cloud) for cloud in clouds]
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        assert [r.phd for r in textdim.estimate_many(reversed(clouds))][::-1] == pytest.approx(
            [r.phd for r in expected], rel=1e-9
        )
        assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)


def test_reduced_precision_settings_do_not_reach_the_geometry():
    half = torch.tensor(CLOUD, dtype=torch.bfloat16, requires_grad=True)
    expected = values(half.double())
    with torch.autocast("cpu"):
        assert values(half) == pytest.approx(expected, rel=1e-5)
    torch.set_float32_matmul_precision("medium")
    try:
        assert values(half) == pytest.approx(expected, rel=1e-5)
    finally:
        torch.set_float32_matmul_precision("highest")


def test_the_input_is_left_alone():
    points = CLOUD.astype("float32")
    textdim.estimate(points, spectrum=True)
    np.testing.assert_array_equal(points, CLOUD.astype("float32"))


def test_a_cloud_without_an_estimate_leaves_its_batch_alone():
    clouds = [CLOUD, CLOUD * np.nan, CLOUD[:199] * 2, np.ones((200, 8)), CLOUD[:195], CLOUD[:1]]
    assert textdim.estimate_many(clouds) == list(map(textdim.estimate, clouds))


def test_imports_stay_light():
    check = (
        "import sys, textdim; assert 'torch' not in sys.modules; textdim.estimate([[0], [1]]);"
        "assert not {'polars', 'pydantic', 'transformers'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
