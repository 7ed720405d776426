"""Labels typed two ways never become two classes, groups or nodes unasked."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope import InputError, graph_bootstrap, inspect_table, read_table
from statscope.checks.labels import require_settled_labels
from statscope.io.notes import ReadingWarning


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


@pytest.mark.parametrize("slip", ["Old case", "OLD CASE", "old case.", "old  case", "ｏld case"])
def test_a_slip_is_named_and_merges_into_the_clean_table(slip):
    clean = ["old case", "control", None, "old case", "control", "old case"]
    typed = csv(x=range(6), group=[slip, *clean[1:]])
    message = rf"'{slip}', 'old case' .*in group.*similar_labels"
    with pytest.warns(ReadingWarning, match=message):
        table = read_table(typed)
    require_settled_labels(table[["x"]])
    with pytest.raises(InputError, match=message):
        require_settled_labels(table["group"])
    merged = inspect_table(typed, similar_labels="merge")
    pd.testing.assert_frame_equal(merged.table, read_table(csv(x=range(6), group=clean)))
    assert merged.notes == (f"Labels merged with their commonest spelling: {slip}.",)


def test_genotypes_can_be_kept_apart():
    genotypes = ["AA", "Aa", "aa", "Aa"]
    kept = read_table(csv(g=genotypes, x=range(4)), similar_labels="keep").g
    require_settled_labels(kept)
    assert kept.tolist() == genotypes


def test_the_two_ends_of_an_edge_share_their_labels():
    edges = csv(source=["ann", "bob", "cy"], target=["bob", "cy", "Ann"], time=[1, 2, 3])
    with pytest.raises(ValueError, match=r"'ann', 'Ann' .*in source, target"):
        graph_bootstrap(inspect_table(edges).table)
    assert read_table(edges, similar_labels="merge").target.tolist() == ["bob", "cy", "ann"]


def test_unrelated_columns_and_row_names_raise_no_question():
    columns = {
        "gene": ["Tp53", "TP53", "ACTB"],
        "smoker": ["Yes", "No", "No"],
        "diabetic": ["no", "no", "yes"],
        "x": [1, 2, 3],
    }
    reading = inspect_table(csv(**columns))
    assert reading.table.to_dict("list") == columns and not reading.notes


@given(st.lists(st.sampled_from(["up", "Up", "UP", "down", "Down"]), min_size=6))
def test_merging_groups_the_rows_as_lower_case_would(typed):
    merged = read_table(csv(x=range(len(typed)), g=typed), similar_labels="merge").g
    assert merged.str.lower().tolist() == [label.lower() for label in typed]
    assert merged.nunique() == merged.str.lower().nunique()
