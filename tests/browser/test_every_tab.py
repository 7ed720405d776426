import re

import pytest
from playwright.sync_api import expect

from statscope_dashboard.app import LABS


@pytest.mark.parametrize("lab", LABS, ids=lambda lab: lab.slug)
def test_a_tab_opens_finished_and_fits_a_projector(visitor, lab):
    page = visitor.open().page
    expect(page.get_by_text(lab.question)).to_be_visible()
    page.get_by_role("button", name=f"Open {lab.title}").click()
    visitor.wait_until_done()
    for part in ("sentence", "status"):
        box = visitor.part(part).bounding_box()
        assert box["y"] + box["height"] <= 768

    expect(page.locator(".plot:visible").first).to_have_accessible_name(re.compile("Across: "))
    if set(lab.get_setting_names()) - set(lab.main_controls):
        page.get_by_text("More settings").click()
        expect(page.get_by_text("Fewer settings")).to_be_visible()
    assert visitor.find_accessibility_violations() == []

    page.get_by_role("button", name="Show me").click()
    visitor.wait_until_done()
    visitor.open_tab("Table")
    expect(page.locator(".tabulator-row:visible").first).to_be_visible()
    visitor.open_tab("Code")
    expect(visitor.part("code")).to_contain_text("import statscope")

    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function(
        """[...Bokeh.index.all_views()].filter(view => view.canvas_view).every(
            view => view.canvas_view.el.getBoundingClientRect().right <= 390)"""
    )


def test_a_click_while_the_page_is_still_loading_is_answered(visitor):
    visitor.page.add_init_script(
        """const timer = setInterval(() => {
          const doc = window.Bokeh?.documents?.[0], report = doc?.notify_idle.bind(doc)
          if (!doc) return
          doc.notify_idle = model => setTimeout(() => report(model), 2000)
          clearInterval(timer)
        }, 1)"""
    )
    visitor.open().page.get_by_role("button", name="Open Region").click()
    expect(visitor.wait_until_done().part("sentence")).to_contain_text("bootstrap gives 0.020")
