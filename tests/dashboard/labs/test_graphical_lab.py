import holoviews as hv
import numpy as np
import pytest

import statscope_data
from statscope import graphical_path, simulate_graph
from statscope_dashboard import GraphicalLab
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.labs.graphical import figures
from tests.dashboard.labs.lessons import compute_step_view


def step(number, **changes):
    return compute_step_view(GraphicalLab, number, **changes).view


def counts(view):
    return {m.label: len(m.columns["x0"]) for m in view.figures["graph"].marks if m.label}


def test_the_lesson_on_the_penalty():
    drawn = counts(step(1))
    assert drawn["found"] == 95 and drawn["missed"] == 0 and drawn["false"] > 200
    assert sorted(step(1).result.graph_data.reference.stack().value_counts()) == [1] * 95 + [19] * 5
    assert "F1 0.8" in step(3).summary
    assert "gives 0.86, against the graphical lasso's 0.95" in step(3).summary
    assert "gives 0.62, against the graphical lasso's 0.63" in step(2, dataset="tree").summary


def test_the_lesson_on_ebic():
    outcome = step(4).result
    assert len(outcome.model.edges) == 66
    assert outcome.path.table["edges"].iloc[outcome.path.plain_ebic.argmin()] == 0
    assert counts(step(5)) == {"in both": 18, "estimate only": 29, "reference only": 0}


@pytest.mark.parametrize("own", [False, True])
def test_the_sliders_move_no_node_and_redraw_no_figure(own):
    lab = GraphicalLab(simulate_graph(n_variables=40, rng=2).X if own else None)
    before = lab.view
    for changes in ({"strength": 1}, {"strength": 0.05, "hub_preference": 1}):
        lab.param.update(by_ebic=False, **changes)
        assert lab.view.result.graph_data is before.result.graph_data
        assert len(lab.result.edges) != len(before.result.model.edges)
        for name, figure in lab.view.figures.items():
            assert figure.structure == before.figures[name].structure


def test_a_click_on_the_curve_sets_the_strength_without_refitting_the_path():
    lab = GraphicalLab(by_ebic=True)
    path = lab.view.result.path
    lab.on_tap("ebic", 0.41234, 0)
    assert lab.result.strength == 0.412 and lab.view.result.path is path


@pytest.mark.parametrize("shape", [(50, 2), (8, 40), (200, 21)])
def test_own_data_are_fitted_by_ebic_and_drawn(shape):
    lab = GraphicalLab(np.random.default_rng(0).normal(size=shape))
    assert "EBIC's choice" in lab.view.summary
    assert all(b"<svg" in render_figure(figure, "svg") for figure in lab.view.figures.values())


def test_the_reference_follows_the_columns_in_use():
    lab, variables = GraphicalLab(dataset="sachs", exclude=["PKA"]), {}
    exec(lab.script(), variables)
    assert len(variables["reference"]) == 12 and "of the 12 in the reference" in lab.view.summary
    assert statscope_data.load("sachs").shape == (7466, 11)


def test_figures_can_be_drawn_from_results_alone():
    data = simulate_graph("tree", n_variables=25, rng=0)
    path = graphical_path(data.X)
    for plot in (
        figures.plot_graph(path.best),
        figures.plot_graph(path.best, data.edges),
        figures.plot_known_graph(path.best.edges.iloc[:, :2], data.X.columns),
        figures.plot_ebic(path),
        figures.plot_accuracy(path, path, data.edges),
        figures.plot_hubs(path.best),
    ):
        assert hv.render(plot, backend="bokeh").renderers
