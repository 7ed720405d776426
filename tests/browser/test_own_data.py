import io
import re
import subprocess
import sys
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from statscope.io.export import to_csv
from tests.bootstrap.references import assert_near_pvclust_on_lung
from tests.browser.driver import Visitor

ODD_NAMES = ["<b>x</b>", "=1+1", "a{b}", "$$x$$", 'it\'s "y"', "体重", "Größe"]


def generate_odd_table():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(60, 7)) + 2 * rng.normal(size=(60, 2))[:, [0, 0, 0, 1, 1, 1, 1]]
    return pd.DataFrame(values.round(2), columns=ODD_NAMES)


def test_lung_streams_to_pvclusts_answer(visitor):
    visitor.open("lab=clusters").wait_until_done()
    expect(visitor.part("sentence")).to_contain_text("after 1,000 replicates per scale")
    assert_near_pvclust_on_lung(pd.read_csv(io.BytesIO(visitor.download("table.csv"))))


def test_a_german_file_goes_from_upload_to_report_and_script(visitor, tmp_path):
    name = "it's ours.csv"
    (tmp_path / name).write_text(
        "Messung vom Mai\n" + generate_odd_table().to_csv(sep=";", decimal=",", index=False),
        "utf-8",
    )
    page = visitor.open("lab=clusters&clusters.n_resamples=200").wait_until_done().page
    visitor.upload(tmp_path / name)
    expect(visitor.part("reading")).to_contain_text("60 rows and 7 columns (utf-8, semicolons")
    expect(visitor.part("sentence")).to_contain_text("of 5 clusters")
    page.get_by_label("Standardise").click()
    visitor.open_tab("Code")
    expect(visitor.part("code")).to_contain_text("standardize=True")
    visitor.wait_until_done()

    visitor.open_tab("Table")
    ticks = visitor.plot("dendrogram", "[...model.below[0].major_label_overrides.values()]")
    assert sorted(tick.replace("\u200b", "") for tick in ticks) == sorted(ODD_NAMES)
    assert "$$x$$" not in ticks
    for label in ODD_NAMES:
        expect(visitor.part("preview")).to_contain_text(label)
        expect(page.locator(".tabulator-row:visible").last).to_contain_text(label)

    (tmp_path / "report.html").write_bytes(visitor.download("report.html"))
    (tmp_path / "run.py").write_bytes(
        visitor.download("script.py") + b"table.to_pickle('table.pkl')"
    )
    subprocess.run([sys.executable, "-X", "utf8", "run.py"], cwd=tmp_path, check=True)
    assert to_csv(pd.read_pickle(tmp_path / "table.pkl")) == visitor.download("table.csv")
    assert visitor.download("table.csv")  # the same file can be fetched again
    assert "体重".encode() in visitor.download("dendrogram.svg")
    assert visitor.download("dendrogram.png").startswith(b"\x89PNG")
    assert b"'it''s \"y\"':" in visitor.download("tree.nwk")

    visitor.address = tmp_path.as_uri()  # any request elsewhere is now a problem
    page.goto((tmp_path / "report.html").as_uri())
    for text in [*ODD_NAMES, "Seed", "statscope 0.", "Suzuki", "Title rows left out: 1."]:
        expect(page.locator("body")).to_contain_text(text)
    assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 3


def test_an_ambiguous_paste_is_settled_in_the_preview(visitor):
    page = visitor.open("lab=clusters&clusters.n_resamples=100").wait_until_done().page
    page.get_by_role("button", name="Paste or prepare").click()
    expect(page.get_by_text("data(lung)")).to_be_visible()
    assert visitor.find_accessibility_violations() == []
    page.get_by_label("Paste a table").fill(
        generate_odd_table().to_csv(sep="\t", index=False, header=False)
    )
    page.get_by_role("button", name="Use pasted table").click()
    expect(visitor.part("error")).to_contain_text("Row 1 holds numbers where names are expected")
    visitor.choose("Header row", "No header")
    expect(visitor.part("sentence")).to_contain_text("of 5 clusters")
    page.get_by_label("Transpose").click()
    expect(visitor.part("sentence")).to_contain_text("of 58 clusters")
    page.get_by_role("button", name="Hide this panel").click()
    expect(visitor.part("preview")).to_have_count(0)


def test_a_label_typed_two_ways_is_settled_in_the_preview(visitor, tmp_path):
    kinds = ["case", "control", "case", "Case", "control"] * 12
    generate_odd_table().assign(kind=kinds).to_csv(tmp_path / "typed.csv", index=False)
    page = visitor.open("lab=auc").wait_until_done().page
    visitor.upload(tmp_path / "typed.csv")
    expect(visitor.part("error")).to_contain_text("'case', 'Case' are nearly the same")
    expect(page.locator(".plot:visible").first).to_have_css("opacity", "0.35")
    assert visitor.find_accessibility_violations() == []
    visitor.choose("Similar labels", "Merge")
    expect(visitor.part("reading")).to_contain_text("commonest spelling: Case.")
    page.wait_for_url("**upload.similar_labels=merge**")
    visitor.wait_until_done().open_tab("Code")
    expect(visitor.part("code")).to_contain_text("similar_labels=")
    page.set_viewport_size({"width": 390, "height": 800})
    assert visitor.find_accessibility_violations() == []


def test_an_upload_survives_a_change_of_tab_and_a_tab_returns_as_it_was(visitor, tmp_path):
    generate_odd_table().to_csv(tmp_path / "slow.csv", index=False)
    page = visitor.open("lab=clusters&clusters.n_resamples=100").wait_until_done().page
    visitor.choose("Linkage", "ward")
    page.evaluate(
        """() => {
          const {readAsArrayBuffer} = FileReader.prototype
          FileReader.prototype.readAsArrayBuffer = function (chunk) {
            window.resume = () => readAsArrayBuffer.call(this, chunk)
          }
        }"""
    )
    visitor.upload(tmp_path / "slow.csv")
    page.wait_for_function("'resume' in window")
    for tab in ("Robust", "SIR", "Home", "Region"):
        visitor.open_tab(tab)
    expect(page.locator(".lab-sentence")).to_have_count(4)
    page.evaluate("window.resume()")
    page.wait_for_url("**clusters.dataset=own**")
    visitor.open_tab("Robust")
    expect(page.locator(".lab-sentence")).to_have_count(3)  # and Home
    visitor.open_tab("Clusters")
    expect(page.get_by_text("of 5 clusters")).to_be_visible()
    visitor.wait_until_done()
    expect(page.get_by_role("combobox", name="Linkage")).to_have_text("ward")
    visitor.choose("Leave out", "Größe")
    expect(visitor.part("sentence")).to_contain_text("of 4 clusters")


def test_a_link_restores_the_view_and_holds_no_data(visitor, browser, tmp_path):
    generate_odd_table().set_axis([f"secret{k}" for k in range(7)], axis=1).to_csv(
        tmp_path / "secret.csv"
    )
    page = visitor.open("lab=clusters&clusters.n_resamples=100").wait_until_done().page
    visitor.upload(tmp_path / "secret.csv")
    expect(visitor.part("sentence")).to_contain_text("of 5 clusters")
    visitor.choose("Linkage", "ward")
    visitor.choose("Leave out", "secret2")
    page.keyboard.press("Escape")
    page.wait_for_url("**clusters.exclude=3**")
    expect(visitor.part("sentence")).to_contain_text("of 4 clusters")
    visitor.wait_until_done()
    keys = parse_qs(urlsplit(page.url).query)
    assert (keys["v"], keys["clusters.linkage"]) == (["1"], ["ward"])
    assert "secret" not in page.url

    other = Visitor(browser, visitor.address).open(urlsplit(page.url).query)
    expect(other.part("error")).to_contain_text("needs a file")
    expect(other.page.get_by_text("secret")).to_have_count(0)
    other.upload(tmp_path / "secret.csv")
    expect(other.part("notes")).to_contain_text("Columns left out: secret2.")
    expect(other.part("sentence")).to_have_text(visitor.wait_until_done().text("sentence"))
    other.page.close()


def test_a_bad_value_falls_back_with_a_notice(visitor):
    visitor.open("lab=region&region.h0=Infinity&region.shape=hyperbola").wait_until_done()
    expect(visitor.part("notice")).to_contain_text("region.h0 is not valid")
    expect(visitor.part("sentence")).to_contain_text("bootstrap gives 0.018")


def test_a_file_that_is_too_large_is_refused_with_the_limit(visitor, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(500_000_000)
    visitor.open("lab=clusters&clusters.n_resamples=10").wait_until_done()
    visitor.upload(tmp_path / "huge.csv")
    expect(visitor.page.get_by_text("at most 400 MB")).to_be_visible()
    assert "exceeds maximum" in visitor.problems.pop()  # the widget's own line in the console


def test_a_file_chosen_while_another_arrives_is_not_lost(visitor, tmp_path):
    for name, n_rows in (("wrong.csv", 20), ("right.csv", 30)):
        pd.DataFrame(np.random.default_rng(0).normal(size=(n_rows, 3)), columns=[*"abc"]).to_csv(
            tmp_path / name, index=False
        )
    page = visitor.open("lab=graphical").wait_until_done().page
    with page.expect_file_chooser() as chooser:
        page.get_by_text("Upload", exact=True).click()
    page.locator("input[type=file]").set_input_files(tmp_path / "wrong.csv")
    expect(visitor.part("reading")).to_contain_text("wrong.csv: 20 rows")
    expect(page.get_by_role("button", name="wrong.csv")).to_be_visible()
    chooser.value.set_files(tmp_path / "right.csv")
    expect(visitor.part("reading")).to_contain_text("right.csv: 30 rows")


def test_each_tab_keeps_its_table_and_a_stale_result_cannot_be_downloaded(visitor, tmp_path):
    generate_odd_table().to_csv(tmp_path / "wide.csv", index=False)
    generate_odd_table().iloc[:40, :4].to_csv(tmp_path / "narrow.csv", index=False)
    (tmp_path / "broken.csv").write_text("a,b\n1,2\n3\n4,5\n")
    page = visitor.open("lab=clusters&clusters.n_resamples=100").wait_until_done().page
    visitor.upload(tmp_path / "wide.csv")
    expect(visitor.part("sentence")).to_contain_text("of 5 clusters")
    visitor.open_tab("Robust")
    expect(visitor.part("sentence")).to_contain_text("least squares")
    visitor.wait_until_done().upload(tmp_path / "narrow.csv")
    expect(visitor.part("notes")).to_contain_text("Using 40 rows and 3 columns")
    visitor.open_tab("Clusters")
    expect(visitor.part("notes")).to_contain_text("Using 60 rows and 7 columns")
    visitor.choose("Uploaded tables", "narrow.csv")
    expect(visitor.part("sentence")).to_contain_text("of 2 clusters")

    visitor.open_tab("Download")
    visitor.upload(tmp_path / "broken.csv")
    expect(visitor.part("status")).to_have_text("Out of date")
    expect(visitor.part("stale")).to_contain_text("no result for the present data")
    page.get_by_role("button", name="table.csv").locator("visible=true").press("Enter")
    expect(visitor.part("notice")).to_contain_text("Out of date")
    visitor.choose("Uploaded tables", "wide.csv")
    assert visitor.wait_until_done().download("table.csv").count(b"\n") == 7


def test_a_stopped_run_has_its_own_link_and_marked_downloads(visitor):
    page = visitor.open("lab=clusters&clusters.n_resamples=1000000").page
    expect(visitor.part("sentence")).to_contain_text(
        re.compile(r"after (\d{3}|\d,\d{3}) replicates")
    )
    page.get_by_role("button", name="Stop").click()
    expect(visitor.part("status")).to_contain_text("Stopped")
    sentence = visitor.text("sentence")
    count = re.search(r"after ([\d,]+) replicates", sentence)[1].replace(",", "")
    page.wait_for_url(f"**clusters.n_resamples={count}&**")
    visitor.open_tab("Download")
    with page.expect_download() as download:
        page.get_by_role("button", name="table.csv").click()
    assert download.value.suggested_filename == "clusters-table-partial.csv"
    page.reload()
    assert visitor.wait_until_done().text("sentence") == sentence


def test_stop_ends_a_long_first_step(visitor):
    settings = "n_rows=30&graphical.n_variables=300&graphical.strength=0.01&graphical.n_passes=10"
    page = visitor.open(f"lab=graphical&graphical.hub_preference=0.3&graphical.{settings}").page
    expect(visitor.part("status")).to_contain_text("Working")
    page.get_by_role("button", name="Stop").click()
    expect(visitor.part("status")).to_have_text("Stopped at 0%")
    expect(page.get_by_role("button", name="Continue")).to_be_enabled()
