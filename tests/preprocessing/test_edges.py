"""One rule reads an edge list, for both methods and both labs."""

import threading
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope import InputError, attachment_function, graph_bootstrap, grow_network, read_table
from statscope.compute.cancellation import Cancelled, cancel_on
from statscope.networks.attachment.times import rank_times
from statscope.preprocessing.edges import EdgeColumns, infer_edge_columns
from statscope_dashboard import AttachmentLab, GraphBootstrapLab

SAMPLES = Path(__file__).parents[1] / "io" / "samples"
EDGES = grow_network(0.7, n_steps=100, rng=1)
EXPONENT, CLUSTERING = attachment_function(EDGES).exponent, graph_bootstrap(EDGES).estimate
NAMED = EDGES[["source", "target"]].map("user_{}".format)
DATES = pd.Timestamp("2019-05-06") + pd.to_timedelta(EDGES["time"], unit="D")


@pytest.mark.parametrize(
    ("name", "exponent", "note"),
    [
        ("edges_with_id_column.csv", 1.024, "time 'timestamp'. Columns not used: id."),
        ("edges_gephi.csv", 0.989, "time 'Timestamp'. Columns not used: Weight, Type."),
        ("edges_month_names.csv", 0.989, "source 'source', target 'target', time 'time'."),
    ],
)
def test_attachment_samples(name, exponent, note):
    table = read_table(SAMPLES / name)
    for result in (attachment_function(table), AttachmentLab(table).result):
        assert round(result.exponent, 3) == exponent and note in " ".join(result.notes)


@pytest.mark.parametrize(
    ("name", "reader", "estimate", "node_count"),
    [
        ("adjacency_with_corner_label.csv", read_table, 0.3214, 12),
        ("edges_snap.txt", read_table, 0.3214, 12),
        ("edges_zero_padded_ids.csv", read_table, 0.3, 9),
        ("edges_zero_padded_ids.csv", pd.read_csv, 0.3, 9),
    ],
)
def test_graph_bootstrap_samples(name, reader, estimate, node_count):
    table = reader(SAMPLES / name)
    for result in (graph_bootstrap(table), GraphBootstrapLab(table, n_resamples=100).result):
        assert (round(result.estimate, 4), len(result.network.nodes)) == (estimate, node_count)


@pytest.mark.parametrize(
    "names",
    [["date", "sender", "recipient"], ["date", "referrer", "candidate"], ["x", "y", "z"]],
)
def test_a_date_is_never_a_node_nor_a_node_the_time(names):
    table = pd.concat([DATES.astype(str), NAMED], axis=1).set_axis(names, axis=1)
    assert AttachmentLab(table).result.exponent == attachment_function(table).exponent == EXPONENT
    assert GraphBootstrapLab(table, n_resamples=100).result.estimate == CLUSTERING


@given(
    st.permutations(range(6)),
    st.sampled_from(
        [("from", "to"), ("SourceID", "TargetID"), ("src_ip", "dst_ip"), ("citing", "cited")]
    ),
    st.sampled_from(["t", "Year", "created_at", "timestamp"]),
)
def test_named_columns_are_found_in_any_order(order, ends, time):
    table = EDGES.set_axis([*ends, time], axis=1).assign(id=EDGES.index, weight=2, type="cites")
    found = infer_edge_columns(table.iloc[:, order], EdgeColumns())
    assert found == (*ends, time, "weight")


@pytest.mark.parametrize(
    ("table", "ends"),
    [
        (EDGES.set_axis(["s", "t", "time"], axis=1), ("s", "t")),
        (EDGES.set_axis(["a", "b", "year"], axis=1).reset_index(names="id"), ("a", "b")),
        (EDGES.iloc[:, ::-1].set_axis(["layer", "node1", "node2"], axis=1), ("node1", "node2")),
        (NAMED.set_axis(["p", "q"], axis=1).assign(source="BioGRID"), ("p", "q")),
    ],
)
def test_unnamed_ends_are_found_by_elimination(table, ends):
    assert infer_edge_columns(table, EdgeColumns())[:2] == ends


def test_two_plausible_readings_raise_an_error_that_options_settle():
    table = EDGES.set_axis(["buyer", "seller", "shop"], axis=1)
    with pytest.raises(InputError, match="Set source and target"):
        graph_bootstrap(table)
    with pytest.raises(InputError, match=r"set time .* among shop"):
        attachment_function(table, source="buyer", target="seller")
    table = EDGES.rename(columns={"time": "start_year"}).assign(end_year=-EDGES["time"])
    with pytest.raises(InputError, match="among start_year, end_year"):
        attachment_function(table)
    assert attachment_function(table, time="start_year").exponent == EXPONENT


def test_an_adjacency_matrix_is_paired_by_label():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: node + 100)
    table = nx.to_pandas_adjacency(graph).rename(columns=str).iloc[::-1]
    for matrix in (table, table.reset_index(names="member")):
        assert graph_bootstrap(matrix).estimate == pytest.approx(nx.transitivity(graph))
    assert {"source", "target", "weight"} <= GraphBootstrapLab(table).get_idle_controls()
    with pytest.raises(InputError, match="rows have no column: x"):
        graph_bootstrap(table.rename(index=str).rename(index={"100": "x"}))
    with pytest.raises(InputError, match="adjacency matrix has no times"):
        attachment_function(table)


@pytest.mark.parametrize(
    "form",
    [
        "%d %b %Y", "%d %B %Y", "%B %d, %Y", "%d-%b-%y", "%d %b %Y %I:%M %p", "%Y/%m/%d %H:%M",
        "%a, %d %b %Y %H:%M:%S", "%b. %d, %Y at %I:%M%p", "%Y年%m月%d日", "%d%b%Y",
    ],
)  # fmt: skip
def test_time_spellings(form):
    assert rank_times(DATES.dt.strftime(form)).tolist() == EDGES["time"].tolist()


def test_midnight_can_be_omitted_or_written_as_12_am():
    times = pd.Series(["13 Jan 2020 12:00 PM", "13 Jan 2020 12:00 AM", "1st Sept 2019"])
    assert rank_times(times).tolist() == [2, 1, 0]


@pytest.mark.parametrize("method", [attachment_function, graph_bootstrap])
def test_cancellation(method):
    (event := threading.Event()).set()
    with cancel_on(event), pytest.raises(Cancelled):
        method(EDGES)


def test_float_ids_stored_as_objects_are_checked_as_floats():
    edges = pd.DataFrame(
        {"source": [1.0, 2.0, float("-inf")], "target": [2.0, 3.0, 1.0]}, dtype=object
    )
    with pytest.raises(InputError, match="'source' holds -inf"):
        graph_bootstrap(edges)
