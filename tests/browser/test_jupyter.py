"""Labs in real JupyterLab, with no network."""

import os
import re
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor, free_port, wait_for_port

CELLS = [
    "from statscope_dashboard import ClusterLab, RegionLab\nregion = RegionLab()\nregion",
    "other = RegionLab()\ndisplay(other)\nother.preset = 'far'  # before the cell is drawn",
    "print('v is', region.v, 'and', other.v, 'with BP', f'{region.result.bp:.3f}')",
    "region.v = -1.0",
    "clusters = ClusterLab(n_resamples=1_000_000)\nclusters",
    "from statscope_dashboard.labs.region.figures import plot_p_values\n"
    "plot_p_values(region.result) + plot_p_values(other.result).opts(title='Restyled')",
]
OFFLINE = [
    "--ServerApp.websocket_ping_interval=0",  # a busy machine would be taken for a lost one
    "--LabApp.news_url=",
    "--LabApp.extension_manager=readonly",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


@pytest.fixture
def notebook(browser, tmp_path):
    cells = [nbformat.v4.new_code_cell(source) for source in CELLS]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "labs.ipynb")
    port = free_port()
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser", "--ip=127.0.0.1"]
    command += [f"--port={port}", "--IdentityProvider.token=test", "--expose-app-in-browser"]
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    private = os.environ | dict.fromkeys(folders, str(tmp_path / ".jupyter"))
    with subprocess.Popen([*command, *OFFLINE], cwd=tmp_path, env=private) as process:
        try:
            wait_for_port(process, port)
            visitor = Visitor(browser, f"http://127.0.0.1:{port}", width=1600, height=5200)
            visitor.page.goto(f"{visitor.address}/lab/tree/labs.ipynb?token=test")
            visitor.page.get_by_text("| Idle").wait_for()
            yield visitor
            visitor.page.close()
        finally:
            process.terminate()


def test_labs_are_live_in_cells(notebook):
    page = notebook.page

    def run(cell):
        page.locator(".jp-Cell .cm-content").nth(cell).click()
        page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")

    sentences = notebook.part("sentence")
    run(0)
    expect(sentences.nth(0)).to_contain_text("bootstrap gives 0.020")
    run(1)
    expect(page.locator(".figure-plane .plot[role]")).to_have_count(2)
    expect(sentences.nth(1)).to_contain_text("bootstrap gives 0.038")
    expect(page.get_by_role("combobox", name="Example").nth(1)).to_have_text("Far from the vertex")
    others = notebook.text("sentence", 1)

    slider = page.get_by_role("slider", name="Observation v").first
    slider.press("End")
    expect(slider).to_have_attribute("aria-valuenow", "12")
    expect(sentences.nth(0)).to_contain_text("Every method rejects")
    run(2)
    expect(page.get_by_text("v is 12 and 0.20412 with BP 0.000")).to_be_visible()
    run(3)
    expect(slider).to_have_attribute("aria-valuenow", "-1")
    expect(sentences.nth(0)).to_contain_text("No method rejects")
    assert notebook.text("sentence", 1) == others

    page.get_by_role("button", name="More settings").first.click()
    page.get_by_role("slider", name="Level α").press("End")
    expect(sentences.nth(0)).to_contain_text("20%")
    page.get_by_role("button", name="Show me").first.click()
    expect(page.locator("math:visible").first).to_be_visible()

    assert notebook.overtake("Observation u", 1, 2) == [2, 2]

    run(4)
    expect(notebook.part("status").nth(2)).to_contain_text("Running")
    estimate = page.locator(".figure-curve .title")
    expect(estimate).to_contain_text("AU")
    expect(estimate).not_to_have_text(estimate.text_content())
    page.get_by_role("button", name="Stop").nth(2).click()
    expect(notebook.part("status").nth(2)).to_contain_text("Stopped")
    run(5)
    expect(page.locator(".jp-Cell").nth(5).locator(".bk-Figure")).to_have_count(2)

    # A reopened notebook shows the latest result, in place of a lab that could not respond.
    snapshot = page.locator("[class^=statscope-snapshot]").first
    expect(snapshot).to_contain_text(latest := notebook.text("sentence", 0))
    expect(snapshot).to_be_hidden()
    page.evaluate("async () => { await jupyterapp.commands.execute('docmanager:save') }")
    page.reload()
    expect(snapshot).to_be_visible()
    expect(snapshot).to_contain_text(latest)
    expect(page.locator(".figure-plane .plot[role]").first).to_be_attached()
    expect(sentences).to_have_count(0)
    # Panel asks its CDN for a few style sheets, and does without them.
    assert [
        p for p in notebook.problems if not re.search(r"\.css|Failed to load resource", p)
    ] == []
