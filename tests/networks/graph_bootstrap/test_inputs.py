import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import statscope_data
from statscope import RandomGraph, graph_bootstrap, graph_coverage
from statscope.networks.graph_bootstrap import measures

KARATE = statscope_data.load("karate")
CLEAN = graph_bootstrap(KARATE)
MATRIX = CLEAN.network.adjacency().toarray()
NAMED = pd.DataFrame(MATRIX, *[[f"n{k}" for k in range(34)]] * 2)


def with_rows(*rows):
    return pd.concat([KARATE.assign(weight=1), pd.DataFrame(rows, columns=[*KARATE, "weight"])])


@pytest.mark.parametrize(
    ("edges", "note"),
    [
        (KARATE.to_numpy(float), ""),
        (KARATE.astype({"target": str}), ""),
        (KARATE.map("member {}".format).astype("category"), ""),
        (KARATE.assign(year=1977)[["year", "target", "source"]], "not used: year"),
        (with_rows((5, 5, 1)), "Self-loops left out, at 5"),
        (with_rows((2, 1, 1), (1, 2, 1)), "merged: 2"),
        (with_rows((1, 34, 0)), "weight 0 left out: 1"),
        (KARATE.assign(Weight=range(1, 79)), "sizes are not used"),
        (KARATE.astype(str).set_axis(["1", "2"], axis=1), "no header row"),
        (MATRIX, "adjacency"),
        (NAMED.iloc[::-1], "adjacency"),
        (sparse.csr_matrix(np.triu(MATRIX)), "not symmetric"),
    ],
)
def test_one_network_in_many_forms(edges, note):
    result = graph_bootstrap(edges)
    assert (result.estimate, result.se) == pytest.approx((CLEAN.estimate, CLEAN.se))
    assert "78 edges" in result.notes[0] and note in " ".join(result.notes)
    assert note or len(result.notes) == 1


def test_nodes_with_no_edge_can_be_listed():
    assert len(graph_bootstrap(KARATE, nodes=range(40)).leave_one_out) == 40


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        (KARATE, {"nodes": range(34)}, "not in nodes: 34"),
        (with_rows((1, 34, -2)), {}, "from '1' to '34' has weight -2"),
        (with_rows((1, 34, np.nan)), {}, "'weight' has a missing value"),
        (with_rows((1, None, 1)), {}, "'target' has no id"),
        (with_rows((1, np.inf, 1)).astype("Float64"), {}, "inf, which is no node's id"),
        (with_rows((1, 1e21, 1)), {}, "21, which is no node's id"),
        (KARATE / 4, {}, "'source' holds 0.25"),
        (KARATE[["source"]], {}, "two different columns"),
        (KARATE, {"target": "targe"}, "Did you mean 'target'"),
        (KARATE.iloc[:0], {}, "no edge"),
        ([(1, 1)], {}, "no edge"),
        ([(1, 2), (3, 4)], {}, "no two edges share a node"),
        ([("hub", leaf) for leaf in "abc"], {}, "without node hub"),
        (sparse.eye_array(3, 4), {}, "must be square"),
        (KARATE, {"scheme": "node"}, "Did you mean 'nodes'"),
        (KARATE, {"level": 95}, "level"),
        (KARATE, {"statistic": "diameter"}, "must be a function"),
        (KARATE, {"statistic": lambda A: A.sum(axis=0)}, "one number"),
        (KARATE, {"statistic": lambda A: np.inf}, "no finite number"),
    ],
)
def test_refusals(edges, options, message):
    with pytest.raises(ValueError, match=message):
        graph_bootstrap(edges, **options)


def test_undefined_replicates_and_graphs_are_counted():
    result = graph_bootstrap([(1, 2), (2, 3), (1, 3), (3, 4)], scheme="nodes", rng=0)
    assert "Undefined 'nodes' replicates" in " ".join(result.notes)
    assert result.table["replicates"].iloc[0] < 1000 and result.se > 0
    study = graph_coverage(RandomGraph(20, 0.02, None), n_graphs=50, rng=0)
    assert 0 < study.n_undefined == 50 - len(study.estimates)
    assert study.table.loc["jackknife", "failures"] > 0 and "as misses" in study.notes[1]
    with pytest.raises(ValueError, match="Raise link_chance"):
        graph_coverage(RandomGraph(20, 0, None))


def test_triangles_that_are_too_many_to_list_give_the_same_replicates(monkeypatch):
    expected = graph_bootstrap(KARATE, scheme="all", rng=1).replicates
    monkeypatch.setattr(measures, "MAX_LISTED_TRIANGLES", 10)
    np.testing.assert_equal(graph_bootstrap(KARATE, scheme="all", rng=1).replicates, expected)
