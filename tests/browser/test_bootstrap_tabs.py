import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from statscope import Cone, region_test
from tests.browser.driver import Visitor, run_server


def test_p_values_follow_a_drag_before_it_ends(visitor):
    mouse = visitor.open("lab=region").wait_until_done().page.mouse
    expect(visitor.part("sentence")).to_contain_text("bootstrap gives 0.020")
    plot_id = visitor.plot("plane", "model.id")
    mouse.move(*visitor.at("plane", 0.7, 1.63))
    mouse.down()
    mouse.move(*visitor.at("plane", 2, -1), steps=12)
    expect(visitor.part("sentence")).to_contain_text(re.compile(r"No method .* gives 0\.4[3-5]"))
    mouse.up()
    assert region_test([2, -1], Cone()).bp == pytest.approx(0.444, abs=0.001)
    assert visitor.plot("plane", "model.id") == plot_id  # updated in place, never redrawn


def test_a_first_start_says_that_it_compiles_and_then_streams(browser, tmp_path):
    with run_server(os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}) as address:
        visitor = Visitor(browser, address).open("lab=clusters")
        expect(visitor.part("status")).to_contain_text("Compiling kernels")
        visitor.wait_until_done()
        expect(visitor.part("sentence")).to_contain_text("after 1,000 replicates per scale")
        assert visitor.problems == []
        visitor.page.close()
    assert list(tmp_path.rglob("*.nbi"))


def test_a_long_run_streams_stops_and_gives_way(visitor):
    page = visitor.open("lab=clusters").wait_until_done().page
    visitor.plot("dendrogram", "model.x_range.setv({start: 10, end: 30})")
    visitor.enter_number("Replicates per scale", 900_000)
    expect(visitor.part("status")).to_contain_text("Running")
    expect(visitor.part("sentence")).not_to_contain_text("after 1,000 replicates")
    page.get_by_role("button", name="Stop").click()
    expect(visitor.part("status")).to_contain_text("Stopped at")
    page.get_by_role("button", name="AU", exact=True).click()
    expect(visitor.part("sentence")).to_contain_text("by AU")
    expect(visitor.part("status")).to_contain_text("Stopped at")
    assert visitor.plot("dendrogram", "model.x_range.end") == 30
    page.get_by_role("button", name="Continue").click()
    expect(visitor.part("status")).to_contain_text("Running")
    visitor.enter_number("Replicates per scale", 200)
    expect(visitor.part("sentence")).to_contain_text("after 200 replicates")


def test_clusters_can_be_clicked_and_searched(visitor):
    page = visitor.open("lab=clusters").wait_until_done().page
    page.mouse.click(*visitor.at("dendrogram", 6.5, 0.064))
    expect(visitor.part("notes")).to_contain_text("Cluster 1 has 2 members: 222-97_Adeno, 226-97")
    page.get_by_role("button", name="zoom").click()
    expect(page.locator(".figure-dendrogram .plot[role]")).to_have_accessible_name(
        re.compile(", 12 more")  # of 20 leaves
    )
    visitor.open_tab("Table")
    page.get_by_label("Search the table").fill("fetal")
    expect(page.locator(".tabulator-row:visible")).to_have_count(4)
    page.locator(".tabulator-row:visible .tabulator-cell:visible").first.click()
    expect(visitor.part("notes")).to_contain_text("fetal_lung")


def test_an_error_stands_beside_its_control_and_the_last_result_stays(visitor):
    page = visitor.open("lab=clusters").wait_until_done().page
    visitor.choose("Data", "Your data")
    expect(visitor.part("error")).to_contain_text("needs a file")
    expect(visitor.part("sentence")).to_contain_text("Out of date")
    control = page.get_by_role("combobox", name="Data").first.bounding_box()
    assert 0 < visitor.part("error").bounding_box()["y"] - control["y"] < 120
    visitor.choose("Data", "Pure noise")
    expect(visitor.part("sentence")).to_contain_text("None of 28 clusters")
    expect(visitor.part("error")).to_have_count(0)


def test_trees_take_a_programs_files_and_a_click(visitor):
    directory = Path(__file__).parent.parent / "bootstrap" / "trees" / "reference"
    page = visitor.open("lab=trees&trees.n_resamples=500").wait_until_done().page
    page.mouse.click(*visitor.at("ranking", 2, -3))
    page.wait_for_url("**trees.rank=3**")
    visitor.upload(directory / "raxml.txt")
    expect(visitor.part("sentence")).to_contain_text("of the 3 trees")
    visitor.upload(directory / "iqtree.trees")
    expect(visitor.part("reading")).to_contain_text("raxml.txt, iqtree.trees: 60 sites, 3 trees")
    visitor.open_tab("Code")
    expect(visitor.part("code")).to_contain_text("newick=newick")
    expect(visitor.part("code")).to_contain_text("raxml.txt")
    expect(page.locator(".figure-tree .title")).to_have_text("tr3, with AU on its edges")
    script = visitor.download("script.py").decode()
    assert "tr1" in subprocess.check_output(
        [sys.executable, "-c", script], cwd=directory, text=True
    )


def test_on_a_dark_phone_the_legend_wraps_and_labels_are_light(visitor):
    visitor.page.set_viewport_size({"width": 390, "height": 800})
    visitor.open("lab=region&theme=dark").wait_until_done()
    entries = visitor.page.locator(".figure-plane .bk-item")
    expect(entries).to_have_count(7)
    expect(visitor.page.locator(".figure-plane .bk-grid")).to_have_css("flex-wrap", "wrap")
    first, last = entries.first.bounding_box(), entries.last.bounding_box()
    assert last["y"] > first["y"] and last["x"] + last["width"] < 390
    ink = "model.renderers.at(-1).glyph.text_color.value"
    visitor.wait_for_plot("plane", f"{ink} == 'rgb(255, 255, 255)'")
