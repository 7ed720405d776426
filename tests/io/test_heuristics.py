"""No heuristic drops or merges a row, or rescales a value, without a warning or an error."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope import InputError, inspect_table, read_table
from statscope.io import files
from statscope.io.notes import ReadingWarning

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize(
    ("raw", "warning", "expected"),
    [
        (b"Title\nx,y\n1,2\n3,4\n", "Title rows left out: 1", [2, 4]),
        (b"x,y\n1,2\n3,4\nSource: a survey\n", "Footnote rows left out: 4", [2, 4]),
        (b"x;y\n1;1.200,5\n2;3.400\n", "Thousands separators were removed in: y", [1200.5, 3400]),
        (b'x,y\n"a\nb",2\nc,4\n', "joined into one row by quotation marks: 2 to 3", [2, 4]),
        (b'x,y\n"a,2\nb,3\nc,4\n', "unclosed quotation mark.*: 2", [2, 3, 4]),
        ((SAMPLES / "unbalanced_quotes.tsv").read_bytes(), "quotation.*: 4", np.arange(1.5, 11)),
        ((SAMPLES / "windows_1252_units.csv").read_bytes(), "cp1252.*'conc µg'", [21, 22, 23]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_guess_is_passed_on_as_a_warning(raw, warning, expected):
    with pytest.warns(ReadingWarning, match=warning):
        table = read_table(raw)
    np.testing.assert_array_equal(table.iloc[:, -1], expected)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"a;b\n1,5;3.125\n2,5;1.250\n3,25;2.375\n", r"column 'b'.*Set decimal"),
        (b"a;b\n1,5;3.125\n2,5;2\n", r"column 'b'.*Set decimal"),
        (b'a,b\n1.5,"3,125"\n2.5,"1,250"\n', r"column 'b'.*Set decimal"),
        (b",S1,S2,S3,S4\nclass,t,t,n,n\ng,1,2,3,4\nh,5,6,7,8\n", r"Rows 1 and 2 both"),
        (b"S1\tS2\tS3\nclass\tt\tt\tn\ng\t1\t2\t3\nh\t5\t6\t7\n", r"Rows 1 and 2 both"),
        (
            (SAMPLES / "mean_and_sd_rows.csv").read_bytes(),
            r"Rows 10 and 11.*skip_rows to \[10, 11\]",
        ),
        (b"k,x\nTotal,6\na,1\nb,2\nc,3\n", r"Row 2 looks like a total"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_ambiguous_table_is_refused(raw, message):
    with pytest.raises(InputError, match=message):
        read_table(raw)


def test_state_codes_are_no_summary_rows():
    assert len(read_table(b"state,x\nRI,1\nSC,2\nSD,3\n")) == 3


@pytest.mark.parametrize("missing", ["-999", ["-999"], -999, [-999]])
def test_missing_takes_one_value_or_a_list(missing):
    table = read_table(b"age,score\n31,-999\n45,9\n28,4\n", missing=missing)
    np.testing.assert_array_equal(table["score"], [np.nan, 9, 4])


def test_text_columns_keep_na():
    table = read_table(b"country,x\nZA,1\nNA,2\n,3\n", text_columns="country")
    assert table["country"].fillna("absent").tolist() == ["ZA", "NA", "absent"]


@pytest.mark.parametrize("row_count", [0, 300])
def test_zero_padded_ids_stay_distinct(row_count):
    table = read_table(b"id,month\n" + b"7,12\n" * row_count + b"001,01\n01,02\n1,03\n")
    assert table.tail(3).to_dict("list") == {"id": ["001", "01", "1"], "month": [1, 2, 3]}


@given(st.lists(st.floats(-1e300, 1e300), max_size=20), st.sampled_from([".", ","]))
def test_floats_are_parsed_exactly(values, decimal):
    table = pd.DataFrame({"x": [1.234e-17, 0.1 + 0.2, *values], "y": 0.5})
    text = table.to_csv(sep=";", decimal=decimal, index=False)
    text = text.replace(f"1{decimal}234e-17", f"0{decimal}00000000000000001234")
    np.testing.assert_array_equal(read_table(text.encode()), table)


@given(st.text(st.characters(categories=["L", "S"]), min_size=1, max_size=6))
def test_utf_8_is_always_detected(label):
    text = f"x,{label}\n1,2\n"
    assert files.decode_text(text.encode(), None) == (text, "utf-8")


def test_a_label_far_down_decides_the_encoding():
    reading = inspect_table(("k,x\n" + "a,1\n" * 60_000 + "Москва,2\n").encode("cp1251"))
    assert reading.table["k"].iloc[-1] == "Москва" and "'Москва'" in reading.warnings[0]
    assert {"gbk", "cp1250", "cp1251", "euc_kr", "utf-8"} <= set(files.list_encodings())


def test_the_header_does_not_count_towards_the_cell_limit(monkeypatch):
    monkeypatch.setattr(files, "MAX_CELLS", 100)
    assert len(read_table(b"x,y\n" + b"1,2\n" * 50)) == 50
    with pytest.raises(InputError, match="spans 51 rows"):
        read_table(b"x,y\n" + b"1,2\n" * 51)
