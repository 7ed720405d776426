import io
import re

import pandas as pd
from playwright.sync_api import expect

import statscope_data


def test_drag_changes_least_squares_but_not_the_robust_slope(visitor):
    mouse = visitor.open("lab=robust").wait_until_done().page.mouse
    expect(visitor.part("sentence")).to_contain_text("least squares gives -0.")
    plot_id = visitor.plot("lines", "model.id")
    mouse.move(*visitor.at("lines", 8.2, -5.7))
    mouse.down()
    mouse.move(*visitor.at("lines", 3.5, 11), steps=25)
    expect(visitor.part("sentence")).to_contain_text(
        re.compile(r"slope is (1|0\.9).*least squares gives (1\.[5-9]|2)")
    )
    mouse.up()
    assert visitor.plot("lines", "model.id") == plot_id  # updated in place, never redrawn


def test_dragged_row_is_restored_from_the_url(visitor):
    page = visitor.open("lab=robust&robust.dataset=stars").wait_until_done().page
    page.mouse.move(*visitor.at("lines", 3.84, 4.65))
    page.mouse.down()
    page.mouse.move(*visitor.at("lines", 3.4, 4.0), steps=25)
    page.mouse.up()
    expect(visitor.part("notes")).to_contain_text("Row 7 has been moved")
    expect(page).to_have_url(re.compile(r"moved_x=-1\.5"))
    sentence = visitor.wait_until_done().text("sentence")
    page.reload()
    expect(visitor.part("notes")).to_contain_text("Row 7 has been moved")
    expect(visitor.part("sentence")).to_contain_text(sentence[:35])


def test_each_view_fits_a_768_pixel_viewport(visitor):
    visitor.open("lab=robust").wait_until_done()
    for view, words in [
        ("One variable", "the mean is"),
        ("Two or more", "the fit flags"),
        ("Discrete", "With 20 variables"),
    ]:
        visitor.choose("View", view)
        expect(visitor.part("sentence")).to_contain_text(words)
        for part in ("sentence", "status"):
            box = visitor.part(part).bounding_box()
            assert box["y"] + box["height"] <= 768


def test_one_uploaded_column_is_fitted_and_its_rows_download(visitor, tmp_path):
    statscope_data.load("newcomb").to_csv(tmp_path / "times.csv", index=False)
    visitor.open("lab=robust").wait_until_done().upload(tmp_path / "times.csv")
    expect(visitor.part("sentence")).to_contain_text("the mean is 27.6")
    rows = pd.read_csv(io.BytesIO(visitor.download("rows.csv")))
    assert rows.index[rows["outlier"]].tolist() == [1, 53]
