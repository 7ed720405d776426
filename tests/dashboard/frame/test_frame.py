import asyncio
import json

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from bokeh.core.serialization import Deserializer

from statscope import ClusterResult, cluster_bootstrap
from statscope_dashboard import ClusterLab, ReductionLab, RegionLab, RobustLab
from statscope_dashboard.app import LABS
from statscope_dashboard.frame import link
from statscope_dashboard.frame.data.upload import UploadHistory
from statscope_dashboard.frame.execution.live_run import format_user_error
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.frame.plotting import marks
from statscope_dashboard.frame.plotting.description import describe_figure
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.holoviews_backend import draw_bokeh_plot
from statscope_dashboard.frame.plotting.template import get_template, get_template_values
from statscope_dashboard.labs.clusters.figures import plot_dendrogram

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 4)), columns=list("abcd"))


def build_figure_of_all_marks(n):
    x, colors = np.arange(n, dtype=float), ["#ff0000"] * n
    shapes = [
        marks.line(x, x, "line"),
        marks.points(x, x, color=colors, size=x + 1, alpha=np.ones(n), hover=list("abcdef"[:n])),
        marks.segments(x, 0, x, 1, color=colors),
        marks.boxes(x, 0, x + 1, 1, "boxes", color=colors),
        marks.area(x, x**2),
        marks.labels(x, x, list("abcdef"[:n]), color=colors),
        marks.image(np.eye(n + 2), (0, 0, n + 1, 1)),
    ]
    return Figure(shapes, f"a{{b}} $$x$$ {n}", "\\(x\\)", "体重", xticks={0: "$$x$$", n: "<b>"})


def filled(figure, parts):
    """A template's plot, with these values put in as the browser would."""
    (plot,) = Deserializer().deserialize(json.loads(get_template(figure.structure, 1.0))["roots"])
    for name, properties in parts.items():
        if "major_label_overrides" in properties:
            overrides = dict(properties["major_label_overrides"])
            properties = properties | {"major_label_overrides": overrides}
        plot.select_one({"name": name}).update(**properties)
    return plot


def contents(plot):
    sources = [dict(renderer.data_source.data) for renderer in plot.renderers]
    legend = [item.label.value for item in plot.legend[0].items]
    axis = plot.below[0]
    return sources, legend, plot.x_range.reset_end, axis.axis_label, axis.major_label_overrides


@pytest.mark.parametrize(("before", "after"), [(3, 5), (0, 4), (1, 4), (4, 0)])
def test_a_filled_template_equals_holoviews_own_drawing(before, after):
    old, new = build_figure_of_all_marks(before), build_figure_of_all_marks(after)
    updated = filled(old, get_template_values(old) | get_template_values(new, since=old))
    np.testing.assert_equal(contents(updated), contents(draw_bokeh_plot(new, 1).state))
    assert updated.renderers[1].glyph.fill_color.field == "color"
    for renderer in updated.renderers:
        specs = (getattr(renderer.glyph, name) for name in renderer.glyph.dataspecs())
        assert {spec.field for spec in specs if hasattr(spec, "field")} <= set(
            renderer.data_source.data
        )
    assert get_template_values(new, since=build_figure_of_all_marks(after)) == {}


def test_a_template_holds_none_of_a_figures_words():
    figure = Figure(
        [marks.points(1, 2, "secret", hover=["secret"])], *["secret"] * 3, xticks={1: "secret"}
    )
    assert "secret" not in get_template(figure.structure, 1.0) + repr(figure.structure)


def test_a_figure_is_described_in_words():
    shapes = [marks.line([0, 4], [1, 3], "fit"), marks.points([1, 2], [5, np.nan], "data")]
    assert describe_figure(Figure(shapes, "Growth", "age", "cm", xlim=(0, 4), ylim=(0, 9))) == (
        "Growth. Across: age, from 0 to 4. Up: cm, from 0 to 9. "
        "fit: a line from (0, 1) to (4, 3). data: at (1, 5)."
    )


def test_labels_stay_text_on_paper():
    svg = render_figure(build_figure_of_all_marks(3), "svg").decode()
    assert all(text in svg for text in ("a{b} $$x$$ 3", "&lt;b&gt;", "体重"))


def test_a_lab_takes_a_dataframe_and_gives_the_librarys_result():
    lab = ClusterLab(FRAME.assign(kind="x"), linkage="ward", n_resamples=50)
    expected = cluster_bootstrap(FRAME, linkage="ward", n_resamples=50, rng=1)
    assert isinstance(lab.result, ClusterResult)
    assert lab.result.counts.tolist() == expected.counts.tolist()
    assert "Columns left out: kind." in lab.view.notes
    assert isinstance(plot_dendrogram(lab.result), hv.Overlay)
    with pytest.raises(ValueError, match="no setting 'linkgae'"):
        ClusterLab(linkgae="ward")


def test_each_lab_keeps_its_table_and_can_open_anothers():
    history = UploadHistory()
    labs = [ClusterLab(upload=history.create_upload(), n_resamples=10) for _ in range(2)]
    for lab, name, table in zip(
        labs, ["/etc/t.csv", "u.csv"], [FRAME, FRAME.add_prefix("x")], strict=True
    ):
        asyncio.run(lab.open_entry(history.add_entry({name: table.to_csv(index=False).encode()})))
    assert [lab.result.tree.labels[0] for lab in labs] == ["a", "xa"]
    asyncio.run(labs[1].open_entry("/etc/t.csv"))
    assert list(labs[1].result.tree.labels) == list("abcd")


def test_only_our_own_messages_reach_a_visitor():
    with pytest.raises(ValueError) as ours:
        cluster_bootstrap(FRAME.head(2))
    with pytest.raises(ValueError) as foreign:
        pd.to_numeric("/a/secret/path")
    assert "too few rows" in format_user_error(ours.value)
    assert "secret" not in format_user_error(foreign.value)


@pytest.mark.parametrize("lab_class", LABS, ids=lambda lab: lab.slug)
def test_a_link_restores_every_setting_of_every_example(lab_class):
    for dataset in getattr(lab_class, "examples", [None]):
        lab, restored = lab_class(**{"dataset": dataset} if dataset else {}), lab_class()
        assert link.restore_lab(restored, link.encode_lab(lab)) == []
        for name in lab.get_setting_names():
            assert getattr(restored, name) == getattr(lab, name), name


def test_a_version_1_link_keeps_its_meaning():
    lab = ClusterLab()
    keys = {
        "dataset": "lung", "log": "false", "exclude": "1,3", "distance": "euclidean", "seed": "7",
        "linkage": "ward", "n_resamples": "20", "sizes": "0.5,1.5", "n_scales": "3", "by": "au",
    }  # fmt: skip
    assert link.restore_lab(lab, keys) == []
    assert lab.exclude == ["fetal_lung", "232-97_node"]
    assert lab.result.counts.sum(axis=0).tolist() == [760, 873, 930]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("level", "NaN"), ("level", "1e999"), ("level", '"x"'), ("seed", "true"), ("seed", "1.5"),
        ("linkage", "wards"), ("sizes", "2,1"), ("sizes", "1"), ("sizes", "null,1"), ("log", "2"),
        ("exclude", "999"), ("exclude", "x"), ("name", "x"), ("seed", "null"),
    ],
)  # fmt: skip
def test_a_bad_value_in_a_link_falls_back_alone(name, text):
    lab = ClusterLab()
    default = getattr(lab, name)
    assert link.restore_lab(lab, {name: text, "by": "au"}) == [name]
    assert (getattr(lab, name), lab.by) == (default, "au")


def test_the_rows_of_a_file_without_row_names_are_counted_from_one():
    lab = RobustLab(dataset="own")
    x = np.arange(30.0)
    table = pd.DataFrame({"x": x, "y": np.where(x == 0, 99, x + np.sin(x))})
    asyncio.run(lab.receive_files({"t.csv": table.to_csv(index=False).encode()}))
    assert "Flagged rows: 1." in lab.view.notes


def test_a_gap_points_to_the_switch_that_drops_it():
    lab = ReductionLab(FRAME.mask(FRAME > 1.5))
    with pytest.raises(ValueError, match=r"missing value .* \"Drop rows with missing values\""):
        _ = lab.result
    lab.drop_gaps = True
    assert lab.view.progress == 1


def test_a_template_holds_its_plot_alone():
    for figure in RegionLab().view.figures.values():
        assert len(get_template(figure.structure, 1.0)) < 40_000  # widget definitions add 150,000
