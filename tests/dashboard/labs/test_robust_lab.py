"""The robust lab's lesson, its dragging, and users' own tables."""

import numpy as np
import pandas as pd
import pytest

import statscope_data
from statscope_dashboard import RobustLab
from statscope_dashboard.frame.components.lesson import read_lesson
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from tests.dashboard.labs.lessons import compute_step_view

STEPS = read_lesson(RobustLab.get_directory())


def get_step_view(number, **changes):
    return compute_step_view(RobustLab, number, **changes).view


def step_mentions(number, *texts):
    return all(text in STEPS[number - 1].question + STEPS[number - 1].explanation for text in texts)


def assert_script_reproduces(lab, **variables):
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"], lab.result.table)


def test_step_1_quotes_the_outlier_count():
    result = get_step_view(1).result
    assert step_mentions(
        1, f"just {result.sample.outlier_count} of the {len(result.sample.points)}"
    )


def test_step_2_contamination_follows_from_the_mean_weight():
    fit = get_step_view(2).result.fit
    assert 1 - fit.contamination == pytest.approx(np.sqrt(1 + fit.gamma) * fit.weights.mean())


def test_step_3_every_score_recovers_the_mean():
    view = get_step_view(3)
    fits = view.result.others
    assert all(abs(fit.mean[0]) < 0.1 for fit in fits.values())


def test_step_4_weights_are_invariant_to_shear():
    result = get_step_view(4).result
    unsheared = result.others["unsheared"]
    assert not np.allclose(result.fit.covariance, unsheared.covariance)
    assert result.fit.weights == pytest.approx(unsheared.weights, abs=1e-6)
    assert (
        result.fit.outliers == unsheared.outliers
    ).all() and not result.likelihood_fit.outliers.any()


def test_step_5_localization_degrades_with_dimension():
    table = get_step_view(5).result.table
    assert table.index[table["localization"] < 1.1 * table["likelihood"]].tolist() == [4, 6, 8, 10]
    assert table.loc[20, "localization"] > 0.9 * table.loc[20, "zero"]
    assert (table["pseudo-likelihood"] < 1.02 * table["likelihood"]).all()


def test_step_6_breakdown_cases():
    assert get_step_view(6).result.fit.contamination == 0
    assert get_step_view(6, distance=10.0, gamma=0.1).result.fit.mean > 2
    assert get_step_view(6, distance=10.0, share=0.56).result.fit.mean > 2
    stars = RobustLab(dataset="stars").result
    assert stars.rows[stars.distances > 5].tolist() == [11, 20, 30, 34]


@pytest.mark.parametrize(
    ("figure", "settings", "target"),
    [
        ("lines", {}, (-5, 8)),
        ("ellipses", {"model": "several", "shear": 1.0}, (-5, 4)),
        ("curves", {"model": "one"}, (-6, 0.2)),
    ],
)
def test_drag_moves_the_cluster_to_the_pointer(figure, settings, target):
    lab = RobustLab(**settings)

    def get_cluster_centre():
        return lab.view.result.sample.points.iloc[-45:].mean().to_numpy()

    lab.on_drag(figure, *np.resize(get_cluster_centre(), 2), start=True)
    lab.on_drag(figure, *target, start=False)
    assert get_cluster_centre() == pytest.approx(target[: len(get_cluster_centre())], abs=0.3)
    assert_script_reproduces(lab)


@pytest.mark.parametrize("dataset", ["simulated", "stars"])
def test_a_dragged_point_is_a_setting(dataset):
    lab = RobustLab(dataset=dataset)
    lab.on_drag("lines", *lab.view.result.sample.points.iloc[6], start=True)
    lab.on_drag("lines", 4.7, 3.5, start=False)
    restored_lab = RobustLab(dataset=dataset, moved_row=7, moved_x=lab.moved_x, moved_y=lab.moved_y)
    assert restored_lab.view.result.sample.points.iloc[6].tolist() == pytest.approx(
        [4.7, 3.5], abs=0.01
    )
    assert_script_reproduces(lab)
    assert statscope_data.load("stars").equals(RobustLab(dataset="stars").raw_table)


def test_a_drag_over_nothing_moves_nothing():
    lab = RobustLab()
    before = lab.param.values()
    lab.on_drag("lines", -12, 12, start=True)
    lab.on_drag("lines", 0, 0, start=False)
    assert lab.param.values() == before


@pytest.mark.parametrize("model", ["one", "several", "regression"])
@pytest.mark.parametrize("dataset", ["simulated", "stars", "bushfire"])
def test_every_view_of_every_table_draws_and_has_a_script(dataset, model):
    lab = RobustLab(dataset=dataset, model=model, shear=0.5, score="holder", refit=True)
    assert b"<svg" in render_figure(next(iter(lab.view.figures.values())), "svg")
    assert_script_reproduces(lab)


def test_initial_view_depends_on_the_user_table():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20_000, 3)), columns=list("abc"))
    assert RobustLab(table["a"]).model == "one"
    assert RobustLab(table).result.columns.tolist() == ["a", "b", "c"]
    lab = RobustLab(table, response="a")
    assert lab.automatic and lab.result.columns.tolist() == ["b", "c"]
    assert max(len(mark.columns["x"]) for mark in lab.view.figures["fitted"].marks) <= 3000
    assert_script_reproduces(lab, data=table)
    with pytest.raises(ValueError, match="Choose the view One variable"):
        _ = RobustLab(dataset="newcomb", model="regression").view


def test_discrete_view_and_real_data_are_mutually_exclusive():
    lab = RobustLab(dataset="stars")
    lab.model = "discrete"
    assert (lab.dataset, lab.model) == ("simulated", "discrete")
    lab.dataset = "bushfire"
    assert (lab.dataset, lab.model) == ("bushfire", "several")
