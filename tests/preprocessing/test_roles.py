import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statscope_data
from statscope import Role, infer_roles, suggest_preparation

RNG = np.random.default_rng(0)
ROW_COUNT = 40
MEASUREMENTS = pd.DataFrame(RNG.normal(size=(ROW_COUNT, 2)), columns=["u", "v"])
SPARSE_INTEGERS = RNG.choice(10**5, ROW_COUNT, replace=False)
SEQUENCE = np.arange(1, ROW_COUNT + 1)
COLUMNS = [
    *((name, SPARSE_INTEGERS, Role.IDENTIFIER) for name in ["patient_id", "GeneID", "ID", "Gene"]),
    *((name, SPARSE_INTEGERS, Role.IDENTIFIER) for name in ["Sample No.", "SUBJID", "#", "Nr"]),
    *((name, SPARSE_INTEGERS, Role.NUMERIC) for name in ["lipid", "ID1", "price", "sample_size"]),
    ("subject", SEQUENCE // 4, Role.IDENTIFIER),
    ("anything", SEQUENCE, Role.IDENTIFIER),
    ("anything", RNG.permutation(SEQUENCE), Role.IDENTIFIER),
    ("anything", np.delete(np.arange(ROW_COUNT + 3), [4, 9, 20]), Role.IDENTIFIER),
    ("anything", [f"{k:03}" for k in SEQUENCE], Role.IDENTIFIER),
    ("patient_id", SEQUENCE + 0.5, Role.NUMERIC),
    ("year", SEQUENCE + 1980, Role.TIME),
    ("when", pd.date_range("2020-01-01", periods=ROW_COUNT), Role.TIME),
    ("when", [f"{k % 28 + 1} Jun 2019" for k in SEQUENCE], Role.TIME),
    ("candidate", [f"user{k}" for k in SEQUENCE], Role.IDENTIFIER),
    ("case", SEQUENCE % 2, Role.BINARY),
    ("sex", ["F", "M"] * 20, Role.BINARY),
    ("stress", SEQUENCE % 5, Role.NUMERIC),
    ("region", pd.Categorical(SEQUENCE % 5), Role.CATEGORICAL),
    ("stage", ["I", "II", "III", "IV"] * 10, Role.CATEGORICAL),
    ("remark", [f"seen on visit {k}" for k in SEQUENCE], Role.TEXT),
    ("mass", ["1.5x", *(str(k / 4) for k in SEQUENCE[1:])], Role.NUMERIC),
    ("target", SPARSE_INTEGERS, Role.NUMERIC),
    ("empty", [np.nan] * ROW_COUNT, Role.NUMERIC),
]


@pytest.mark.parametrize(("name", "values", "expected"), COLUMNS)
def test_a_first_column_has_its_role(name, values, expected):
    table = pd.DataFrame({name: values}).join(MEASUREMENTS)
    assert infer_roles(table).tolist() == [expected, Role.NUMERIC, Role.NUMERIC]


@given(st.permutations(range(6)))
def test_named_columns_keep_their_roles_in_any_order(order):
    table = MEASUREMENTS.assign(id=SPARSE_INTEGERS, sex=["F", "M"] * 20, day=SEQUENCE, row=SEQUENCE)
    assert infer_roles(table.iloc[:, order]).to_dict() == infer_roles(table).to_dict()


def test_a_sequence_beside_one_column_is_a_predictor():
    assert infer_roles(pd.DataFrame({"x": SEQUENCE, "y": MEASUREMENTS["u"]}))["x"] == Role.NUMERIC


def test_nodes_are_found_by_names_or_shared_labels():
    ends = RNG.integers(0, 12, (2, ROW_COUNT))
    named = pd.DataFrame({"id": SEQUENCE, "Target": ends[0], "Source": ends[1]})
    assert infer_roles(named).tolist() == [Role.IDENTIFIER, Role.NODE, Role.NODE]
    shared = pd.DataFrame({"referrer": ends[0], "candidate": ends[1]}).map("user{}".format)
    assert infer_roles(shared).tolist() == [Role.NODE, Role.NODE]


@pytest.mark.parametrize("name", ["lung", "golub", "digits", "athletes", "stackloss", "bushfire"])
def test_no_measurement_of_a_real_table_is_left_out(name):
    table = statscope_data.load(name)
    expected = table.select_dtypes(exclude="number").columns.tolist()
    assert suggest_preparation(table) == {"row_labels": None, "exclude": expected}
