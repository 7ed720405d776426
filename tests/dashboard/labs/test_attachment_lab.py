"""The attachment lab's own-data input, and every number that its lesson states."""

import pandas as pd
import pytest

from statscope import attachment_function, grow_network
from statscope_dashboard import AttachmentLab
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from tests.dashboard.labs.lessons import compute_step_view


def step(number, **changes):
    return compute_step_view(AttachmentLab, number, **changes).result


def test_steps_1_and_2_hubs():
    flat, steep = step(1), step(2)
    _, lower, upper = flat.exponents.loc["pafit"]
    assert flat.hub_share < 0.01 and lower < 0 < upper
    assert step(2, exponent=1.0).hub_share > 0.25 and steep.hub_share > 0.7
    assert steep.exponent == pytest.approx(1.3, abs=0.02)


def test_step_3_comparators():
    table = step(3).exponents
    width = table["upper"] - table["lower"]
    assert abs(table.loc["uncorrected", "exponent"]) < 0.1 and width["jeong"] > width["pafit"]
    assert round(table.loc["newman", "exponent"], 1) == 0.5


def test_steps_4_to_6():
    assert step(4).exponents.loc["pafit"].round(1).tolist() == [0.7] * 3
    assert step(5).exponents.loc[["pafit", "newman"], "exponent"].round(1).tolist() == [0.9, 1.4]
    assert step(6).exponents.loc["pafit", "lower"] > 0.7


def test_newman_is_misled_when_later_steps_bring_more_edges():
    edges = grow_network(0.5, n_steps=3000, rng=1)
    years = edges.assign(time=(edges["time"] ** 0.25 * 8).astype(int))
    found = attachment_function(years).exponents["exponent"]
    assert abs(found["pafit"] - 0.5) < 0.05 and found["newman"] > 0.6


def test_own_columns_are_guessed_and_weights_are_not_times():
    edges = grow_network(0.7, n_steps=200, rng=1)
    dates = (pd.Timestamp("2020") + pd.to_timedelta(edges["time"], unit="D")).astype(str)
    own = pd.DataFrame({"a": edges["source"].map("n{}".format), "w": 1, "date": dates})
    own.insert(0, "to", edges["target"].map("n{}".format))
    lab = AttachmentLab(own, directed=False, n_drawn=2)
    assert (lab.source, lab.target, lab.time) == ("a", "to", "date")
    assert lab.result.exponent == attachment_function(edges, directed=False).exponent
    assert all(render_figure(figure, "svg") for figure in lab.view.figures.values())
    with pytest.raises(ValueError, match=r"Choose the column of times.*invented order"):
        _ = AttachmentLab(own.drop(columns="date")).result


@pytest.mark.parametrize("exponent", [0.0, 1.5])
@pytest.mark.parametrize("n_bins", [5, 100])
def test_the_ends_of_the_sliders_draw(exponent, n_bins):
    view = AttachmentLab(exponent=exponent, n_bins=n_bins, n_steps=100).view
    assert render_figure(view.figures["estimate"], "svg")
