"""Files that declare their format are read by its specification."""

import bz2
import gzip
import lzma
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope import InputError, inspect_table, prepare_table, read_table
from statscope.preprocessing.preparation import suggest_preparation

SAMPLES = Path(__file__).parent / "samples"
pytestmark = pytest.mark.filterwarnings("error::statscope.io.notes.ReadingWarning")


def get_variables(table):
    return prepare_table(table, **suggest_preparation(table)).X


def build_zip(members):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def test_geo_series_matrix():
    raw = (SAMPLES / "series_matrix.txt").read_bytes()
    table = read_table(gzip.compress(raw.replace(b"Example title", b'A 5" disk')))
    assert table.shape == (20, 4) and table.loc["1019_at", "GSM000004"] == 10.087
    assert read_table(raw, header_row=11, skip_rows=[32]).set_index("ID_REF").equals(table)
    with pytest.raises(InputError, match="truncated"):
        read_table(raw[:-100])


def test_gct_1_3_leaves_out_both_kinds_of_metadata():
    raw = (SAMPLES / "expression_v1_3.gct").read_bytes()
    for content in (raw, raw.replace(b"\tG", b"\t0.")):  # a row annotation can be numeric
        variables = get_variables(read_table(content))
        assert variables.shape == (8, 4) and variables.loc["p0", "S1"] == 7.9932
    with pytest.raises(InputError, match="declares 9 rows of data, but has 8"):
        read_table(raw.replace(b"8\t4", b"9\t4", 1))
    with pytest.raises(InputError, match="declares 5 samples"):
        read_table(raw.replace(b"8\t4", b"8\t5", 1))


def test_gct_1_2_with_numeric_ids_and_descriptions():
    text = "#1.2\t\t\t\n3\t2\t\t\nName\tDescription\ta\tb\n7\t1\t1.5\t2\n8\t5\t3\t4\n9\t6\t5\t7\n"
    variables = get_variables(read_table(text.encode()))
    assert variables.to_dict("list") == {"a": [1.5, 3, 5], "b": [2, 4, 7]}
    assert variables.index.tolist() == ["7", "8", "9"]


def test_feature_counts():
    table = read_table(SAMPLES / "feature_counts.txt")
    samples = ["s1.bam", "s2.bam", "s3.bam"]
    assert table.select_dtypes("number").columns.tolist() == samples
    assert table["Start"][:2].tolist() == ["1", "1001;1201;1401"]
    variables = get_variables(table)
    assert variables.columns.tolist() == samples and variables.index[-1] == "G11"


@given(
    st.integers(1, 4),
    st.sampled_from([" ", ",", "\t"]),
    st.sampled_from(["# ", "% ", "#"]),
    st.sampled_from(["", "names", "title and names"]),
)
def test_savetxt_round_trip(column_count, delimiter, marker, header_kind):
    values = np.random.default_rng(column_count).normal(size=(5, column_count))
    names = list("xyzw")[:column_count]
    header = 'A 5" run, of May\n' * ("title" in header_kind) + delimiter.join(names)
    header = header if header_kind else ""
    np.savetxt(buffer := BytesIO(), values, delimiter=delimiter, header=header, comments=marker)
    table = read_table(buffer.getvalue())
    np.testing.assert_array_equal(table, values)
    assert not header or [name.lstrip("#% ") for name in table] == names


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# x y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("# my data\nx y\n1 2\n3 4\n", {"x": [1, 3], "y": [2, 4]}),
        ("# Nodes: 4\n1\t2\n3\t4\n", {"column 1": [1, 3], "column 2": [2, 4]}),
        ("# sales, EUR\n2019,2020\n1,2\n", {"2019": [1], "2020": [2]}),
        ("# by Ann\nfrom,to\na,b\nb,c\n", {"from": ["a", "b"], "to": ["b", "c"]}),
        ("# from to\na b\nb c\n", {"from": ["a", "b"], "to": ["b", "c"]}),
        ("# From biom\n#OTU ID\ts\n#1\t2\n#2\t4\n", {"#OTU ID": ["#1", "#2"], "s": [2, 4]}),
        ("#,x\n1,2\n2,4\n", {"#": [1, 2], "x": [2, 4]}),
        ("% cover,x\n1,2\n2,4\n", {"% cover": [1, 2], "x": [2, 4]}),
        ("what,x\n% fat,2\n# eggs,4\n", {"what": ["% fat", "# eggs"], "x": [2, 4]}),
        ("% sym unweighted\n1 2\n2\t3 \n", {"source": [1, 2], "target": [2, 3]}),
        (
            "% bip positive\n% 2 2 2\n1 1 5 90\n2 1 4 91\n",
            {"source": ["L1", "L2"], "target": ["R1", "R1"], "weight": [5, 4], "time": [90, 91]},
        ),
    ],
)
def test_comments_and_cells_that_resemble_them(text, expected):
    assert read_table(text.encode()).to_dict("list") == expected


def test_header_row_overrides_a_comment():
    table = read_table(b"# reads,2020\n1,2\n3,4\n", header_row=1)
    assert table.to_dict("list") == {"# reads": [1, 3], "2020": [2, 4]}
    assert len(read_table(SAMPLES / "edges_snap.txt", header_row=4)) == 20


def test_savetxt_sample():
    table = read_table(SAMPLES / "numpy_savetxt.txt")
    assert table.shape == (6, 3) and table.iloc[0].to_dict()["x"] == 0.4771


def test_a_comment_among_the_data_is_reported():
    reading = inspect_table(b"x,y\n1,2\n# second day\n3,4\n")
    assert reading.table["x"].tolist() == [1, 3]
    assert reading.warnings == ("Comment rows among the data left out: 3.",)


def test_a_comment_that_could_be_the_header_is_reported():
    reading = inspect_table(b"# by Ann, Tokyo\nfrom,to\na,b\nb,c\n")
    assert list(reading.table) == ["from", "to"] and "header_row to 1" in reading.warnings[0]


def test_a_comment_after_a_multiline_cell_drops_no_data():
    table = inspect_table(b'x,note\n1,"a\n# b\nc"\n# second day\n2,d\n3,e\n4,f\n').table
    assert table.to_dict("list") == {"x": [1, 2, 3, 4], "note": ["a\n# b\nc", "d", "e", "f"]}


def test_compressed_tables():
    raw = b"x,y\n1,2\n3,4\n"
    archive = build_zip({"d/t.csv": raw, "__MACOSX/d/._t.csv": b"\0", "README.txt": b"About"})
    for content in (archive, bz2.compress(raw), lzma.compress(raw)):
        pd.testing.assert_frame_equal(read_table(content), read_table(raw))
    with pytest.raises(InputError, match=r"one table.*a\.csv, b\.csv"):
        read_table(build_zip({"a.csv": raw, "b.csv": raw}))
    with pytest.raises(InputError, match="larger than 1 MB"):
        read_table(build_zip({"a.csv": raw * 10**5}), max_bytes=10**6)
