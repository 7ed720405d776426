import re

from playwright.sync_api import expect

from statscope import simulate_causal
from statscope_dashboard.labs.causal.graph import compute_circular_layout


def test_arrows_answer_clicks_and_an_upload_is_split_into_its_groups(visitor, tmp_path):
    page = visitor.open("lab=causal&causal.n_resamples=200").wait_until_done().page
    middle = compute_circular_layout(5)[[3, 4]].mean()
    page.mouse.click(*visitor.at("graph", middle.real, middle.imag))
    expect(page.locator(".figure-forward .plot[role]")).to_have_accessible_name(re.compile("D → E"))

    data = simulate_causal("pair", difference=0.5, rng=1)
    data.X.assign(site=data.groups).to_csv(tmp_path / "sites.csv", index=False)
    visitor.upload(tmp_path / "sites.csv")
    expect(visitor.part("sentence")).to_contain_text("The groups differ in x → y")
    data.X.assign(z=data.X["x"] - data.X["y"]).to_csv(tmp_path / "sum.csv", index=False)
    visitor.upload(tmp_path / "sum.csv")
    expect(visitor.part("error")).to_contain_text("'x', 'y', 'z' are collinear")
