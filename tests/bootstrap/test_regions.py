import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from statscope import Cone, Hyperbola, Region, Sphere, accuracy_orders, region_test, rejection_study
from tests.bootstrap.references import load_reference

REFERENCE = load_reference("region")
Y1 = (0.5**0.5, (8 / 3) ** 0.5)


def as_monte_carlo_region(region):
    return Region(region.contains, lambda y: region.project(y[None])[0])


@pytest.mark.parametrize("case", REFERENCE["points"])
def test_matches_a_finer_quadrature(case):
    result = region_test(case["y"], Hyperbola(case["h0"]))
    for name in {"BP", "AU2", "AU3", "DBP", "DAU", "MC"} & case.keys():
        assert getattr(result, name.lower()) == pytest.approx(case[name], abs=1e-4)
    assert result.projection == pytest.approx(case["projection"], abs=1e-5)
    assert result.distance == pytest.approx(case["signed_distance"], abs=1e-5)
    assert result.curvature == pytest.approx(
        np.inf if case["gamma"] is None else case["gamma"], abs=1e-5
    )


def test_published_figures_come_from_two_regions():
    cone = region_test(Y1, Cone())
    rounded = [round(p, 3) for p in (cone.au2, cone.dbp, cone.dau, cone.mc)]
    assert rounded == [0.046, 0.061, 0.069, 0.069]
    assert cone.au3 == pytest.approx(0.062, abs=0.00051)
    assert (round(cone.bp, 3), round(region_test(Y1, Hyperbola(0.1)).bp, 3)) == (0.020, 0.018)


@pytest.mark.parametrize("case", REFERENCE["misplaced_projection"])
def test_a_shifted_projection_matches_the_reference(case):
    result = region_test(case["y"], Hyperbola(case["h0"]), shift=case["shift_in_u"])
    assert (result.dbp, result.dau) == pytest.approx((case["DBP"], case["DAU"]), abs=1e-4)


@pytest.mark.parametrize("case", REFERENCE["sphere"])
def test_sphere_p_values_match_the_reference(case):
    y = np.full(case["dim"], case["norm_y"] / np.sqrt(case["dim"]))
    result = region_test(y, Sphere(case["radius"], outside=case["H"] == "outside"))
    expected = [case[name] for name in ("exact", "exact", "BP", "AU2", "AU3")]
    assert [result.exact, result.dau, result.bp, result.au2, result.au3] == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("h0", REFERENCE["rejection_percent"]["by_h0"])
def test_rejection_rates_match_the_reference(h0):
    case = REFERENCE["rejection_percent"]
    rates = 100 * rejection_study(Hyperbola(float(h0))).compute_rejection_rates(case["u"])
    for name in case["by_h0"][h0].keys() - {"signed_distance"}:
        assert rates[name.lower()].to_numpy() == pytest.approx(case["by_h0"][h0][name], abs=0.02)


@pytest.mark.parametrize("outside", [False, True])
def test_sphere_rejection_rates_match_a_simulation(outside):
    region = Sphere(5, outside)
    draws = np.random.default_rng(0).normal([5, 0, 0], size=(40_000, 3))
    rates = rejection_study(region, dimension=3).table.iloc[0]
    for method in ("bp", "au2", "exact"):
        simulated = (norm.sf(region.method_z(method, draws)) < 0.05).mean()
        assert simulated == pytest.approx(rates[method], abs=0.005)


@pytest.mark.parametrize(("shift", "expected"), [(0, [1, 3, 3, 3, 4]), (1, [1, 3, 3, 2, 4])])
def test_the_theorem_on_orders_of_accuracy(shift, expected):
    assert accuracy_orders(shift=shift).orders.tolist() == pytest.approx(expected, abs=0.2)


def test_curvature_of_curvature_matches_differences_by_arc_length():
    region = Hyperbola(0.8)
    boundary = region.locate(np.linspace(-2, 2, 4001), 2, 0.0)
    arc = np.r_[0, np.linalg.norm(np.diff(boundary, axis=0), axis=1).cumsum()]
    second = np.gradient(np.gradient(region.compute_curvature(boundary), arc), arc)
    assert region.compute_curvature_second_derivative(boundary)[5:-5] == pytest.approx(
        second[5:-5], abs=1e-4
    )


@given(st.floats(-40, 40), st.floats(-40, 40), st.sampled_from([0, 1e-9, 0.1, 1, 30]))
def test_any_point_has_its_nearest_projection_and_bounded_p_values(u, v, h0):
    region = Hyperbola(h0)
    result = region_test([u, v], region)
    boundary = region.locate(np.linspace(-60, 60, 20_001), 2, 0.0)
    assert abs(result.distance) <= np.linalg.norm(boundary - [u, v], axis=1).min() + 1e-9
    for p in (result.bp, result.au2, result.au3, result.dbp, result.dau):
        assert norm.sf(result.distance + 1.2) - 1e-9 <= p <= norm.sf(result.distance - 1.2) + 1e-9


def test_monte_carlo_agrees_with_quadrature():
    exact, estimate = region_test(Y1, Cone()), region_test(Y1, as_monte_carlo_region(Cone()), rng=1)
    for method in ("bp", "au2", "dbp", "dau"):
        assert abs(getattr(estimate, method) - getattr(exact, method)) < 3 * estimate.errors[method]
    assert estimate.errors["dau"] < 0.006


def test_monte_carlo_does_not_depend_on_threads():
    runs = [
        region_test(
            [0, 0, 4.0], as_monte_carlo_region(Sphere(3)), n_resamples=1000, rng=2, workers=k
        )
        for k in (1, 3)
    ]
    assert runs[0].p_values == runs[1].p_values


def test_monte_carlo_warns_when_hardly_any_resample_reaches_the_region():
    with pytest.warns(UserWarning, match="unreliable"):
        region_test([0, 4], as_monte_carlo_region(Cone()), n_resamples=1000, rng=1)


@pytest.mark.parametrize(
    ("y", "region", "message"),
    [
        ([1, 2, 3], Cone(), "needs 2 numbers"),
        ([np.nan, 0], Cone(), "finite"),
        ([1, 0], "cone", "region must be"),
        ([1, 0], Region(lambda points: True, lambda y: y), "one truth value per row"),
    ],
)
def test_invalid_input_raises_a_specific_error(y, region, message):
    with pytest.raises(ValueError, match=message):
        region_test(y, region)
