import numpy as np
import pandas as pd
import pytest
from scipy.stats import poisson

import statscope_data
from statscope_dashboard import GraphBootstrapLab
from tests.dashboard.labs.lessons import compute_step_view

KARATE = statscope_data.load("karate")


def step(number, **changes):
    lab = compute_step_view(GraphBootstrapLab, number, **changes)
    return lab.view.build_table(), lab.view.result.study


def test_the_lesson_on_edge_schemes():
    merged = step(1)[0].loc["merged-edges"]
    assert merged["centre"] / merged["estimate"] == pytest.approx(0.63, abs=0.01)
    assert merged["coverage"] == 0
    redrawn, fixed = step(2, fixed_nodes=False)[0], step(2)[0]
    assert redrawn.loc["merged-edges", "coverage"] == pytest.approx(0.8, abs=0.02)
    assert fixed.loc["merged-edges", "coverage"] == pytest.approx(0.95, abs=0.02)
    assert redrawn.loc["weighted-edges", "se_ratio"] == pytest.approx(1.5, abs=0.05)
    large = step(3)[0]["se_ratio"]
    assert large["weighted-edges"] == pytest.approx(1, abs=0.05)
    assert large[["jackknife", "nodes"]].min() > 1.25


def test_the_lesson_on_node_schemes():
    ratios = step(4)[0]["se_ratio"]
    assert ratios["nodes"] > ratios["jackknife"] == pytest.approx(1.7, abs=0.05)
    table, study = step(5)
    assert (study.estimates == 0).mean() == pytest.approx(0.3, abs=0.03)
    np.testing.assert_allclose(table["coverage"].drop("jackknife"), 0.7, atol=0.03)
    assert table.loc["jackknife", "coverage"] > 0.95
    lower, upper, _ = study.intervals("nodes", 0.95, "normal")
    assert not np.any([lower[study.estimates == 0], upper[study.estimates == 0]])
    assert poisson.pmf(0, 3.7) == pytest.approx(0.025, abs=0.0005)


def uploads():
    names = KARATE.map("member {}".format).set_axis(["who", "whom"], axis=1)
    lab = GraphBootstrapLab(dataset="karate")
    matrix = pd.DataFrame(lab.result.network.adjacency().toarray()).rename(
        index="n{}".format, columns="n{}".format
    )
    return names, names.assign(kind="friend"), matrix, matrix.reset_index()


def test_own_edge_lists_and_matrices_need_no_setting():
    for data in uploads():
        lab, variables = GraphBootstrapLab(data), {"data": data}
        assert lab.view.summary.startswith("The clustering coefficient is 0.256.")
        exec(lab.script(), variables)
        pd.testing.assert_frame_equal(variables["table"], lab.result.table)


def test_a_first_column_of_unique_names_is_still_an_end():
    ring = pd.DataFrame({"a": list("uvwxyz"), "b": list("vwxyzu")})
    assert len(GraphBootstrapLab(ring).result.network.ends) == 6


def test_a_large_network_is_drawn_in_part():
    edges = np.random.default_rng(0).integers(3000, size=(20_000, 2))
    figures = GraphBootstrapLab(edges, n_resamples=100).view.figures
    assert figures["network"].title.endswith("(part)")
    assert len(figures["influence"].marks[0].columns["x"]) == 1000


def test_one_column_is_refused_by_name():
    with pytest.raises(ValueError, match=r"two different columns.* has who"):
        _ = GraphBootstrapLab(pd.DataFrame({"who": list("xyz")})).view
