from playwright.sync_api import expect

from statscope import simulate_graph


def test_choosing_a_strength_and_uploading_a_table(visitor, tmp_path):
    page = visitor.open("lab=graphical").wait_until_done().page
    plot_id = visitor.plot("graph", "model.id")
    page.mouse.click(*visitor.at("ebic", 0.425, 500))
    expect(visitor.part("sentence")).to_contain_text("At λ = 0.42")
    assert visitor.plot("graph", "model.id") == plot_id

    X = simulate_graph("chain", n_variables=6, n_rows=2000, rng=1).X
    X.to_csv(tmp_path / "chain.csv", index=False)
    X.assign(total=X.x1 + X.x2).to_csv(tmp_path / "summed.csv", index=False)
    visitor.choose("Data", "Your data")
    visitor.upload(tmp_path / "chain.csv")
    expect(visitor.part("sentence")).to_contain_text("5 of the 15 pairs")
    visitor.upload(tmp_path / "summed.csv")
    expect(visitor.part("error").first).to_contain_text("'total' is collinear with 'x1', 'x2'")
