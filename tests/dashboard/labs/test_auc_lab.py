"""The lesson's numbers, and the lab's own behaviour."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import statscope_data
from statscope_dashboard import AucLab
from statscope_dashboard.frame.link import encode_lab
from statscope_dashboard.labs.auc.styles import GENERATOR_LABELS
from tests.dashboard.labs.lessons import compute_step_view


def open_step(number):
    return compute_step_view(AucLab, number)


def test_linear_u_is_fishers_direction():
    scores = open_step(1).view.result.validation.scores
    assert scores["generalized"].to_numpy() == approx(scores["fisher"])


def test_the_optimal_u_gains_much_in_variance_and_little_in_auc():
    lab = open_step(2)
    assert (lab.result.n, lab.result.directions.shape[-1]) == (100, 5)
    table = lab.result.table.loc[["linear", "optimal"]]
    assert table[["theory", "true_auc"]].round(2).to_numpy().tolist() == [
        [1.52, 0.87],
        [0.28, 0.88],
    ]
    assert 4.5 < table["variance"]["linear"] / table["variance"]["optimal"] < 5.5
    assert "The gain in true AUC is small" in lab.view.summary


def test_normal_groups_need_no_learning():
    table = open_step(3).result.table
    assert table["theory"].to_numpy() == approx(0.25, abs=0.005)
    assert 1 < table["variance"]["optimal"] / table["variance"]["linear"] < 1.15


def test_hidden_cases_reduce_variance_but_not_auc():
    assert (open_step(4).statistic, open_step(4).control_share, open_step(4).case_share) == (
        "t",
        0,
        0.3,
    )
    table = open_step(4).result.table.loc[["linear", "optimal"]]
    assert table[["theory", "true_auc"]].round(2).to_numpy().tolist() == [
        [2.39, 0.65],
        [0.49, 0.65],
    ]


def test_violated_assumptions_give_different_limits():
    weights = open_step(5).result.table["mean_x2"]
    assert abs(weights["linear"]) < 0.02 and weights["optimal"] > 0.15


def test_real_data_show_no_difference_between_methods():
    lab = open_step(6)
    fit, validation = lab.view.result.fit, lab.view.result.validation
    assert np.ptp(validation.fold_aucs.mean()) < 0.02
    assert np.ptp(validation.fold_aucs["generalized"]) > 0.1
    assert fit.training_auc > validation.cross_validated_auc
    assert lab.view.summary.startswith("With 'Poor' as the case, the cross-validated AUC")


@pytest.mark.parametrize("generator", GENERATOR_LABELS)
def test_every_generator_draws(generator):
    figures = AucLab(generator=generator, statistic="t").view.figures
    assert figures["generator"].title == f"The {generator} generator"


def test_a_first_result_does_not_wait_for_the_intervals():
    lab = AucLab(dataset="asah")
    settings = lab.get_settings()
    first = next(lab.stream_results(settings))
    view = lab.select_analysis(settings).build_view(first, settings)
    assert view.progress < 1
    assert list(view.build_table()) == ["coef"]
    assert first.fit.bootstrap.advance(-1) == 0


def test_own_labels_can_be_swapped_and_stay_out_of_links():
    table = statscope_data.load("asah")[["s100b", "outcome"]]
    lab = AucLab(table, generator="linear")
    assert (lab.result.case, list(lab.view.figures)) == ("Poor", ["scores", "coefficients"])
    lab.swap = True
    assert lab.result.case == "Good"
    assert "Good" not in str(encode_lab(lab))


def test_selecting_markers_takes_a_fixed_u_and_its_script_agrees():
    lab, variables = AucLab(dataset="asah"), {}
    lab.select = True
    assert lab.generator == "probit" and "path" in lab.view.figures
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"].drop("(intercept)"), lab.result.table)
