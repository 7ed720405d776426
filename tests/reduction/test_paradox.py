import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats

from statscope import ma_zhu, paradox, simulate_index
from statscope.reduction.simulation.designs import LINKS, IndexDesign
from statscope.reduction.simulation.paradox import PARADOX_LINKS
from statscope.reduction.simulation.theory import compute_asymptotics, simulate_influence


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [17.51, 5.10, 2.20]),
        ({"bandwidth": 2}, [17.51, 5.10, 2.29]),
        ({"centring": "single", "bandwidth": 0.75}, [17.51, 5.10, 2.50]),
        ({"link": "linear"}, [15.7, 3.27, 3.46]),
    ],
)
def test_variances_match_a_separate_simulation_of_1000_samples(options, expected):
    table = paradox(rng=0, **options).table
    # Both simulations have this Monte Carlo error.
    assert (np.abs(table["variance"] - expected) < 3 * np.sqrt(2) * table["se_variance"]).all()
    assert table["coverage"].between(0.91, 0.97).all()


@pytest.mark.parametrize("link", PARADOX_LINKS)
def test_quadrature_matches_the_closed_form(link):
    def integrate_mean(function):
        return integrate.quad(lambda s: function(s, LINKS[link](s, 0)) * stats.norm.pdf(s), -9, 9)[
            0
        ]

    slope, square = integrate_mean(lambda s, G: s * G), integrate_mean(lambda s, G: G**2)
    tau2 = 0.7**2 + np.array([square, square - integrate_mean(lambda s, G: G) ** 2 - slope**2, 0])
    expected = np.outer(tau2, 2 * (1 + np.array([0.25, 0.25, 0.25, 0.25, 0])) / slope**2)
    assert_allclose(compute_asymptotics(IndexDesign(link, 0.7)).variances, expected, rtol=1e-7)


@pytest.mark.parametrize("link", PARADOX_LINKS)
def test_simulated_vectors_are_at_right_angles_and_have_the_variances_as_lengths(link):
    parts = simulate_influence(IndexDesign(link), seed=0)
    squares = [parts.compute_length(vector) ** 2 for vector in ("u + v", "u + v + w", "u")]
    assert_allclose(
        squares, compute_asymptotics(IndexDesign(link)).variances.sum(axis=1), rtol=0.06
    )
    for pair in (("u", "v"), ("u", "w"), ("w", "v + w")):
        assert parts.compute_angle(*pair) == pytest.approx(90, abs=1.5)


def test_theory_holds_when_linearity_fails():
    result = paradox(link="quadratic", bend=0.3, n=2000, n_resamples=400, rng=0)
    assert_allclose(result.theory.limits[:, -1], [0.3, 0.3, 0], atol=1e-9)
    assert_allclose(result.means, result.theory.limits, atol=0.02)
    assert_allclose(result.table["variance"], result.table["theory"], rtol=0.15)
    assert result.consistent.tolist() == [False, False, True]


def test_a_replicate_depends_only_on_its_seed_and_index():
    short, long = (paradox(n_resamples=k, rng=5, workers=k // 30) for k in (30, 90))
    assert_array_equal(long.estimates[:30], short.estimates)
    X, y, _ = simulate_index(rng=5)
    assert_allclose(short.estimates[0, 2], ma_zhu(X, y, g=y).coef[1:, 0], atol=1e-5)


def test_failed_fits_are_counted_and_left_out():
    result = paradox(n=30, bandwidth=0.3, n_resamples=100, rng=0)
    failures = np.isnan(result.estimates[:, 2, 0]).sum()
    assert failures > 0 and result.table["failed"].tolist() == [0, 0, failures]
    assert f"{failures} of 100 kernel fits failed" in repr(result)
    assert result.table.notna().all(axis=None)


def test_a_link_that_identifies_nothing_is_refused():
    with pytest.raises(ValueError, match="link must be one of"):
        paradox(link="symmetric")
