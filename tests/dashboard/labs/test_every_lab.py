"""What every lab owes its users. A new lab is picked up from the list of labs."""

import asyncio
import pickle
import re

import holoviews as hv
import numpy as np
import pandas as pd
import param
import pytest

from statscope.io.export import to_csv
from statscope_dashboard.app import LABS
from statscope_dashboard.frame import link
from statscope_dashboard.frame.components.lesson import read_lesson
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.frame.export.report import render_report
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.plotting.holoviews_backend import to_holoviews
from tests.dashboard.labs.lessons import create_lab_at_step

every_lab = pytest.mark.parametrize("lab_class", LABS, ids=lambda lab: lab.slug)


def iterate_start_settings():
    """Each example, and each step of each lesson."""
    for lab in LABS:
        for dataset in getattr(lab, "examples", ()):
            yield pytest.param(lab, {"dataset": dataset}, id=f"{lab.slug}-{dataset}")
        for number, step in enumerate(read_lesson(lab.get_directory()), 1):
            if step.settings is not None:
                yield pytest.param(lab, step.settings, id=f"{lab.slug}-step{number}")


@pytest.mark.parametrize(("lab_class", "settings"), list(iterate_start_settings()))
def test_the_script_reproduces_the_table(lab_class, settings):
    lab = create_lab_at_step(lab_class, **settings)
    view, variables = lab.view, {}
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"], view.build_table())
    for name, make in view.get_downloads().items():
        assert to_csv(make()) if name.endswith(".csv") else make()  # CSV is never ready-made text
    assert view.progress == 1
    assert pickle.dumps(view.result)  # which is how the shared cache weighs it
    restored = lab_class()
    assert link.restore_lab(restored, link.encode_briefly(lab)) == []
    assert link.encode_lab(restored) == link.encode_lab(lab)
    assert view.summary.endswith(".")


def get_greyscale_style(mark):
    """What tells a mark apart without colour. A stroke must be much thicker to count as bold."""
    kind = "line" if mark.kind == "segments" else mark.kind
    width = mark.style.get("width", 0)
    bold = width >= (5 if kind == "line" else 3)
    return kind, mark.style.get("marker"), mark.style.get("dash"), width > 0, bold


@pytest.mark.parametrize(("lab_class", "settings"), list(iterate_start_settings()))
def test_legend_entries_differ_in_more_than_colour(lab_class, settings):
    for name, figure in create_lab_at_step(lab_class, **settings).view.figures.items():
        looks = {
            frozenset(get_greyscale_style(mark) for mark in figure.marks if mark.label == label)
            for label in figure.legend_labels
        }
        assert len(looks) == len(figure.legend_labels), name


@every_lab
def test_figures_are_labelled_and_draw_on_screen_and_paper(lab_class):
    for figure in lab_class().view.figures.values():
        assert not re.search("click|drag", figure.title, re.I)  # that belongs in its hint
        assert figure.title and figure.xlabel and figure.ylabel
        assert len(hv.render(to_holoviews(figure), backend="bokeh").renderers) == len(figure.marks)
        assert b"<svg" in render_figure(figure, "svg")


@every_lab
def test_numbers_are_bounded_so_that_links_cannot_break_a_lab(lab_class):
    for name in lab_class.get_setting_names():
        parameter = lab_class.param[name]
        if isinstance(parameter, param.Number | param.Range):
            assert None not in parameter.bounds, name


@every_lab
def test_the_lesson_asks_for_predictions(lab_class):
    steps = read_lesson(lab_class.get_directory())
    assert 4 <= len(steps) <= 6
    assert all(
        "?" in step.question and step.explanation for step in steps if step.settings is not None
    )
    text = (lab_class.get_directory() / "lesson.md").read_text("utf-8")
    assert not re.search(r"\b(red|green|blue|orange|pink|grey|colour)\b", text, re.I)
    assert "Papers" in steps[-1].question + steps[-1].explanation
    assert (lab_class.get_directory() / "card.png").exists()


ODD_NAMES = ["<b>x</b>", "=1+1", "a{b}", "$$x$$", 'it\'s "y"', "体重"]
OTHER_INPUT = ("trees", "matching", "attachment", "graph-bootstrap")
TABLE_LABS = [lab for lab in LABS if issubclass(lab, DataLab) and lab.slug not in OTHER_INPUT]


@pytest.mark.parametrize("lab_class", TABLE_LABS, ids=lambda lab: lab.slug)
def test_an_upload_with_odd_names_is_reproduced_and_stays_text(lab_class, tmp_path, monkeypatch):
    values = np.random.default_rng(0).normal(size=(90, 6))
    values[:, -1] += values[:, :5].sum(axis=1)
    table = pd.DataFrame(values.round(3), columns=ODD_NAMES)
    if lab_class.slug == "auc":
        table["体重"] = np.where(table["体重"] > 0, "<i>ill</i>", "well")
    monkeypatch.chdir(tmp_path)
    table.to_csv("it's.csv", sep=";", decimal=",", index=False)
    lab = lab_class()
    asyncio.run(lab.receive_files({"it's.csv": (tmp_path / "it's.csv").read_bytes()}))
    lab.dataset = "own"
    view, variables = lab.view, {}
    assert view.settings.X is not None
    exec(lab.script(), variables)
    pd.testing.assert_frame_equal(variables["table"], view.build_table())
    page = render_report(lab, view)
    assert "&lt;b&gt;x" in page and "<b>x" not in page and "<i>ill" not in page
    assert not any(name in str(link.encode_lab(lab)) for name in [*ODD_NAMES, "<i>ill"])


@every_lab
def test_the_completed_counts_of_a_finished_run_are_its_settings(lab_class):
    view = create_lab_at_step(lab_class).view
    counts = view.analysis.get_completed_counts(view.result)
    assert counts == {name: getattr(view.settings, name) for name in counts}
