from playwright.sync_api import expect

import statscope_data
from statscope_dashboard import MatchingLab


def test_a_click_retrieves_and_an_upload_finds_its_tags(visitor, tmp_path):
    page = visitor.open("lab=matching&matching.dataset=digits").wait_until_done().page
    layout = MatchingLab(dataset="digits").view.result.layout
    page.mouse.click(*visitor.at("space", *layout.plane[layout.plane[:, 0].argmin()]))
    expect(page.locator(".figure-matches .title")).to_contain_text("retrieves the tags")
    statscope_data.load("penguins").to_csv(tmp_path / "penguins.csv", index=False)
    visitor.upload(tmp_path / "penguins.csv")
    expect(visitor.part("sentence")).to_contain_text("from first to tags")
