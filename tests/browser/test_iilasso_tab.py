from playwright.sync_api import expect


def test_the_marker_follows_a_click_and_the_picture_a_drag(visitor):
    page = visitor.open("lab=iilasso").wait_until_done().page
    page.mouse.click(*visitor.at("paths", 0.5, 1))
    expect(visitor.part("sentence")).to_contain_text("At the marker")
    visitor.choose("Compare with", "MCP")
    expect(visitor.part("sentence")).to_contain_text("MCP selects")

    visitor.choose("View", "Two variables")
    expect(visitor.part("sentence")).to_contain_text("IILasso keeps one variable")
    visitor.wait_until_done()
    page.mouse.move(*visitor.at("plane", 0.8, 0.6))
    page.mouse.down()
    page.mouse.move(*visitor.at("plane", 0.02, 0.02), steps=8)
    page.mouse.up()
    expect(visitor.part("sentence")).to_contain_text("IILasso keeps neither variable")
