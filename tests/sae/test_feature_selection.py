import numpy as np
import polars as pl
import pytest

from textdim.errors import TextdimError
from textdim.sae.moments import Moments
from textdim.sae.selection import named_features, select
from textdim.sae.split import with_held_out

RANDOM = np.random.default_rng(0)
DOMAINS, TOKENS = RANDOM.integers(3, size=200), RANDOM.integers(100, 900, 200)
HELD_OUT = np.arange(200) % 2 == 1
PHD = 8 + DOMAINS + RANDOM.normal(size=200)
# Rises with PHD, falls with it, follows it only on held-out texts, is noise, and never fires.
MEANS = np.c_[PHD, 20 - PHD, 50 + 9 * (PHD - 9) * HELD_OUT, np.ones(200), np.zeros(200)]
MEANS[:, :4] += RANDOM.uniform(0, 3, (200, 4))
CALIBRATION = pl.DataFrame(
    {"sae": "s", "block": 1, "width": 5, "neuronpedia": "m/s", "scales": [[1.0, 1, 1, 1, 0]]}
)


@pytest.fixture(scope="module")
def correlations():
    """Through stored shards, one of them empty."""
    merged = Moments()
    for rows in (range(70), range(0), range(70, 200)):
        shard = Moments()
        for row in rows:
            labels = PHD[row], str(DOMAINS[row]), bool(HELD_OUT[row])
            shard.add_text("s", MEANS[row] * TOKENS[row], TOKENS[row], *labels)
        merged.add_table(shard.table())
    return merged.correlations()


@pytest.mark.parametrize("aggregate", ["sum", "mean"])
@pytest.mark.parametrize("scope", ["pooled", "within domain"])
def test_running_sums_give_numpys_correlations(correlations, aggregate, scope):
    for part, rows in {"selection": ~HELD_OUT, "held out": HELD_OUT, "all": PHD > 0}.items():
        values = np.c_[MEANS[:, :4] * (TOKENS[:, None] if aggregate == "sum" else 1), PHD][rows]
        for domain in range(3) if scope == "within domain" else []:
            values[DOMAINS[rows] == domain] -= values[DOMAINS[rows] == domain].mean(axis=0)
        found = correlations.filter(aggregate=aggregate, scope=scope, part=part)
        np.testing.assert_allclose(found["r"][:4], np.corrcoef(values.T)[-1, :4], atol=1e-9)
        assert found["r", "n"].row(4) == (None, rows.sum())


def test_selection_sees_no_held_out_text_and_keeps_named_features(correlations):
    named = [{"sae": "s", "index": index, "paper_r": -0.3} for index in (3, 1)]
    chosen = select(correlations, CALIBRATION, named_features(named, CALIBRATION), per_sign=1)
    assert chosen["feature", "sign", "named", "selected"].rows() == [
        ("s-3", -1, True, False),
        ("s-1", -1, True, True),
        ("s-0", 1, False, True),
    ]
    assert chosen["url"][0] == "https://neuronpedia.org/m/s/3"


def test_no_texts_select_nothing():
    assert select(
        Moments().correlations(), CALIBRATION, named_features([], CALIBRATION), 2
    ).is_empty()


def test_a_named_feature_must_exist():
    with pytest.raises(TextdimError, match="features 0 to 4, and no feature 5"):
        named_features([{"sae": "s", "index": 5, "paper_r": 0.3}], CALIBRATION)


def test_copies_of_a_text_fall_on_one_side_of_the_split():
    texts = [f"text{gap}{number}" for gap in (" ", "\n ") for number in range(1000)]
    held_out = with_held_out(pl.DataFrame({"text": texts}), 0.3, seed=0)["held_out"]
    assert held_out[:1000].equals(held_out[1000:])
    assert held_out.mean() == pytest.approx(0.3, abs=0.05)
