from playwright.sync_api import expect


def test_slices_follow_the_slider_in_place(visitor):
    page = visitor.open("lab=sir").wait_until_done().page
    expect(visitor.part("notes")).to_contain_text("25, 25, 25, 25, 27, 27, 30, 18")
    plot_id = visitor.plot("response", "model.id")
    for count in (9, 10, 11):
        page.locator("input[type=range][max='25']").press("ArrowRight")
        expect(page.get_by_text(f"Slices: {count}")).to_be_visible()
    expect(visitor.part("notes")).to_contain_text("18, 19, 18, 19, 23, 18, 15")
    assert visitor.plot("response", "model.id") == plot_id


def test_save_detects_a_symmetric_link_and_the_paradox_runs(visitor):
    page = visitor.open("lab=sir").wait_until_done().page
    visitor.choose("Data", "Simulated: symmetric link")
    expect(visitor.part("sentence")).to_contain_text("SIR finds no direction")
    visitor.choose("Method", "SAVE")
    expect(visitor.part("sentence")).to_contain_text("SAVE finds 1 direction")

    page.get_by_role("button", name="Paradox").click()
    expect(visitor.part("sentence")).to_contain_text("Over 1,000 samples")
    page.get_by_text("Break linearity").click()
    expect(visitor.part("sentence")).to_contain_text("x6 has no effect")
    visitor.wait_until_done()
    for part in ("sentence", "status"):
        box = visitor.part(part).bounding_box()
        assert box["y"] + box["height"] <= 768
