import gzip
from io import BytesIO

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from statscope import inspect_table, read_table
from statscope.io import files

pytestmark = pytest.mark.filterwarnings("ignore::statscope.io.notes.ReadingWarning")

CLEAN = pd.DataFrame(
    {
        "size": [1200.5, 3.25, np.nan, -0.5, 8.0],
        "count": [3, 14, 15, 9, 2],
        "group": ["none", "low", "high", "low", "none"],
    },
    index=["a", "b", "c", "d", "e"],
)
CSV = CLEAN.to_csv(lineterminator="\n")
GERMAN = CLEAN.to_csv(sep=";", decimal=",", lineterminator="\n")


def read(text, **options):
    return read_table(text.encode(), **options)


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := BytesIO())
    return file.getvalue()


SHEET = [
    [None, *CLEAN.columns],
    *CLEAN.reset_index().astype(object).replace(np.nan, None).to_numpy().tolist(),
]
SAME_TABLE = {
    "csv": CSV,
    "tabs": CLEAN.to_csv(sep="\t"),
    "decimal commas": GERMAN,
    "quoted decimal commas": CLEAN.to_csv(decimal=","),
    "spaces, R's short header": CLEAN.to_csv(sep=" ", na_rep="NA", index_label=False, quoting=2),
    "aligned": CLEAN.to_string(),
    "spaces and decimal commas": CLEAN.to_csv(sep=" ", decimal=",", na_rep="NA", index_label=False),
    "thousands": GERMAN.replace("1200,5", "1.200,5"),
    "title": "Weights, 2026\n\n" + GERMAN,
    "padded titles": "Weights;;;\nby;Ann;;\n;;;\n" + GERMAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "empty rows": "\n" + CSV.replace("\n", "\n\n,,,\n \n"),
    "old Mac lines": CSV.replace("\n", "\r"),
    "trailing separators": CSV.replace("\n", ",\n").replace("group,", "group"),
    "padded cells": CSV.replace(",", " , "),
    "offset": "".join(f",,{line}\n" for line in CSV.splitlines()),
    "footnote": CSV + "\nSource: our own survey\n",
    "code fence": f"```\n{CSV}```",
    "true minus": CSV.replace("-", "−"),
    **{
        f"gap {missing_code}": CSV.replace("c,,", f"c,{missing_code},")
        for missing_code in ("NA", "n/a", ".", "-", "?", "#DIV/0!", "None")
    },
    "gzip": gzip.compress(CSV.encode()),
    "workbook": workbook(Sheet=SHEET),
    "workbook with cover and title": workbook(About=[["Notes"]], Data=[["Title"], [], *SHEET]),
}


@pytest.mark.parametrize("name", SAME_TABLE)
def test_files_as_people_save_them_give_the_clean_table(name):
    content = SAME_TABLE[name]
    assert_frame_equal(
        read_table(content if isinstance(content, bytes) else content.encode()), CLEAN
    )


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("utf-8", ["Meë Bânî-Muçmötî", "Müller", "Müller 2"]),
        ("utf-8", ["体重", "身長", "年齢"]),
        ("utf-8-sig", ["é", "b", "c"]),
        ("utf-16", ["体重", "Größe", "c"]),
        ("cp1252", ["Größe", "Länge", "Höhe"]),
        ("cp1252", ["température", "durée", "âge"]),
        ("cp1252", ["µg", "°C", "año"]),
        ("cp1252", ["conc µg", "T °C", "area m²"]),
        ("gbk", ["样本", "血压", "治疗组"]),
        ("cp1251", ["Вес", "Рост", "Возраст"]),
        ("cp1250", ["Výška", "Hmotnost", "Věk"]),
        ("euc_kr", ["체중", "신장", "나이"]),
        ("cp932", ["体重", "身長", "年齢"]),
        ("cp932", ["サンプル", "血圧の値", "グループ"]),
    ],
)
def test_encodings(encoding, labels, tmp_path):
    table = CLEAN.set_axis(labels, axis=1)
    table.to_csv(tmp_path / "t.csv", encoding=encoding)
    assert_frame_equal(read_table(tmp_path / "t.csv"), table)


@pytest.mark.parametrize(
    ("text", "column", "values"),
    [
        ("light time\n28\n26\n-44\n", "light time", [28, 26, -44]),
        ("x\n1,5\n4,25\n3\n", "x", [1.5, 4.25, 3]),
        ("A rather long title\nx y\n1 2\n3 4\n", "y", [2, 4]),
        ("Title\nx\n1\n2\n", "x", [1, 2]),
        ("x\nNA\n1\n2\n", "x", [np.nan, 1, 2]),
        ("Title,\nx,y\n1,2\n3,4\n", "y", [2, 4]),
        ("x,y\n1,200\n3,400\n", "y", [200, 400]),
        ("land,2019,2020\nA,1,2\nB,3,4\n", "2020", [2, 4]),
        ("x,x\n1,2\n3,4\n", "x (2)", [2, 4]),
        ('x,note\n1,"a\nb"\n\n2,\n3,c\n', "x", [1, 2, 3]),
        ("x,y\n" + "1,2\n" * 300 + "3, n.d.\n", "y", [2] * 300 + [np.nan]),
    ],
)
def test_awkward_shapes(text, column, values):
    np.testing.assert_array_equal(read(text)[column], values)


@pytest.mark.parametrize(
    ("content", "message", "option", "column"),
    [
        ("x;y\n3.600;1\n950;2\n", "'3.600' may have three decimals", {"decimal": ","}, [3600, 950]),
        ('x,y\n"3,600",1\n950,2\n', "'3,600' may have", {"decimal": "."}, [3600, 950]),
        ("x\n1,5\n2,7\n", "one number or two", {"decimal": ","}, [1.5, 2.7]),
        ("1.5,2\n3.5,4\n", "Row 1 holds numbers", {"header_row": "none"}, [1.5, 3.5]),
        ("a,b\nb,c\n", "'b' in row 1 is also a value", {"header_row": "none"}, ["a", "b"]),
        ("x,y\nkg,cm\n1,2\n3,4\n", "Rows 1 and 2 both", {"skip_rows": [2]}, [1, 3]),
        ("x,n\n1,a\n2,b\n3,Total\n", "Row 4 looks like a total", {"skip_rows": [4]}, [1, 2]),
        (
            "x,y\n1,2\n\n3o,4\n5,6\n",
            "Row 4 of column 'x' holds '3o'",
            {"missing": ["3o"]},
            [1, np.nan, 5],
        ),
        ("x,y\n1,2\n3a,4\n5,6\n", "text_columns", {"text_columns": ["x"]}, ["1", "3a", "5"]),
        ("x,y,z\n1,2,3\n4,5\n6,7,8\n", "Row 3 has 2 cells", {"skip_rows": [3]}, [1, 6]),
        ("x,y\n1,2\n4,5,6\n7,8\n", "Row 3 has 3 cells", {"skip_rows": [3]}, [1, 7]),
        ("x,y\n" + "1,2\n" * 300 + "4,5,6\n", "Row 302 has 3", {"skip_rows": [302]}, [1] * 300),
        (
            workbook(A=[["x"], [1], [2]], B=[["x"], [3], [4]]),
            "Several sheets",
            {"sheet": "B"},
            [3, 4],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_what_is_ambiguous_is_named_and_an_option_settles_it(content, message, option, column):
    raw = content if isinstance(content, bytes) else content.encode()
    with pytest.raises(ValueError, match=message):
        read_table(raw)
    np.testing.assert_array_equal(read_table(raw, **option).iloc[:, 0].tolist(), column)


@pytest.mark.parametrize(
    ("raw", "message"),
    [
        (b"", "no table"),
        (b"x,y\n", "no rows of data"),
        (b"x,y\n1.5,2,3\n1.5,5,6\n", "one name too few"),
        (b'x,y\n1,2\n3,4\n5,"6\n', "never closed"),
        (gzip.compress(CSV.encode())[:-9], "cut short"),
        (workbook(A=SHEET)[:900], "not a workbook"),
        (bytes(range(256)) * 9, "text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_broken_files_are_named(raw, message):
    with pytest.raises(ValueError, match=message):
        read_table(raw)


def test_a_bad_cell_is_found_far_down_a_large_file():
    with pytest.raises(ValueError, match="Row 400002 of column 'y' holds 'oops'"):
        read("x;y\n" + "1,5;2,25\n" * 400_000 + "1;oops\n")


def test_the_reading_says_what_it_left_out():
    reading = inspect_table(
        ("Title\n" + GERMAN.replace("\nc;", "\n\nc;") + "Source: a survey").encode()
    )
    assert "5 rows and 3 columns" in reading.description
    assert "semicolons, header in row 2, decimal comma" in reading.description
    expected = {"Title rows left out: 1.", "Empty rows left out: 5.", "Footnote rows left out: 9."}
    assert set(reading.notes) == expected


def test_limits_hold_after_decompression(monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 10**6)
    with pytest.raises(ValueError, match="larger than 1 MB"):
        read_table(gzip.compress(b"1,2\n" * 10**6))
    monkeypatch.setattr(files, "MAX_CELLS", 100)
    with pytest.raises(ValueError, match="50 rows of this width"):
        read("x,y\n" + "1,2\n" * 60)


@given(
    st.integers(2, 30),
    st.integers(1, 6),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", ".")]),
    st.sampled_from(["", "My results\n", "Results of 2 May\n\n"]),
    st.booleans(),
    st.integers(0, 999),
)
def test_any_saved_table_comes_back(n, p, style, title, labelled, seed):
    values = np.random.default_rng(seed).normal(size=(n + 2, p)).round(4) * 100
    table = pd.DataFrame(values, columns=[f"v{j}" for j in range(p)])
    if labelled:
        table.index = [f"r{i}" for i in range(n + 2)]
    text = table.to_csv(sep=style[0], decimal=style[1], index=labelled, float_format="%.2f")
    # Between spaces, a title with as many words as columns cannot be told from a header.
    assert_frame_equal(read(title * (style[0] != " ") + text), table)


@given(st.text(st.sampled_from('01,;."\n \tax-'), max_size=60))
def test_any_text_gives_a_table_or_our_own_message(text):
    try:
        assert not read(text).empty
    except ValueError as error:
        assert str(error).endswith(".")
