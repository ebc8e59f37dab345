"""The conventions against values that their authors published."""

import numpy as np
import polars as pl
import pytest
from scipy.optimize import brentq
from scipy.spatial.distance import cdist

import textdim
from textdim.models.embedding import embed
from textdim.models.loading import load_model
from textdim.scoring.measure import split_settings


def test_paper_convention_gives_authors_values(shared):
    text = pl.read_ndjson(shared / "data/published-values/coling-texts.jsonl")["text"][0]
    row = textdim.measure([text], dtype="float32", convention="paper", reruns=1500).row(
        0, named=True
    )
    assert row["n_points"] == 292
    assert row["mle"] == pytest.approx(10.552461, rel=1e-4)
    assert row["tle"] == pytest.approx(9.766495, rel=5e-3)
    assert row["twonn"] == pytest.approx(5.191850, rel=1e-2)
    # The authors' 7.768 is one run of 3 reruns with SD 0.29. 1,500 reruns give 7.746 ± 0.013.
    assert row["phd"] == pytest.approx(7.746, abs=3 * np.hypot(0.013, row["phd_se"]))


def compute_gride(points, k):
    """The maximum-likelihood estimate of Denti et al. 2022, with DADApy's outlier rule."""
    distances = np.sort(cdist(points, points), axis=1)
    ratios = distances[:, 2 * k] / distances[:, k]
    median, upper = np.percentile(ratios, [50, 95])
    logs = np.log(ratios[ratios < median + 20 * (upper - median)])

    def compute_score(dimension):
        tail = (logs / -np.expm1(-dimension * logs)).sum()
        return (len(logs) - 1) / dimension + (k - 1) * tail - (2 * k - 1) * logs.sum()

    return brentq(compute_score, 0.1, 1000)


def test_token_geometry_clouds_give_published_gride(shared):
    directory = shared / "data/published-values"
    expected = pl.read_csv(directory / "gpt2-gride.csv")
    options = {"convention": "token_geometry", "dtype": "float32", "entropy": False}
    settings, _ = split_settings("openai-community/gpt2", 0, False, None, options)
    text = (directory / "pile-text.txt").read_text(encoding="utf-8")
    for item in embed(load_model(settings), [text], expected["layer"].to_list()):
        for k in (1, 2, 4, 8, 16, 32):
            value = expected.filter(layer=item.layer)[f"gride_k{k}"].item()
            assert compute_gride(item.points.cpu().double(), k) == pytest.approx(value, rel=2e-3)
