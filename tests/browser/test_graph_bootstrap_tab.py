from playwright.sync_api import expect

import statscope_data


def test_a_misleading_scheme_and_an_uploaded_edge_list(visitor, tmp_path):
    page = visitor.open("lab=graph-bootstrap").wait_until_done().page
    plot_id = visitor.plot("distributions", "model.id")
    visitor.choose("Scheme", "Merged edges")
    page.get_by_role("button", name="Percentile").click()
    expect(visitor.part("sentence")).to_contain_text("covered the truth 0.0%")
    assert visitor.plot("distributions", "model.id") == plot_id

    edges = statscope_data.load("karate").map("member {}".format)
    path = tmp_path / "friends.csv"
    path.write_text(edges.to_csv(index=False, header=["who", "whom"]) + "member 3,member 3\n")
    visitor.choose("Data", "Your data")
    visitor.upload(path)
    expect(visitor.part("sentence")).to_contain_text("is 0.256")
    expect(visitor.part("notes")).to_contain_text("Self-loops left out, at member 3")
