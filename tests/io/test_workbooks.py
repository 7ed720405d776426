"""Workbooks, and the child process that parses them."""

import threading
from io import BytesIO
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from statscope import InputError, inspect_table, read_table
from statscope.compute.cancellation import Cancelled, cancel_on
from statscope.io import files, workbooks
from tests.io.test_read_table import workbook

SAMPLES = Path(__file__).parent / "samples"


@pytest.mark.parametrize("extension", ["xlsx", "xls", "ods"])
def test_workbooks_saved_by_libreoffice(extension):
    table = inspect_table(SAMPLES / f"libreoffice.{extension}").table
    np.testing.assert_array_equal(table.pop("size"), [1200.5, 3.25, np.nan, -0.5])
    assert table.index.tolist() == list("abcd")
    assert table.to_dict("list") == {
        "count": [3, 14, 15, 9],
        "group": ["Größe", "low", "高い", "low"],
        "date": ["2021-03-31", "2021-04-01", "2021-04-02", "2021-04-03"],
        "id": ["001", "01", "1", "2"],
    }


def test_decimal_applies_to_text_cells_beside_stored_fractions():
    raw = workbook(Sheet=[["x"], [3.125], ["1,250"], ["2,500"]])
    assert read_table(raw, decimal=",")["x"].tolist() == [3.125, 1.25, 2.5]
    with pytest.raises(InputError, match=r"'1,250' may have three decimals"):
        read_table(raw)


@pytest.mark.parametrize("cell", ["XFD1048576", "CA1000000"])
def test_a_distant_cell_is_refused_at_the_memory_limit(cell):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active[cell] = 1
    book.save(file := BytesIO())
    with pytest.raises(InputError, match=r"over 500 MB of memory.*stray cell"):
        read_table(file.getvalue())


@pytest.mark.parametrize("function", [read_table, files.list_sheets])
def test_an_ods_file_is_limited_too(function):
    with pytest.raises(InputError, match="over 500 MB of memory"):
        function((SAMPLES / "distant_cell.ods").read_bytes())


def test_the_parent_enforces_the_limit_where_the_system_does_not(monkeypatch, tmp_path):
    script = tmp_path / "allocate.py"
    script.write_text("import time\ndata = b'x' * 60_000_000\ntime.sleep(60)\n")
    monkeypatch.setattr(workbooks, "_SCRIPT", script)
    monkeypatch.setattr(workbooks, "BASE_MEMORY_BYTES", 50_000_000)
    with pytest.raises(InputError, match="over 51 MB of memory"):
        read_table(SAMPLES / "libreoffice.ods")
    (event := threading.Event()).set()
    with cancel_on(event), pytest.raises(Cancelled):
        read_table(SAMPLES / "libreoffice.ods")


def test_max_bytes_applies_to_the_expanded_sheet():
    raw = workbook(Sheet=[["x"], *[["a" * 30_000]] * 40])
    with pytest.raises(InputError, match="larger than 1 MB"):
        read_table(raw, max_bytes=10**6)
