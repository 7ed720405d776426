"""What colour says is said another way too, and text has room on a phone."""

import numpy as np
import pytest
from matplotlib import colormaps
from scipy.spatial.distance import pdist

from statscope_dashboard import ClusterLab, MatchingLab, ReductionLab
from statscope_dashboard.frame.plotting.figure import PHONE_PIXELS
from statscope_dashboard.labs._shared.graph_layout import build_ring_labels
from statscope_dashboard.labs.clusters.figures import build_dendrogram_figure
from tests.dashboard.labs.lessons import create_lab_at_step


def select_marks(figure, kind):
    return next(mark for mark in figure.marks if mark.kind == kind)


def test_the_heat_map_is_lighter_where_it_is_higher():
    heat = select_marks(
        create_lab_at_step(ClusterLab, dataset="lung").view.figures["dendrogram"], "image"
    )
    grey = colormaps[heat.style["cmap"]](np.linspace(0, 1, 20))[:, :3] @ [0.3, 0.59, 0.11]
    assert (np.diff(grey) > 0).all()


@pytest.mark.parametrize("dataset", ["athletes", "penguins"])
def test_sirs_plane_writes_each_rows_slice(dataset):
    lab = create_lab_at_step(ReductionLab, dataset=dataset)
    written = select_marks(lab.view.figures["plane"], "labels").columns["text"]
    assert list(map(int, written)) == (lab.result.slices.of_row + 1).tolist()


@pytest.mark.parametrize(("dataset", "n_groups"), [("grid", 25), ("digits", 10)])
def test_strokes_meet_just_if_their_items_match(dataset, n_groups):
    view = create_lab_at_step(MatchingLab, dataset=dataset).view
    spokes, layout = view.figures["space"].marks[0].columns, view.result.layout
    assert spokes["x0"].tolist() == layout.plane[:, 0].tolist()
    pairs = set(zip(spokes["x1"], layout.items["group"], strict=True))
    assert len(pairs) == len(set(spokes["x1"])) == n_groups


@pytest.mark.parametrize("detail", ["main", "zoom"])
@pytest.mark.parametrize("cluster", [1, 37, 72])
def test_the_dendrograms_numbers_do_not_overlap_on_a_phone(detail, cluster):
    result = create_lab_at_step(ClusterLab, dataset="lung").result
    figure = build_dendrogram_figure(result, cluster=cluster, detail=detail)
    numbers, (across, up) = select_marks(figure, "labels"), np.ptp(figure.limits, axis=1)
    pixels = np.c_[numbers.columns["x"] * PHONE_PIXELS / across, numbers.columns["y"] * 330 / up]
    assert pdist(pixels / [1.2, 1], "chebyshev").min() >= numbers.style["font_size"]
    assert len(figure.xticks) >= result.table.loc[cluster, "size"]
    assert len(figure.xticks) == (20 if detail == "zoom" and cluster < 72 else 73)
    assert len(select_marks(build_dendrogram_figure(result), "labels").columns["text"]) == 71


@pytest.mark.parametrize("name", ["A", "pakts473", "a name that is far too long"])
@pytest.mark.parametrize("count", [2, 11, 32])
def test_a_rings_names_fit_a_phone(name, count):
    angles = 2 * np.pi * np.arange(count) / count
    drawn, (left, right) = build_ring_labels(np.cos(angles), np.sin(angles), [name] * count, 16)
    outer = next(mark for mark in drawn if mark.style["align"] == "left")
    room = (right - outer.columns["x"].max()) / (right - left) * PHONE_PIXELS
    assert room > 0.55 * outer.style["font_size"] * (len(outer.columns["text"][0].strip()) + 1)
    assert 2 / (right - left) > 0.4
