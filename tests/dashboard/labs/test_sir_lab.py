"""The SIR lab's views, and every number that its lesson states."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import statscope_data
from statscope import subspace_distance
from statscope.reduction.moments.result import METHOD_NAMES
from statscope_dashboard import ReductionLab
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.labs.sir import paradox_figures
from tests.dashboard.labs.lessons import compute_step_view


def open_step(number, **changes):
    return compute_step_view(ReductionLab, number, **changes)


def test_step_1_the_slice_count_matters_little():
    result = open_step(1).view.result
    assert result.errors.loc[5:20, "sir"].max() < 0.15
    assert result.fit.dimension == 1


def test_step_2_save_detects_a_symmetric_link():
    assert open_step(2).view.result.errors.loc[5, "sir"] > 0.6
    for method in ("save", "directional"):
        result = open_step(2, method=method).view.result
        assert subspace_distance(result.fit.directions[:, 0], result.truth) < 0.2


def test_step_3_knowing_less_estimates_better():
    lab = open_step(3)
    table = lab.result.table
    assert table["theory"].round(1).tolist() == [17.0, 5.0, 1.9]
    assert_allclose(table["variance"], table["theory"], rtol=0.2)
    assert "knowing less estimates better" in lab.view.summary
    assert "0 of 1,000 kernel fits failed" in lab.view.notes[0]


def test_step_4_a_linear_link_collapses_a_triangle():
    lab = open_step(4)
    table = lab.result.table
    assert table["theory"].round(1).tolist() == [15.0, 3.0, 3.0]
    assert table["variance"].rank().tolist() == [3, 1, 2]
    assert lab.result.influence.compute_length("v + w") < 1e-5
    assert "knowing less estimates better" not in lab.view.summary


def test_step_5_straight_lines_are_biased():
    assert_allclose(open_step(5).result.means[:, -1], [0.3, 0.3, 0], atol=0.005)


def test_step_6_single_centring_fails():
    lab = open_step(6)
    _, plug_in, kernel = lab.result.table.itertuples()
    assert kernel.variance / plug_in.variance == pytest.approx(2, abs=0.25)
    assert kernel.coverage < 0.7 and 0 < kernel.failed < 15
    assert "biased" in lab.view.summary


@pytest.mark.parametrize("link", ["wave", "linear", "quadratic"])
def test_the_geometry_is_drawn_to_scale(link):
    parts = ReductionLab(topic="paradox", link=link, n_resamples=20).result.influence
    segments = [
        mark.columns
        for mark in paradox_figures.build_geometry_figure(parts).marks
        if "x0" in mark.columns
    ]
    drawn_lengths = np.concatenate(
        [np.hypot(s["x1"] - s["x0"], s["y1"] - s["y0"]) for s in segments]
    )
    vectors = ["v + w", "w", "v", "w", "u + v", "u + v + w", "u"]
    assert_allclose(drawn_lengths, [parts.compute_length(vector) for vector in vectors], atol=1e-5)


def test_the_switch_picks_a_link_that_shows_the_bias_but_a_saved_setting_stays():
    lab = ReductionLab(topic="paradox", n_resamples=20)
    lab.bent = True
    assert lab.link == "quadratic" and "x6 has no effect" in lab.view.summary
    lab.bent, lab.link = False, "wave"
    lab.reset(topic="paradox", n_resamples=20, bent=True)
    assert lab.link == "wave" and "odd function" in lab.view.notes[-1]


@pytest.mark.parametrize(
    "settings",
    [
        *({"method": method} for method in METHOD_NAMES),
        {"dataset": "ratio", "n_slices": 2},
        {"dataset": "ratio", "refine": True, "n": 400},
        {"dataset": "penguins", "refine": True},
        {"ridge": 0.1, "n_components": 3},
        {"topic": "paradox", "n": 50, "bandwidth": 0.25, "noise": 2.0, "n_resamples": 20},
    ],
    ids=str,
)
def test_other_settings_draw_and_are_reproduced_by_their_code(settings):
    lab, variables = ReductionLab(**settings), {}
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"], lab.result.table)
    assert "nan" not in lab.view.summary
    for figure in list(lab.view.figures.values())[:3]:
        assert b"<svg" in render_figure(figure, "svg")


def test_selecting_data_switches_to_the_slices_view():
    lab = ReductionLab(topic="paradox")
    lab.dataset = "own"
    assert lab.topic == "slices"


def test_a_users_two_classes_give_one_direction():
    data = statscope_data.load("penguins").drop(columns=["species", "island", "year"]).dropna()
    lab = ReductionLab(data)
    assert list(lab.view.figures) == ["response", "eigenvalues", "loadings"]
    assert "n_slices" in lab.get_idle_controls()
    lab.n_directions = 2
    with pytest.raises(ValueError, match="2 classes give SIR only 1"):
        _ = lab.result
