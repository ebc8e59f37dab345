"""Real texts and models against values from the authors' code and scikit-dimension."""

import numpy as np
import polars as pl
import pytest
import skdim
import torch

import textdim
from textdim.models.embedding import embed, layers_to_measure
from textdim.models.loading import load_model
from textdim.models.settings import ModelSettings
from textdim.scoring.reduction import reduce
from textdim.scoring.settings import ScoreSettings


@pytest.fixture(scope="module", params=["FacebookAI/roberta-base", "HuggingFaceTB/SmolLM2-135M"])
def run(request, shared):
    expected = (
        pl.read_parquet(shared / "reference/estimator-values.parquet")
        .filter(model=request.param)
        .join(pl.read_parquet(shared / "data/coling-sample/dev.parquet")["id", "text"], on="id")
        .sort("id")
    )
    model = load_model(ModelSettings(request.param, dtype="float32"))
    embedded = list(embed(model, expected["text"].to_list(), layers_to_measure(model)))
    return expected, reduce(embedded, ScoreSettings()), embedded


def test_points_and_merges(run):
    expected, ours, _ = run
    assert ours["n_points"].to_list() == expected["n_points"].to_list()
    assert (ours["n_points"] - ours["n_merged"]).to_list() == expected["n_distinct"].to_list()


@pytest.mark.parametrize("name", ["mle", "tle", "twonn"])
def test_neighbour_estimators(run, name):
    expected, ours, _ = run
    np.testing.assert_allclose(ours[name], expected[name], rtol=0.005)


@pytest.mark.parametrize("name", ["cross_entropy", "entropy"])
def test_entropies(run, name):
    expected, ours, _ = run
    np.testing.assert_allclose(ours[name], expected[name], atol=1e-3)


def test_phd_is_within_sampling_error(run):
    expected, ours, _ = run
    difference = (ours["phd"] - expected["phd"]).to_numpy()
    error = np.hypot(ours["phd_se"], expected["phd_sd_one_run"] / 20**0.5)
    assert np.abs(difference / error).max() < 4
    assert abs(difference.mean()) < 0.05


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_the_same_cloud_gives_scikit_dimensions_values(run):
    for item in run[2][::8]:
        points = item.points.cpu().double()
        distances = torch.cdist(points, points)
        close = distances < 0.01 * torch.pdist(points).median()
        distinct = points[~close.tril(-1).any(dim=1)].numpy()
        ours = textdim.estimate(item.points)
        peers = (skdim.id.MLE(), skdim.id.TLE(), skdim.id.TwoNN())
        expected = [peer.fit(distinct).dimension_ for peer in peers]
        assert [ours.mle, ours.tle, ours.twonn] == pytest.approx(expected, rel=1e-3)
