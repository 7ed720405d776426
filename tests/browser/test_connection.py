"""What a visitor sees and keeps when the connection to the server fails."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driver import Visitor
from tests.browser.proxy import Proxy


@pytest.fixture
def proxy(address):
    with Proxy(address) as proxy:
        yield proxy


@pytest.fixture
def visitor(browser, proxy):
    visitor = Visitor(browser, proxy.address)
    yield visitor
    visitor.page.close()
    assert [problem for problem in visitor.problems if "net::ERR_" not in problem] == []


def test_upload_and_settings_survive_a_closed_connection(visitor, proxy, tmp_path):
    values = np.random.default_rng(0).normal(size=(30, 7))
    pd.DataFrame(values).add_prefix("x").to_csv(tmp_path / "t.csv", index=False)
    page = visitor.open("lab=clusters&clusters.n_resamples=50").wait_until_done().page
    visitor.upload(tmp_path / "t.csv")
    expect(visitor.part("sentence")).to_contain_text("of 5 clusters")
    page.wait_for_url(re.compile("dataset=own"))
    expected_sentence, expected_url = visitor.wait_until_done().text("sentence"), page.url

    proxy.close_connections()
    expect(visitor.part("status")).to_have_text("Offline")
    expect(page.locator("#connection")).to_contain_text("disabled")
    expect(page.locator("body")).to_have_attribute("inert", "")

    proxy.resume_forwarding()
    assert visitor.wait_until_done().text("sentence") == expected_sentence
    assert page.url == expected_url
    visitor.choose("Linkage", "single")
    page.wait_for_url(re.compile("linkage=single"))
    expect(visitor.wait_until_done().part("sentence")).to_contain_text("of 5 clusters")


def test_run_resumes_after_a_closed_connection(visitor, proxy):
    page = visitor.open("lab=clusters&clusters.n_resamples=1000000").page
    expect(visitor.part("status")).to_contain_text("Running")
    proxy.close_connections()
    expect(visitor.part("status")).to_have_text("Offline")
    proxy.resume_forwarding()
    expect(visitor.part("status")).to_contain_text("Running")
    expect(visitor.part("sentence")).not_to_have_text(visitor.text("sentence"))
    page.get_by_role("button", name="Stop", exact=True).click()
    expect(visitor.part("status")).to_contain_text("Stopped")
    page.wait_for_url(re.compile(r"n_resamples=\d{2,6}(&|$)"))


def test_change_on_a_stalled_connection_is_applied_or_reported(visitor, proxy):
    page = visitor.open("lab=region").wait_until_done().page
    proxy.stall_connections()
    visitor.choose("Hypothesis H", "sphere")
    expect(visitor.part("status")).to_have_text("Offline")
    proxy.resume_forwarding()
    expect(page.locator("#connection")).to_have_count(0)
    expect(visitor.wait_until_done().page.get_by_role("slider", name="Radius")).to_be_attached()

    proxy.stall_connections()
    page.get_by_role("slider", name="Radius").press("ArrowRight")
    proxy.close_connections()
    expect(visitor.part("status")).to_have_text("Offline")
    proxy.resume_forwarding()
    expect(page.locator("#connection")).to_contain_text("last change may not have arrived")
