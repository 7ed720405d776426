"""Every reader takes a damaged file, or refuses it clearly."""

import gzip
import io
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statscope
from tests.odd_input.catalogue import READERS, Call, generate_table, write_file
from tests.odd_input.outcomes import EXAMPLES, record_outcome

REFERENCE = Path(__file__).parents[1] / "bootstrap" / "trees" / "reference"
STRAYS = [b",", b";", b"\t", b" ", b"\n", b"\r", b'"', b"NA", b"-", b"inf", b"9" * 25, b"\xff"]
SHAPE_OF_TABLE = Call(statscope.read_table, answer=np.shape)  # a table may have missing values


def build_workbook():
    generate_table(12).to_excel(contents := io.BytesIO())
    return contents.getvalue()


def read_clean_file(name):
    return READERS[name].build(READERS[name].sizes[0])


FILES = {
    "csv": (SHAPE_OF_TABLE, lambda: generate_table(12).to_csv().encode()),
    "gzip": (SHAPE_OF_TABLE, lambda: gzip.compress(generate_table(12).to_csv().encode(), mtime=0)),
    "utf-16": (
        SHAPE_OF_TABLE,
        lambda: generate_table(12).to_csv(sep=";", decimal=",").encode("utf-16"),
    ),
    "workbook": (SHAPE_OF_TABLE, build_workbook),
    "sitelh": (
        READERS["read_site_loglik"],
        lambda: read_clean_file("read_site_loglik")[0].read_bytes(),
    ),
    "paml": (READERS["read_site_loglik"], (REFERENCE / "paml.lnf").read_bytes),
    "phyml": (READERS["read_site_loglik"], (REFERENCE / "one_phyml_lk.txt").read_bytes),
    "run": (READERS["load_run"], lambda: read_clean_file("load_run")[0].read_bytes()),
}


@cache
def write_valid_file(kind):
    return FILES[kind][1]()


@pytest.mark.parametrize("kind", FILES)
@settings(max_examples=3 * EXAMPLES)
@given(
    damage=st.lists(
        st.tuples(
            st.floats(0, 1), st.sampled_from([0, 1, 7, 40, 10**6]), st.sampled_from([b"", *STRAYS])
        ),
        min_size=1,
        max_size=3,
    )
)
def test_a_damaged_file_is_read_or_refused(kind, damage):
    call, contents = FILES[kind][0], write_valid_file(kind)
    for share, lost, stray in damage:
        offset = int(share * len(contents))
        contents = contents[:offset] + stray + contents[offset + lost :]
    found = record_outcome(call, (write_file(contents),), {})
    assert isinstance(found, ValueError) or found.size


@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("contents", [b"", b"\n\n", b"a,b\n", b"\0" * 9, b"a,b\n1,2\n3\n4,5\n"])
def test_an_empty_or_ragged_file_is_refused(name, contents):
    assert isinstance(record_outcome(READERS[name], (write_file(contents),), {}), ValueError)


def test_a_cut_in_any_row_but_its_last_cell_is_refused():
    text = generate_table(12).to_csv(index=False)
    for cut in range(text.rindex("\n", 0, -1) + 2, text.rindex(",") + 1):
        with pytest.raises(ValueError, match="Row 13 has"):
            statscope.read_table(text[:cut].encode())


def test_a_wide_table_is_tidied_like_a_narrow_one(monkeypatch):
    monkeypatch.setattr("statscope.io.parsing.WIDE", 100)
    columns = [
        ["AA", "AT", "NA"] * 4, ["a ", "b", "-"] * 4, ["1.0", "2.0", "3.0"] * 4,
        ["1.5"] * 11 + ["-"], ["1.5"] * 11 + ["−2"], ["x", "7", "y"] * 4,
    ]  # fmt: skip

    def read(copies):
        cells = pd.DataFrame(np.transpose(columns * copies)).add_prefix("c")
        return statscope.read_table(cells.to_csv(index=False).encode())

    narrow, wide = read(1), read(20)
    assert narrow.dtypes.astype(str).tolist() == [
        "str",
        "str",
        "int64",
        "float64",
        "float64",
        "str",
    ]
    pd.testing.assert_frame_equal(wide.iloc[:, -6:].set_axis(narrow.columns, axis=1), narrow)


@pytest.mark.parametrize("name", ["read_table", "read_site_loglik"])
@pytest.mark.parametrize("ending", [b"\r\n", b"\r"])
def test_line_endings_change_nothing(name, ending):
    read, contents = (
        READERS[name].function,
        read_clean_file(name)[0].read_bytes().replace(b"\r", b""),
    )
    expected = read(write_file(contents))
    pd.testing.assert_frame_equal(read(write_file(contents.replace(b"\n", ending))), expected)
