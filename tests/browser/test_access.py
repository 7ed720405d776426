"""Without a mouse, in the dark, and from the back of a room."""

import re

from playwright.sync_api import expect

from tests.browser.driver import Visitor


def test_the_keyboard_drags_a_point_and_clicks_a_node(visitor):
    page = visitor.open("lab=region").wait_until_done().page
    page.locator(".figure-plane .plot[role]").focus()
    for key in ["Enter", *["Shift+ArrowUp"] * 4, "Shift+ArrowLeft", "Enter", "Shift+ArrowDown"]:
        page.keyboard.press(key)
    expect(visitor.part("sentence")).to_contain_text("Every method rejects")
    for name, value in (("u", r"^-(0\.[5-9]|1)"), ("v", r"^[3-5]")):
        slider = page.get_by_role("slider", name=f"Observation {name}")
        expect(slider).to_have_attribute("aria-valuenow", re.compile(value))

    page.get_by_role("tab", name="Clusters").press("Enter")
    expect(visitor.part("notes")).to_contain_text("Cluster 51 has")
    visitor.wait_until_done()
    page.locator(".figure-dendrogram .plot[role]").focus()
    for key in [*["Shift+ArrowLeft"] * 4, "Enter"]:
        page.keyboard.press(key)
    expect(visitor.part("notes")).not_to_contain_text("Cluster 51 has")
    page.get_by_role("button", name="More settings").press("Enter")
    expect(page.get_by_label("Selected cluster")).not_to_have_value("0")


def test_a_slider_keeps_the_latest_of_two_quick_values(visitor):
    visitor.open("lab=region").wait_until_done()
    assert visitor.set_twice_during_render("Observation u", 1, 2) == [2, 2]


def test_arrow_keys_step_to_round_values(visitor):
    page = visitor.open("lab=region&region.u=0.15&region.v=0.1").wait_until_done().page
    for name, keys in (("u", ["ArrowLeft"] * 3), ("v", ["ArrowRight"])):
        for key in keys:
            page.get_by_role("slider", name=f"Observation {name}").press(key)
    expect(page).to_have_url(re.compile(r"region\.u=0&region\.v=0\.15&"))


def test_a_finger_drags_a_point_and_scrolls_past_other_figures(browser, address):
    phone = Visitor(browser, address, width=390, height=1200, has_touch=True, is_mobile=True)
    page = phone.open("lab=region").wait_until_done().page
    screen = page.context.new_cdp_session(page)

    def swipe(start, end):
        for kind, share in [("touchStart", 0), *(("touchMove", k / 8) for k in range(1, 9))]:
            x, y = (a + share * (b - a) for a, b in zip(start, end, strict=True))
            screen.send(
                "Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    swipe(phone.at("plane", 0.7, 1.6), phone.at("plane", 0, -2))
    expect(phone.part("sentence")).to_contain_text("No method rejects")
    _, y = phone.at("p-values", 0.5, 0)
    before = phone.part("status").bounding_box()["y"]
    swipe((200, min(y, 1150)), (200, min(y, 1150) - 200))
    status = phone.part("status").element_handle()
    page.wait_for_function(f"e => e.getBoundingClientRect().y < {before - 50}", arg=status)
    page.close()


def test_plots_follow_the_theme(visitor):
    page = visitor.open("lab=region").wait_until_done().page
    ink = "model.below[0].axis_label_text_color"
    assert visitor.plot("plane", ink).startswith("rgba(0, 0, 0")
    page.get_by_role("button", name="Toggle theme").click()
    visitor.wait_for_plot("plane", f"{ink} == 'rgb(255, 255, 255)'")
    expect(page.get_by_role("tab", name="Region")).to_have_css("color", "rgb(108, 183, 238)")
    assert visitor.find_accessibility_violations() == []


def test_presenting_enlarges_and_leaves_only_the_main_controls(visitor):
    page = visitor.open("lab=clusters&clusters.n_resamples=50").wait_until_done().page
    page.get_by_role("button", name="Present").click()
    expect(page.locator(".figure-dendrogram .title")).to_have_css("font-size", "18.2px")
    expect(visitor.part("sentence")).to_have_css("font-size", "22px")
    for hidden in ("More settings", "Paste or prepare", "Lesson"):
        expect(page.get_by_text(hidden, exact=True)).to_be_hidden()
    expect(page.get_by_role("combobox", name="Linkage")).to_be_visible()
    page.get_by_role("button", name="Stop presenting").click()
    expect(page.get_by_text("Lesson", exact=True)).to_be_visible()
