"""The address bar: history entries, the theme, and each tab's reading options."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect


def get_query(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def test_back_and_forward_change_tab_and_keep_settings_and_theme(visitor):
    page = visitor.open().page
    page.get_by_role("button", name="Open Region").click()
    visitor.wait_until_done().choose("Hypothesis H", "sphere")
    page.get_by_role("button", name="Toggle theme").click()
    page.wait_for_url(re.compile("shape=sphere.*theme=dark"))
    page.go_back()
    expect(page.get_by_role("tab", name="Home")).to_have_attribute("aria-selected", "true")
    page.wait_for_url(re.compile("lab=&.*shape=sphere.*theme=dark"))
    page.go_forward()
    expect(page.get_by_role("slider", name="Radius")).to_be_attached()
    page.reload()
    expect(visitor.wait_until_done().page.get_by_role("slider", name="Radius")).to_be_attached()
    expect(page.get_by_role("tab", name="Region")).to_have_css("color", "rgb(108, 183, 238)")
    page.get_by_role("button", name="Toggle theme").click()
    page.wait_for_url(lambda url: "theme" not in url)


def test_reading_options_belong_to_each_tab(visitor):
    query = "lab=clusters&clusters.dataset=own&robust.dataset=own&sir.dataset=own"
    page = visitor.open(f"{query}&upload.header_row=2&upload.robust.header_row=3").page
    page.wait_for_url(re.compile("v=1"))
    keys = ["upload.header_row", "upload.robust.header_row", "upload.sir.header_row"]
    assert [get_query(page)[key] for key in keys] == ["2", "3", "2"]
    page.get_by_role("tab", name=re.compile("Robust")).click()
    page.wait_for_url(re.compile("lab=robust"))
    keys = ["upload.header_row", "upload.clusters.header_row", "upload.sir.header_row"]
    assert [get_query(page)[key] for key in keys] == ["3", "2", "2"]
    expect(visitor.part("notice")).to_have_count(0)
