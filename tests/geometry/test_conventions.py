"""Each convention's estimators against plain implementations of their definitions."""

import numpy as np
import pytest
import skdim
from scipy.spatial.distance import cdist

import textdim
from textdim.conventions import get_overrides, select_fields
from textdim.geometry.phd import subsample_sizes
from textdim.geometry.settings import EstimatorSettings

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def make_cloud(count=200):
    """Five points have a near duplicate."""
    points = np.random.default_rng(0).normal(size=(count, 12))
    points[100:105] = points[:5] + 1e-3
    return points


def build_settings(convention):
    return EstimatorSettings(**select_fields(EstimatorSettings, get_overrides(convention)))


@pytest.mark.parametrize("count", [47, 49, 50, 61, 150, 292, 510])
def test_subsample_sizes_follow_published_schedules(count):
    step = (count - 40) // 7
    for convention in ("textdim", "gptid", "token_geometry"):
        assert subsample_sizes(count, build_settings(convention)) == range(40, count - step, step)
    expected = range(40, count, max(1, (count - 40) // 10))
    assert subsample_sizes(count, build_settings("paper")) == expected


@pytest.mark.parametrize("convention", ["paper", "gptid"])
def test_mle_is_arithmetic_mean_over_unmerged_points(convention):
    points = make_cloud()
    result = textdim.estimate(points, convention=convention)
    assert (result.n_merged, result.convention) == (0, convention)
    assert result.mle == pytest.approx(skdim.id.MLE().fit_transform(points), rel=1e-4)
    assert result.tle == pytest.approx(skdim.id.TLE().fit(points).dimension_, rel=1e-3)


def test_paper_twonn_ranks_start_at_zero():
    points = make_cloud()
    distances = np.sort(cdist(points, points), axis=1)
    x = np.log(np.sort(distances[:, 2] / distances[:, 1])[:180])
    y = -np.log(1 - np.arange(180) / 200)
    assert textdim.estimate(points, convention="paper").twonn == pytest.approx(
        x @ y / (x @ x), 1e-4
    )


def test_token_geometry_drops_only_exact_duplicates():
    points = make_cloud()
    result = textdim.estimate(np.vstack([points, points[:7]]), convention="token_geometry")
    assert result.n_merged == 7
    assert result.mle == pytest.approx(skdim.id.MLE().fit(points).dimension_, rel=1e-4)


def test_explicit_setting_overrides_convention():
    points = make_cloud()
    result = textdim.estimate(points, convention="gptid", reruns=30, mle_pooling="harmonic")
    assert result.phd == textdim.estimate(points).phd
    assert result.mle == pytest.approx(skdim.id.MLE().fit(points).dimension_, rel=1e-4)


def test_phd_with_large_standard_error_is_null():
    points = np.random.default_rng(0).normal(size=(60, 30))
    unlimited = textdim.estimate(points, max_relative_error=None, reruns=3)
    ratio = unlimited.phd_se / unlimited.phd
    assert ratio > 0.25
    result = textdim.estimate(points, reruns=3)
    assert (result.phd, result.phd_se) == (None, None)
    assert result.reason == "PHD: standard error is over 25% of the estimate"
    assert result.mle == unlimited.mle
    assert textdim.estimate(points, reruns=3, max_relative_error=1.01 * ratio) == unlimited
    assert textdim.estimate(points, convention="gptid").phd == unlimited.phd


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"convention": "Paper"}, "convention must be one of textdim, paper, gptid"),
        ({"rerun": 3}, "estimate has no setting rerun. Did you mean reruns"),
        ({"merge": "no"}, "merge must be a number of 0 or more and less than 1, got 'no'"),
        ({"discard": None}, "discard must be a number"),
        ({"mle_pooling": "mean"}, "mle_pooling must be one of harmonic, arithmetic"),
    ],
)
def test_invalid_setting_raises_textdim_error(options, message):
    with pytest.raises(textdim.TextdimError, match=message):
        textdim.estimate(make_cloud(), **options)
