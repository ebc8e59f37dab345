"""Each fast path against a plain or independent implementation."""

import numpy as np
import pytest
import skdim
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.stats import chisquare, entropy

import textdim
from textdim.geometry import subsamples as drawing
from textdim.geometry.distances import pairwise

PEERS = {"mle": skdim.id.MLE, "tle": skdim.id.TLE, "twonn": skdim.id.TwoNN}


def curved(count, width=48, seed=0):
    rng = np.random.default_rng(seed)
    return np.tanh(rng.normal(size=(count, 7)) @ rng.normal(size=(7, width)) / 2).astype("float32")


def subsamples(seed, count, size, draws, width=None):
    return drawing.subsamples(seed, count, np.array([size]), np.array([draws]), width or count)


def scipy_tree(points):
    return minimum_spanning_tree(cdist(points, points)).sum()


@given(st.integers(2, 300), st.integers(1, 40), st.sampled_from([0, 1e3]))
def test_distances_equal_direct_ones(count, width, shift):
    points = curved(count, width) + np.float32(shift)
    distances = pairwise([torch.from_numpy(points)])
    ours = distances.padded[0, :count, :count].fill_diagonal_(0).sqrt() * distances.units
    np.testing.assert_allclose(ours, cdist(points, points), rtol=2e-4)


def test_nearly_coincident_points_keep_their_tiny_distance():
    points = curved(100, 768)
    points[50] = points[3] + np.float32(1e-6)
    distances = pairwise([torch.from_numpy(points)])
    ours = (distances.padded[0, 3, 50].sqrt() * distances.units).item()
    assert ours == pytest.approx(cdist(points, points)[3, 50], rel=1e-4)


@given(st.integers(3, 200), st.floats(0, 1), st.integers(1, 7))
def test_tree_lengths_equal_scipys(count, share, draws):
    points = curved(count)
    distances = pairwise([torch.from_numpy(points)])
    members = subsamples(1, count, max(2, round(share * count)), draws, distances.padded.shape[2])
    trees = torch.from_numpy(members), torch.zeros(draws, dtype=int), torch.arange(draws)
    ours = distances.backend.tree_lengths(distances.padded, *trees) * distances.units
    expected = [scipy_tree(points[mask[:count]]) for mask in members]
    np.testing.assert_allclose(ours, expected, rtol=1e-6)


@given(st.integers(5, 300), st.floats(0, 1), st.booleans())
def test_nearest_equals_a_sort(count, share, tied):
    points = np.eye(count, dtype="float32") if tied else curved(count)
    distances = pairwise([torch.from_numpy(points)])
    rows = torch.arange(distances.padded.shape[1])
    mask = (rows % 5 != 1) & (rows < count)
    kept = np.flatnonzero(mask)
    k = max(1, round(share * (len(kept) - 1)))
    among_kept = distances.padded[0].numpy()[np.ix_(kept, kept)]
    expected = kept[np.argsort(among_kept, kind="stable")[:, :k]]
    found = distances.backend.nearest(distances.padded, mask[None], k)
    np.testing.assert_array_equal(found[0, kept], expected)


def test_subsamples_follow_their_documented_generator():
    def splitmix(state, counter):
        value = (state + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
        value = (value ^ value >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        value = (value ^ value >> 27) * 0x94D049BB133111EB % 2**64
        return value ^ value >> 31

    assert splitmix(0, 0) == 0xE220A8397B1DCDAF  # SplitMix64's published first output.
    for draw, mask in enumerate(subsamples(7, 90, 40, 4)):
        stream, chosen = splitmix(splitmix(splitmix(7, 90), 40), draw), set()
        for last in range(50, 90):
            pick = (splitmix(stream, last) >> 32) * (last + 1) >> 32
            chosen.add(last if pick in chosen else pick)
        assert set(np.flatnonzero(mask)) == chosen


def test_every_subset_is_equally_likely():
    _, counts = np.unique(subsamples(0, 6, 3, 20_000), axis=0, return_counts=True)
    assert len(counts) == 20
    assert chisquare(counts).pvalue > 0.01


@pytest.mark.parametrize(("count", "sizes"), [(47, range(40, 46)), (160, range(40, 143, 17))])
def test_phd_follows_the_authors_schedule(count, sizes):
    points = curved(count)
    medians = []
    for size in sizes:
        masks = subsamples(5, count, size, 3 * (3 if size >= count / 2 else 9))
        lengths = np.reshape([scipy_tree(points[mask]) for mask in masks], (3, -1))
        medians.append(np.median(lengths, axis=1))
    slope = np.polyfit(np.log(sizes), np.log(medians), 1)[0].mean()
    assert textdim.estimate(points, reruns=3, seed=5).phd == pytest.approx(1 / (1 - slope), 1e-4)


@pytest.mark.parametrize("count", [21, 150, 400])
@pytest.mark.parametrize("name", PEERS)
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_neighbour_estimators_equal_scikit_dimension(name, count):
    points = curved(count)
    expected = PEERS[name]().fit(points.astype(float)).dimension_
    assert getattr(textdim.estimate(points), name) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("count", [30, 200])
def test_spectrum_equals_an_svd(count):
    points = (curved(count) + 3).astype(float)
    singular = np.linalg.svd(points, compute_uv=False)
    directions = points / np.linalg.norm(points, axis=1, keepdims=True)
    spectrum = textdim.estimate(points, spectrum=True).spectrum
    assert spectrum.mev == pytest.approx(singular[0] ** 2 / (singular**2).sum())
    assert spectrum.ev[20] == pytest.approx((singular[:20] ** 2).sum() / (singular**2).sum())
    assert spectrum.ev[300] == pytest.approx(1)
    assert spectrum.schatten2 == pytest.approx(np.linalg.norm(points))
    assert spectrum.effective_rank == pytest.approx(np.exp(entropy(singular)))
    assert spectrum.resultant_length == pytest.approx(np.linalg.norm(directions.mean(axis=0)))
