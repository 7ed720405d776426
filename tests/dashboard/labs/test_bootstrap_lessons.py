"""The numbers that the region, cluster and tree lessons promise."""

import pytest
from scipy.stats import norm

from statscope_dashboard import ClusterLab, RegionLab, TreeLab
from tests.dashboard.labs.lessons import compute_step_view, create_lab_at_step


def test_region_lesson():
    flat = compute_step_view(RegionLab, 1).result
    *bootstraps, mc = flat.p_values.values()
    assert bootstraps == pytest.approx([norm.cdf(-2)] * 5, abs=0.0005) and mc > 0.03
    assert flat.y[0] + 0.5 < compute_step_view(RegionLab, 1).view.figures["plane"].xlim[1]
    ball, study, _ = compute_step_view(RegionLab, 2).view.result
    assert [round(p, 3) for p in (ball.exact, ball.bp, ball.au2, ball.au3)] == [
        0.05,
        0.009,
        0.051,
        0.049,
    ]
    assert study.table["bp"].iloc[0] == pytest.approx(0.20, abs=0.005)
    for step, orders, p_values in [(4, [3, 4], [0.032, 0.033]), (5, [2, 4], [0.027, 0.031])]:
        test, _, accuracy = compute_step_view(RegionLab, step).view.result
        assert accuracy.orders[["bp", "au3", "dbp", "dau"]].round().tolist() == [1, 3, *orders]
        assert [round(test.dbp, 3), round(test.dau, 3)] == p_values
    rates = (100 * compute_step_view(RegionLab, 6).view.result.study.table).round(1)
    assert [*rates.iloc[0][["bp", "dau", "mc"]], rates["mc"].iloc[-1]] == [13.4, 6.5, 5.0, 2.8]


def test_region_presets_follow_the_controls():
    lab = RegionLab(preset="rounded")
    assert round(lab.result.bp, 3) == 0.018
    assert "neither region gives all six" in lab.view.notes[0]
    lab.on_drag("plane", 1.0, 1.0, start=True)
    assert (lab.preset, lab.view.notes) == ("own", [])
    lab.preset = "sphere"
    assert lab.result.exact == pytest.approx(0.05, abs=1e-4)


def test_cluster_lesson():
    assert compute_step_view(ClusterLab, 1).result.pick().empty
    assert compute_step_view(ClusterLab, 2).result.table.loc[37, "bp"] == pytest.approx(
        0.93, abs=0.005
    )
    lungs = compute_step_view(ClusterLab, 3).result
    assert lungs.verdicts(by="au")[37] == "holds"
    assert (lungs.table["au"] >= lungs.table["bp"]).mean() > 0.85
    noise = compute_step_view(ClusterLab, 4).result
    assert len(noise.pick(by="au")) > 0
    assert noise.pick(by="si", undecided=True).empty
    assert lungs.data.values.shape == (916, 73)
    assert (
        create_lab_at_step(ClusterLab, dataset="lung").result.verdicts() == "undecided"
    ).sum() == 10


def test_tree_lesson():
    result = compute_step_view(TreeLab, 1).result
    assert (result.n_rows, len(result.table)) == (1998, 105)
    report, kept = result.report(), result.confidence_sets().sum()
    assert round(report["delta"].iloc[1], 1) == 0.7
    gains = result.site_gains(report.index[1])
    assert gains.max() > 0.3 and gains.min() < -0.3
    assert (1 - result.luck()[1998].iloc[[1, -1]]).tolist() == pytest.approx(
        [0.98, 0.43], abs=0.005
    )
    assert [kept["kh"], kept["sh"]] == pytest.approx([5, 30], abs=1)
    assert kept["kh"] < kept["au"] < kept["sh"]
    assert report.iloc[7][["bp", "au"]].tolist() == pytest.approx([0.02, 0.18], abs=0.005)
    edges = result.edges.set_index("taxa")["au"].to_dict()
    assert [edges["Cow", "Whale"], edges["Mouse", "Opossum"]] == pytest.approx(
        [0.98, 0.96], abs=0.005
    )
