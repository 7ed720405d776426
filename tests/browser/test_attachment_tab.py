from playwright.sync_api import expect

from statscope import grow_network


def test_the_network_follows_the_slider_and_uploads_need_times(visitor, tmp_path):
    page = visitor.open("lab=attachment").wait_until_done().page
    plot_id = visitor.plot("network", "model.id")
    page.locator("input[type=range][max='1.5']").press("ArrowRight")
    expect(visitor.part("sentence")).to_contain_text("the truth is 1.05")
    assert visitor.plot("network", "model.id") == plot_id

    edges = grow_network(0.5, n_steps=200, rng=1)
    edges[["source", "target"]].to_csv(tmp_path / "untimed.csv", index=False)
    visitor.upload(tmp_path / "untimed.csv")
    expect(visitor.part("error")).to_contain_text("invented order")
    edges.to_csv(tmp_path / "timed.csv", index=False)
    visitor.upload(tmp_path / "timed.csv")
    expect(visitor.part("sentence")).to_contain_text("of the 1,001 edges")
