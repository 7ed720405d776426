"""The numbers by which lessons describe their data and methods, as opposed to their results."""

from inspect import signature

import numpy as np
import pytest
from pytest import approx

import statscope
import statscope_dashboard as labs
from statscope.matching.matching_correlation import ROBUST_PASSES
from statscope.networks.attachment.attachment_function import TRAINING_SHARE
from statscope.networks.attachment.simulate import power_attachment
from statscope.networks.graph_bootstrap.schemes import FEW_TRIANGLES
from statscope_dashboard.frame.components.lesson import read_lesson
from tests.dashboard.labs.lessons import compute_step_view


def saying(lab_class, number, *words):
    """The lab at a step, whose text must hold these words."""
    step = read_lesson(lab_class.get_directory())[number - 1]
    assert [text for text in words if text not in step.question + step.explanation] == []
    return compute_step_view(lab_class, number)


def test_region():
    ball = saying(labs.RegionLab, 2, "four dimensions", "at the 5% level")
    assert (len(ball.result.y), ball.alpha) == (4, 0.05)
    test = saying(labs.RegionLab, 5, "one unit along the boundary").result
    assert np.linalg.norm(test.centre - test.projection) == approx(1, abs=0.05)


def test_clusters():
    assert saying(labs.ClusterLab, 1, "at least 95%").level == 0.95
    result = saying(labs.ClusterLab, 5, "two standard errors", "With 1,000", "only 100").result
    assert (labs.ClusterLab.n_resamples, result.n_resamples) == (1000, 100)
    table = result.table[result.table["status"] == "ok"]
    near = (table["si"] - 0.95).abs() < 2 * table["se_si"]
    assert near.any() and near.equals(result.verdicts()[table.index] == "undecided")


def test_trees():
    assert len(saying(labs.TreeLab, 1, "Six mammals").result.topologies.taxa) == 6
    assert saying(labs.TreeLab, 3, "at least 5%").alpha == 0.05
    edges = saying(labs.TreeLab, 5, "Two do").view.figures["tree"].marks[2].columns["text"]
    assert sorted(float(au) >= 0.95 for au in edges) == [False, True, True]


def test_robust():
    sample = saying(labs.RobustLab, 1, "slope 1.").view.result.sample
    clean_points = sample.points[: -sample.outlier_count]
    assert np.polyfit(*clean_points.to_numpy().T, 1)[0] == approx(1, abs=0.05)
    lab = saying(labs.RobustLab, 3, "40% of the rows", "At γ = 0.5")
    assert (lab.view.result.sample.true_share, lab.result.gamma) == (0.4, 0.5)
    sample = saying(labs.RobustLab, 6, "3 standard deviations away").view.result.sample
    assert sample.points[-sample.outlier_count :].mean().item() == approx(3, abs=0.25)


def test_sir():
    assert saying(labs.ReductionLab, 6, "twice the bandwidth").bandwidth == 2
    assert compute_step_view(labs.ReductionLab, 3).bandwidth == 1


def test_auc():
    assert len(saying(labs.AucLab, 3, "four clouds").result.generators) == 4
    assert saying(labs.AucLab, 4, "70% of the cases").case_share == 0.3
    assert saying(labs.AucLab, 6, "four measurements of 113").view.settings.X.shape == (113, 4)


def test_matching():
    data = saying(labs.MatchingLab, 1, "25 points", "only 4%").view.result.layout.data
    assert len(set(data.groups["A"])) == 25
    assert len(data.links) / len(data.test_links) == approx(0.04, abs=0.003)

    data = saying(labs.MatchingLab, 2, "only 1%", "a tenth of the links").view.result.layout.data
    assert len(data.links) / len(data.test_links) == approx(0.01, abs=0.002)
    assert signature(statscope.stream_matching_validation).parameters["held_out"].default == 0.1

    links = saying(labs.MatchingLab, 3, "a fifth of the items").view.result.layout.data.links
    linked = {*zip(links["domain_a"], links["row_a"], strict=True)}
    linked |= {*zip(links["domain_b"], links["row_b"], strict=True)}
    assert len(linked) / 875 == approx(0.2, abs=0.04)  # three binomial errors

    links = saying(labs.MatchingLab, 4, "30% of", "refits ten times").view.result.layout.data.links
    assert (links["row_a"] % 25 != links["row_b"] % 25).mean() == approx(0.3, abs=0.04)
    assert ROBUST_PASSES == 10

    layout = saying(labs.MatchingLab, 5, "A quarter", 'tag "3"', "ten nearest").view.result.layout
    held, fitted = len(layout.data.test_domains["images"]), len(layout.data.domains["images"])
    assert held / (held + fitted) == approx(0.25, abs=0.001)
    query = layout.run_query(-1)
    assert layout.items.loc[query.item_index, "label"] == "3"
    assert query.neighbours["group"].tolist() == [3] * 10


def test_attachment():
    lab = saying(labs.AttachmentLab, 1, "five edges", "degree 0 counted as 1")
    assert set(np.bincount(lab.result.timeline.step)[1:]) == {5}
    assert power_attachment(np.array([0, 1]), 1.3, None).tolist() == [1, 1]
    lab = saying(labs.AttachmentLab, 4, "up to 20", "first 75%")
    assert lab.view.result.truth.max() == 20 and TRAINING_SHARE == 0.75


@pytest.mark.parametrize(("first_changed", "moves"), [(770, True), (740, False)])
def test_jeong_counts_only_the_last_quarter(first_changed, moves):
    saying(labs.AttachmentLab, 3, "only a quarter of the data")
    edges = statscope.grow_network(0.5, n_steps=1000, rng=1)
    # Swapping the times of two steps changes nothing if both lie on one side of the freeze.
    swapped = edges.assign(time=edges["time"].replace({730: first_changed, first_changed: 730}))
    one, other = (
        statscope.attachment_function(each, smoothing=0.1).table["jeong"].head(10).to_numpy()
        for each in (edges, swapped)
    )
    assert np.allclose(one, other, equal_nan=True) != moves


def test_graphical():
    def degrees(lab):
        return lab.view.result.graph_data.reference.stack().value_counts()

    chain = saying(labs.GraphicalLab, 3, "more than two edges", "100 rows", "most have one")
    assert degrees(chain).max() == 2 and chain.n_rows == 100
    assert degrees(compute_step_view(labs.GraphicalLab, 2, dataset="tree")).median() == 1
    assert saying(labs.GraphicalLab, 5, "11 signalling", "7,466").view.settings.X.shape == (
        7466,
        11,
    )


def test_causal():
    assert len(saying(labs.CausalLab, 5, "of 18 arrows").view.result.reference) == 18


def test_graph_bootstrap():
    lab = saying(labs.GraphBootstrapLab, 2, "± 1.96 SE")
    row = lab.result.report().loc["merged-edges"]
    assert (row["upper"] - row["estimate"]) / row["se"] == approx(1.96, abs=0.005)
    assert len(saying(labs.GraphBootstrapLab, 3, "100 nodes", "300").result.network.nodes) == 300
    assert labs.GraphBootstrapLab.n_nodes == 100
    thin = saying(labs.GraphBootstrapLab, 5, "two friends on average", "two triangles or fewer")
    assert thin.link_chance * (thin.n_nodes - 1) == approx(2, abs=0.05) and FEW_TRIANGLES == 2
