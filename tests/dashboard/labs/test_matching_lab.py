"""The matching lab's own-data input, and every number that its lesson states."""

import pandas as pd
import pytest

import statscope
import statscope_data
from statscope_dashboard import MatchingLab
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.labs.matching.analyses import ANALYSIS
from tests.dashboard.labs.lessons import compute_step_view


def get_step_result(number, **changes):
    return compute_step_view(MatchingLab, number, **changes).view.result


def test_step_1_the_grid_is_recovered():
    result = get_step_result(1)
    shapes = [table.shape for table in result.layout.data.domains.values()]
    assert [columns for _, columns in shapes] == [10, 30, 100]
    assert sum(rows for rows, _ in shapes) == 875 and MatchingLab.observed == 0.04
    assert result.fit.correlations[1] > 0.95 and result.fit.correlations[2] < 0.5
    assert result.precision["precision"].mean() == pytest.approx(0.9, abs=0.02)


def test_step_2_fitting_error_underestimates_true_error():
    result = get_step_result(2)
    errors = result.validation.table
    assert result.fit.n_links < 140 and errors["fitting"].idxmin() == 0.001
    assert errors.loc[0.001, "true"] > 100 * errors.loc[0.001, "fitting"]
    assert errors.loc[result.validation.regularization, "true"] < errors.loc[0.001, "true"] / 2


def test_step_3_node_sampling():
    link, node = (
        get_step_result(3, resampling=r).validation.table.loc[0.001] for r in ("link", "node")
    )
    assert link["cv"] < link["true"] / 3
    assert abs(node["true"] - node["cv"]) < (link["true"] - link["cv"]) / 2


def test_step_4_wrong_links():
    assert 0.5 < get_step_result(4).precision["precision"].mean() < 0.6
    assert get_step_result(4, robust=True).precision["precision"].mean() == pytest.approx(
        0.9, abs=0.02
    )


def test_steps_5_and_6_digits():
    full, flat = get_step_result(5), get_step_result(6)
    assert full.fit.n_components == 9
    assert full.precision["precision"].round(2).tolist() == [0.94, 1]
    assert flat.precision["precision"].iloc[0] < 0.7
    assert (flat.validation.table["cv"] < full.validation.table["cv"]).all()


@pytest.mark.parametrize(
    ("name", "settings", "domains"),
    [
        ("penguins", {}, ["first", "tags"]),
        ("athletes", {"n_components": 1}, ["first", "second"]),
        ("penguins", {"second": ["body_mass_g"], "test_share": 0}, ["first", "second", "tags"]),
    ],
)
def test_own_tables_open_draw_and_reproduce(name, settings, domains):
    lab = MatchingLab(statscope_data.load(name), **settings)
    assert list(lab.result.embeddings) == domains
    assert all(render_figure(figure, "svg") for figure in lab.view.figures.values())
    variables = {"X": lab.view.settings.X, "statscope": statscope}
    exec("\n".join(ANALYSIS.generate_code(lab.view.result, lab.view.settings)), variables)
    pd.testing.assert_frame_equal(variables["table"], lab.view.result.validation.table)


def test_a_click_retrieves_and_gamma_keeps_the_validation():
    lab = MatchingLab(dataset="digits")
    before = lab.view.result
    lab.on_tap("space", *before.layout.plane[7])
    assert lab.item == 7 and "retrieves the tags" in lab.view.figures["matches"].title
    lab.log_gamma = -2
    assert lab.result.regularization == 0.01 and lab.view.result.validation is before.validation
