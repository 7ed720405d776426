import asyncio

import numpy as np
import pandas as pd
import pytest

from statscope import simulate_causal
from statscope_dashboard import CausalLab
from statscope_dashboard.frame import link
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.frame.export.report import render_report
from statscope_dashboard.labs.causal.graph import build_graph_figure, compute_circular_layout
from tests.dashboard.labs.lessons import compute_step_view, on_screen


def open_step(number, **changes):
    return compute_step_view(CausalLab, number, **changes)


def get_au(lab):
    return lab.result.table.set_index(["cause", "effect"])["au"]


def get_independence_p_values(lab):
    return [regression.independent_p for regression in lab.result.model.both_ways("x", "y")]


def test_the_direction_shows_unless_the_errors_are_gaussian():
    forward, backward = get_independence_p_values(open_step(1))
    assert open_step(1).result.table["coefficient"].item() == pytest.approx(0.8, abs=0.1)
    assert forward > 0.1 and backward < 0.001
    assert min(get_independence_p_values(gaussian := open_step(2))) > 0.05
    assert "too Gaussian" in gaussian.view.summary and len(gaussian.result.table) == 1
    assert get_au(open_step(2, shape=1.0))["x", "y"] >= 0.95


def test_the_false_and_the_weak_edge_stay_below_the_level():
    lab = open_step(3)
    assert "6 right, 0 reversed, 1 extra, 0 missed" in lab.view.summary
    assert get_au(lab)["C", "D"] < 0.8 and get_au(lab)["B", "D"] < 0.95
    assert get_au(open_step(3, n_rows=1000, n_resamples=200))["B", "D"] >= 0.95


def test_parce_detects_a_moderate_confounder_and_misses_a_strong_one():
    lab = open_step(4)
    assert lab.result.unordered == ["A", "B"] and "5 right" in lab.view.summary
    assert all(regression.independent_p < 0.001 for regression in lab.result.both_ways("A", "B"))
    assert "too dependent" in open_step(4, method="direct", n_resamples=20).view.summary
    strong = open_step(4, confounding=2.0).result
    assert not strong.unordered and strong.adjacency[0, 1] > 0


def test_unordered_variables_are_shown_as_such_and_not_as_independent():
    figures = open_step(4).view.figures
    squares = next(m for m in figures["assumptions"].marks if m.label.startswith("independent"))
    assert (squares.columns["y"] > 0.01).tolist() == [False, False, True, True, True]
    assert "No order of A, B" in figures["assumptions"].title
    assert all(figures[name].title.startswith("Unordered") for name in ("forward", "backward"))
    assert "nordered" not in on_screen(open_step(3))


def test_a_dense_graph_labels_the_edges_from_the_selected_cause():
    result = open_step(5).result
    for edge in (1, 30):
        figure, cause = build_graph_figure(result, edge=edge), result.table.loc[edge, "cause"]
        assert figure.title.endswith(f"arrows from {cause}")
        assert len(figure.marks[-1].columns["text"]) == (result.table["cause"] == cause).sum()


def test_sachs_is_scored_although_the_model_fails():
    lab = open_step(5)
    assert "too dependent" in lab.view.summary
    assert "10 right, 6 reversed, 20 extra, 2 missed" in lab.view.summary
    verdicts = lab.result.model.compare(lab.view.result.reference)["verdict"].to_numpy()[:36]
    assert (get_au(lab)[verdicts != "right"] >= 0.95).sum() >= 3


def test_the_groups_example_names_the_edge_that_differs():
    assert "differ in A → B (p" in CausalLab(dataset="groups", n_resamples=300).view.summary


def test_a_click_selects_an_arrow_and_sliders_keep_the_figures_structure():
    lab = CausalLab(n_resamples=50)
    before, middle = lab.view.figures, compute_circular_layout(5)[[3, 4]].mean()
    lab.on_tap("graph", middle.real, middle.imag)
    assert lab.view.figures["forward"].title.startswith("D → E")
    lab.param.update(shape=0.0, confounding=1.0)
    assert [f.structure for f in lab.view.figures.values()] == [
        f.structure for f in before.values()
    ]


@pytest.mark.parametrize("method", ["direct", "parce", "bayes"])
def test_unrelated_columns_draw_and_reproduce_under_every_method(method):
    X = np.random.default_rng(1).uniform(size=(200, 3))
    lab, variables = CausalLab(X, method=method, n_resamples=50), {}
    assert lab.view.result.model.table.empty
    assert b"<svg" in render_figure(next(iter(lab.view.figures.values())), "svg")
    lab = CausalLab(method=method, n_resamples=50)
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"], lab.result.table)


def test_an_uploaded_series_in_groups_is_reproduced_and_stays_text(tmp_path, monkeypatch):
    data = simulate_causal(n_rows=100, difference=0.5, rng=1)
    names = ["<b>x</b>", "=1+1", "a{b}", "$$x$$", "体重"]
    table = np.exp(data.X.set_axis(names, axis=1)).assign(ward=np.tile(["<i>ill", "well"], 100))
    monkeypatch.chdir(tmp_path)
    table.to_csv("wards.csv", index=False)
    lab, variables = CausalLab(), {}
    asyncio.run(lab.receive_files({"wards.csv": (tmp_path / "wards.csv").read_bytes()}))
    lab.dataset = "own"
    lab.param.update(log=True, block_length=4, n_resamples=50)
    assert lab.result.model.groups.tolist() == ["<i>ill", "well"]
    assert lab.result.provenance()["block_length"] == 4
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["result"].differences, lab.result.differences)
    page = render_report(lab, lab.view)
    assert "&lt;b&gt;x" in page and "<b>x" not in page and "<i>ill" not in page
    assert not any(name in str(link.encode_lab(lab)) for name in [*names, "ward"])


def test_a_few_unanimous_replicates_are_not_shown_as_support():
    lab = CausalLab(dataset="pair", n_resamples=10)
    assert lab.result.table["bp"].item() == 1
    assert "does not reach AU 95%" in lab.view.summary
