import numpy as np
import pytest
import scipy.stats

from textdim.analysis import stats

RNG = np.random.default_rng(0)
Z = RNG.normal(size=60)
X = Z + RNG.normal(size=60)
Y = Z + X / 2 + RNG.normal(size=60)
LABELS = np.arange(60) % 5


def interval(stat):
    return pytest.approx((stat.low, stat.high))


def test_a_mean_has_students_interval_and_skips_missing_values():
    found = stats.mean([*X, None, np.nan])
    assert (found.n, found.value) == (60, pytest.approx(X.mean()))
    assert tuple(scipy.stats.ttest_1samp(X, 0).confidence_interval()) == interval(found)


def test_repeating_rows_within_units_does_not_narrow_an_interval():
    units, x, y = np.tile(np.arange(60), 4), np.tile(X, 4), np.tile(Y, 4)
    for repeated, once in [
        (stats.mean(x, units), stats.mean(X)),
        (stats.correlation(x, y, units=units), stats.correlation(X, Y)),
        (stats.mean_difference(x, y > 0, units), stats.mean_difference(X, Y > 0, np.arange(60))),
    ]:
        assert (once.low, once.high) == interval(repeated)
    assert stats.share(x > 0, units).low == pytest.approx(stats.share(X > 0).low, abs=0.01)


def test_a_difference_has_welchs_interval():
    expected = scipy.stats.ttest_ind(X[:20], X[20:], equal_var=False).confidence_interval()
    assert tuple(expected) == interval(stats.mean_difference(X, np.arange(60) < 20))


def test_a_difference_between_few_authors_and_many_has_welchs_interval_on_their_means():
    expected = scipy.stats.ttest_ind(X[:3], X[3:], equal_var=False).confidence_interval()
    authors = np.tile(np.arange(60), 10)
    assert tuple(expected) == interval(stats.mean_difference(X[authors], authors < 3, authors))


@pytest.mark.parametrize("strata", [None, np.arange(120) // 60])
def test_a_difference_within_authors_has_the_paired_interval(strata):
    expected = scipy.stats.ttest_rel(X, Y).confidence_interval()
    rows = np.arange(120)
    assert tuple(expected) == interval(
        stats.mean_difference([*X, *Y], rows < 60, rows % 60, strata)
    )


@pytest.mark.parametrize("hits", [0, 7, 40])
def test_a_share_has_wilsons_interval(hits):
    expected = scipy.stats.binomtest(hits, 40).proportion_ci(method="wilson")
    assert tuple(expected) == interval(stats.share(np.arange(40) < hits))


def test_a_median_has_the_order_statistics_interval():
    assert tuple(scipy.stats.quantile_test(X).confidence_interval()) == interval(stats.median(X))


def test_a_correlation_equals_a_plain_jackknife():
    def z(rows):
        return np.arctanh(np.corrcoef(X[rows], Y[rows])[0, 1])

    everyone = np.arange(60)
    se = np.sqrt(59 * np.var([z(everyone != row) for row in everyone]))
    expected = np.tanh(scipy.stats.t.interval(0.95, 59, z(everyone), se))
    assert tuple(expected) == interval(stats.correlation(X, Y))


@pytest.mark.parametrize(
    ("control", "design"),
    [({"given": Z}, np.c_[np.ones(60), Z]), ({"within": LABELS}, np.eye(5)[LABELS])],
)
def test_controlled_correlations_are_those_of_residuals(control, design):
    residuals = [v - design @ np.linalg.lstsq(design, v)[0] for v in (X, Y)]
    assert stats.correlation(X, Y, **control).value == pytest.approx(np.corrcoef(residuals)[0, 1])


@pytest.mark.parametrize("units", [None, np.arange(5)])
def test_a_mean_of_means_weighs_strata_equally(units):
    assert stats.mean_of_means([1, 2, 3, 9, 11], list("aaabb"), units).value == pytest.approx(6)


@pytest.mark.parametrize(
    ("statistic", "truth"),
    [
        (lambda a, b: stats.correlation(a, a + b), 0.5**0.5),
        (lambda a, b: stats.correlation(a + LABELS, b + LABELS, within=LABELS), 0),
        (lambda a, b: stats.correlation(a + Z, b + Z, given=Z), 0),
        (lambda a, _: stats.mean_of_means(a + (LABELS > 0), LABELS > 0), 0.5),
        (lambda a, b: stats.ratio_of_spreads(*map(stats.standard_deviation, (2 * a, b))), 2),
    ],
)
def test_intervals_cover_the_truth_95_times_in_100(statistic, truth):
    draws = np.random.default_rng(1).standard_t(10, size=(1000, 2, 60))
    found = [statistic(*draw) for draw in draws]
    assert np.mean([stat.low < truth < stat.high for stat in found]) == pytest.approx(
        0.95, abs=0.025
    )


def test_too_little_data_gives_no_number():
    assert stats.mean([]).row == {"value": None, "low": None, "high": None, "n": 0}
    assert stats.mean([3]).row == {"value": 3, "low": None, "high": None, "n": 1}
    assert stats.correlation(X, np.full(60, 0.1)).value is None
    assert stats.correlation(X, LABELS * 0.1, within=LABELS).value is None
    assert stats.correlation([1, 2], [2, 5]).value is None
