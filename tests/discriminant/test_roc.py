import json
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.stats import binomtest, norm
from sklearn.metrics import roc_curve

import statscope_data
from statscope import compare_roc, roc

PROC = json.loads((Path(__file__).parent / "reference/asah_proc.json").read_text())
ASAH = statscope_data.load("asah")
tied_scores = st.lists(st.integers(-4, 4), min_size=2, max_size=15)


@pytest.mark.parametrize("marker", PROC["markers"])
def test_curve_and_interval_match_proc(marker):
    expected, result = PROC["markers"][marker], roc(ASAH[marker], ASAH["outcome"], case="Poor")
    assert result.area == approx(expected["auc"], abs=1e-9)
    assert result.variance == approx(expected["delong_variance"], abs=1e-12)
    assert result.wald_interval == approx(expected["ci95"], abs=1e-9)
    assert len(result.table) == expected["n_points"]
    assert result.curve.youden._asdict() == approx(expected["youden"], abs=1e-9)


@pytest.mark.parametrize("pair", PROC["paired"])
def test_paired_test_matches_proc(pair):
    result = compare_roc(ASAH[pair["first"]], ASAH[pair["second"]], ASAH["outcome"], case="Poor")
    assert (result.z, result.p_value) == approx((pair["z"], pair["p"]), abs=1e-9)
    assert "paired test on 41 cases ('Poor')" in repr(result)


@given(tied_scores, tied_scores)
def test_ties_agree_with_the_definition_and_scikit_learn(controls, cases):
    scores, y = controls + cases, [0] * len(controls) + [1] * len(cases)
    concordance = (1 + np.sign(np.subtract.outer(cases, controls))) / 2
    variance = concordance.mean(1).var(ddof=1) / len(cases) + concordance.mean(0).var(ddof=1) / len(
        controls
    )
    result = roc(scores, y)
    assert (result.area, result.variance) == approx((concordance.mean(), variance))
    false, true, _ = roc_curve(y, scores, drop_intermediate=False)
    assert result.curve.sensitivity[::-1] == approx(true)
    assert 1 - result.curve.specificity[::-1] == approx(false)
    for score in set(scores):
        assert result.curve.at_share(result.curve.share_below(score)).threshold == score


def test_a_score_is_never_flipped():
    result = roc(ASAH["s100b"], ASAH["outcome"], case="Good")
    assert result.area == approx(1 - PROC["markers"]["s100b"]["auc"])
    assert "low scores point to 'Good'" in repr(result)


def test_the_interval_covers_a_high_area_in_small_groups_where_walds_does_not():
    y = np.repeat([0, 1], 20)
    scores = np.random.default_rng(0).normal(np.sqrt(2) * norm.ppf(0.9) * y, size=(600, 40))
    intervals = np.array([(r.interval, r.wald_interval) for r in (roc(row, y) for row in scores)])
    logit_coverage, wald_coverage = ((intervals[..., 0] <= 0.9) & (intervals[..., 1] >= 0.9)).mean(
        axis=0
    )
    assert wald_coverage < 0.92 and 0.93 < logit_coverage < 0.98


def test_separated_groups_get_the_exact_bound_of_their_separate_pairs():
    y, bound = np.arange(25) >= 15, binomtest(10, 10).proportion_ci().low
    assert roc(np.arange(25), y).interval == approx((bound, 1))
    assert roc(-np.arange(25), y).interval == approx((0, 1 - bound))


def test_separation_is_named():
    y = [0, 0, 1, 1]
    assert "perfectly separated" in repr(roc([1, 2, 3, 4], y))
    assert compare_roc([1, 2, 3, 4], [1, 2, 3, 5], y).p_value == 1
    with pytest.raises(ValueError, match="does not apply"):
        compare_roc([1, 2, 3, 4], [4, 3, 2, 1], y)
