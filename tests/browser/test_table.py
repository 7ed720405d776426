"""The table under the figures."""

import pytest
from playwright.sync_api import expect

HOLD_THE_GRID = """() => {
  const {_create} = Tabulator.prototype
  Tabulator.prototype._create = function () {
    Tabulator.prototype._create = _create
    window.build_the_grid = _create.bind(this)
  }
}"""
TABLE_HOLDS = """words => [...Bokeh.documents[0].all_models].some(
  ({source}) => Object.values(source?.data ?? {}).some(column => column.includes?.(words)))"""


@pytest.mark.parametrize("n_directions", [0, 1], ids=["other columns", "the same columns"])
def test_a_result_that_arrives_while_the_grid_is_built_is_shown(visitor, n_directions):
    page = visitor.open(f"lab=sir&sir.n_directions={n_directions}").wait_until_done().page
    page.evaluate(HOLD_THE_GRID)
    visitor.open_tab("Table")
    page.wait_for_function("window.build_the_grid !== undefined")
    visitor.choose("Data", "Simulated: one direction")
    page.wait_for_function(TABLE_HOLDS, arg="x1")
    page.evaluate("build_the_grid()")
    expect(page.locator(".tabulator-row:visible").first).to_contain_text("x1")
    expect(page.locator(".tabulator-col-title", has_text="direction")).to_have_count(1)
