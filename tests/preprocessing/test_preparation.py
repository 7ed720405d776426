import csv

import numpy as np
import pandas as pd
import pytest

from statscope import prepare_table
from statscope.io.export import to_csv
from statscope.preprocessing.preparation import suggest_preparation

TABLE = pd.DataFrame(
    {"id": list("abcd"), "x": [1, 10, 100, np.nan], "kind": list("uuvv"), "y": [0.0, 1, 2, 3]}
)


def test_steps_apply_in_order_and_say_what_they_leave_out():
    prepared = prepare_table(
        TABLE,
        response="y",
        drop_gaps=True,
        log=True,
        standardize=True,
        **suggest_preparation(TABLE),
    )
    assert prepared.X["x"].to_dict() == pytest.approx({"a": -1, "b": 0, "c": 1})
    assert prepared.y.tolist() == [0, 1, 2]
    assert prepared.notes == (
        "Using 3 of 4 rows and 1 column.",
        "Column 'id' names the rows.",
        "Column 'y' is the response.",
        "Columns left out: kind.",
        "Rows left out for their missing values: d.",
    )


def test_transposing_keeps_labels_and_numbers():
    X = prepare_table(
        TABLE.drop(columns="kind"), row_labels="id", transpose=True, variables=["b"]
    ).X
    assert X.to_dict() == {"b": {"x": 10.0, "y": 1.0}}
    assert X["b"].dtype == float


def test_transposing_leaves_out_annotations_and_numbers_repeated_names():
    table = pd.DataFrame(
        {
            "Gene": ["TP53", "MYC", "TP53", "KRAS"],
            "entrez_id": [7157, 4609, 7158, 3845],
            "Description": [
                "tumour protein p53",
                "a transcription factor",
                "an isoform of it",
                "a small GTPase",
            ],
            "s1": [1.5, 2.5, 3.5, 0.5],
            "s2": [4.5, 5.5, 6.5, 0.25],
        }
    )
    for steps in (suggest_preparation(table, transpose=True), suggest_preparation(table)):
        X = prepare_table(table, transpose=True, **steps).X
        assert X.to_dict("list") == {
            "TP53": [1.5, 4.5],
            "MYC": [2.5, 5.5],
            "TP53 (2)": [3.5, 6.5],
            "KRAS": [0.5, 0.25],
        }


def test_the_response_is_guessed_by_name_and_role_before_position():
    table = TABLE.assign(z=[0.5, 1.5, 2.5, 3.5], record_id=[9, 4, 6, 2])
    assert suggest_preparation(table, needs_response=True)["response"] == "y"
    assert suggest_preparation(table.drop(columns="y"), needs_response=True)["response"] == "z"
    assert suggest_preparation(table, needs_response=True, two_classes=True)["response"] == "kind"


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ({"variables": ["y"], "log": True}, "'y' has 0 in row '0'"),
        ({"response": "Y"}, "no column 'Y'"),
    ],
)
def test_impossible_steps_are_named(steps, message):
    with pytest.raises(ValueError, match=message):
        prepare_table(TABLE, **steps)


def test_csv_holds_no_formula_and_keeps_numbers_and_japanese():
    table = pd.DataFrame({"=1+1": [-1.5], "members": [("@a", "細胞")]}, index=["+x"])
    raw = to_csv(table)
    assert raw.startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader(raw.decode("utf-8-sig").splitlines()))
    assert rows == [["", "'=1+1", "members"], ["'+x", "-1.5", "'@a, 細胞"]]
