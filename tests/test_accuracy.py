import pytest

from benchmarks.accuracy import METHODS, __main__, reduction
from benchmarks.accuracy.study import Outcome, Study, compute_pooled_rate, format_cell


def test_a_method_rewrites_its_own_table_only(tmp_path, monkeypatch):
    monkeypatch.setattr(
        reduction, "STUDIES", [Study("{} rows", (60, 99), 20, reduction.check_dimension_test)]
    )
    page, text = tmp_path / "accuracy.md", __main__.PAGE.read_text("utf-8")
    page.write_text(text, "utf-8")
    table = __main__.rewrite(page, "reduction")
    before, after = text.split("<!-- reduction -->")[0], text.split("<!-- /reduction -->")[1]
    assert "| `sir` rejects the true dimension 1 | 5 |" in table
    assert page.read_text("utf-8") == (
        f"{before}<!-- reduction -->\n\n{table}\n\n<!-- /reduction -->{after}"
    )
    assert all(f"<!-- {method} -->\n\n| Percent" in text for method in METHODS)


def test_events_of_one_data_set_count_as_one_and_only_the_unsafe_side_is_bold():
    together = [Outcome(10 * (k < 100), 10, 0.05) for k in range(400)]
    assert compute_pooled_rate(together) == pytest.approx(
        (0.25, (0.25 * 0.75 / 400) ** 0.5), rel=0.001
    )
    assert format_cell(together) == "**25.0 ± 2.2**"
    assert format_cell([Outcome(1, 1, 0.95)] * 400) == "100.0 ± 0.2"
