"""Score files with misleading layouts, and incompatible combinations of files."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import statscope_data
from statscope import InputError, read_site_loglik, tree_test
from statscope.io.site_loglik import parse_site_loglik

REFERENCE = Path(__file__).parent / "reference"
OPTIONS = REFERENCE / "iqtree_options"
SCORES = read_site_loglik(OPTIONS / "plain.sitelh")
MAMMALS = statscope_data.load("mammals")


def parse_text(text, name="scores.csv", **options):
    return parse_site_loglik({name: text.encode()}, **options)


def format_sitelh(table):
    lines = [f"{name} {' '.join(map(str, column))}" for name, column in table.items()]
    return "\n".join([f"{table.shape[1]} {len(table)}", *lines])


@pytest.mark.parametrize(("name", "total"), [("rate.sitelh", -246.541), ("partr.sitelh", -230.051)])
def test_rate_categories_are_one_tree(name, total):
    table = read_site_loglik(OPTIONS / name)
    assert table.sum().to_dict() == {"LnL": pytest.approx(total, abs=0.002)}
    with pytest.raises(InputError, match="scores one tree, 'LnL'"):
        tree_test(table)
    resaved = pd.read_csv(OPTIONS / name, sep="\t", comment="#").to_csv(index=False)
    pd.testing.assert_frame_equal(parse_text(resaved), table)


def test_partition_totals_are_not_called_sites():
    with pytest.raises(InputError, match="totals of 3 partitions"):
        tree_test(read_site_loglik(OPTIONS / "part.partlh"))
    totals = SCORES.groupby(np.arange(60) // 10).sum()
    result = tree_test(parse_text(format_sitelh(totals), "genes.partlh"), n_resamples=20)
    assert "resampled 6 partitions" in result.summary()[0][0]
    assert "whole partitions are resampled" in result.notes[0]


@pytest.mark.parametrize(
    "labels",
    [
        {"position": range(1, 61)},
        {"x": range(60)},
        {"column_id": range(1000, 1420, 7)},
        {"locus": [f"s{k}" for k in range(60)]},
    ],
)
def test_an_identifier_column_is_not_a_tree(labels):
    text = pd.DataFrame(labels).join(SCORES).to_csv(index=False)
    pd.testing.assert_frame_equal(parse_text(text), SCORES, check_column_type=False)


@pytest.mark.parametrize("options", [{"sep": " "}, {"sep": ";", "decimal": ","}, {"index": True}])
def test_a_table_needs_no_header(options):
    table = parse_text(SCORES.to_csv(header=False, **{"index": False} | options))
    assert table.to_dict() == SCORES.to_dict()


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (SCORES.assign(rate=np.linspace(0.1, 3, 60)), "'rate' is positive in 60 of 60"),
        (SCORES - SCORES.mean() - 0.1, "'Tree1' is positive in"),
        (-SCORES, "Every total is positive"),
    ],
)
def test_other_numbers_are_refused_from_a_file_and_from_memory(table, message):
    for run in (lambda: parse_text(table.to_csv(index=False)), lambda: tree_test(table)):
        with pytest.raises(InputError, match=message):
            run()


@pytest.mark.parametrize(
    ("template", "message"),
    [
        (">a\n{0}\n>b\n{0}\n", "sequence alignment"),
        ("2 8000\na {0}\nb {0}\n", "sequence alignment"),
        ("#NEXUS\nbegin data;\nmatrix\na {0}\n;\nend;", "sequence alignment"),
        ("2 8000\na 0{0}\nb 0{0}\n", "finite number"),
    ],
)
def test_an_alignment_is_not_quoted_whole(template, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_text(template.format("ACGT" * 2000))
    assert len(str(caught.value)) < 300


def test_the_limit_applies_after_patterns_are_expanded():
    with pytest.raises(InputError, match="40,000,001 sites exceed the limit of 1,000 values"):
        parse_text("count,a,b\n40000000,-1.5,-2.5\n1,-3.5,-2.5\n", max_values=1000)


def test_partitioned_sites_do_not_mix_with_unpartitioned_ones():
    with pytest.raises(InputError, match=r"site order of .*part\.sitelh differs"):
        read_site_loglik(OPTIONS / "plain.sitelh", OPTIONS / "part.sitelh")
    assert read_site_loglik(OPTIONS / "partr.sitelh", OPTIONS / "part.sitelh").shape == (60, 4)


@given(st.integers(0, 104), st.integers(0, 104), st.sampled_from([0, 1600]), st.integers(0, 99))
def test_any_two_trees_mix_only_in_the_same_site_order(first, second, shuffled_from, seed):
    def parse_pair(order):
        tables = MAMMALS.iloc[:, [first]], MAMMALS.iloc[order, [second]]
        return parse_site_loglik({f"{k}": format_sitelh(t).encode() for k, t in enumerate(tables)})

    order = np.arange(len(MAMMALS))
    assert parse_pair(order).shape == (len(MAMMALS), 2)
    np.random.default_rng(seed).shuffle(order[shuffled_from:])
    with pytest.raises(InputError, match="site order"):
        parse_pair(order)


def test_remarks_are_left_out_but_scores_written_as_text_are_not():
    with pytest.warns(UserWarning, match="'remarks' holds text"):
        assert list(parse_text(SCORES.assign(remarks="checked").to_csv(index=False))) == list(
            SCORES
        )
    bracketed = SCORES.assign(Tree2=[f"({5 + site / 100})" for site in range(60)])
    with pytest.raises(InputError, match="Tree2"):
        parse_text(bracketed.to_csv(index=False))
