"""A user's table across views, examples and orientations, and what a report says of it."""

import asyncio
import re
import threading

import numpy as np
import pandas as pd
import pytest

from statscope import InputError
from statscope_dashboard import ClusterLab, MatchingLab, ReductionLab, RobustLab
from statscope_dashboard.frame import link
from statscope_dashboard.frame.data import data_model
from statscope_dashboard.frame.execution.live_run import format_user_error
from statscope_dashboard.frame.export.report import render_report

RNG = np.random.default_rng(0)
SAMPLES = pd.DataFrame(RNG.normal(size=(30, 6))).add_prefix("sample")
GENES = pd.DataFrame(
    {"Gene": [f"G{k % 29}" for k in range(30)], "Description": "a putative kinase"}
)


def upload(lab, table):
    name = lab.upload.history.add_entry({"table.csv": table.to_csv(index=False).encode()})
    asyncio.run(lab.open_entry(name))
    return lab


def get_report_settings(lab):
    section = render_report(lab, lab.view).partition("<h2>Settings</h2>")[2]
    return dict(re.findall(r"<th>(.*?)</th><td>(.*?)</td>", section))


def test_transposing_clusters_the_genes_and_its_link_agrees():
    lab = upload(ClusterLab(n_resamples=10), GENES.join(SAMPLES))
    lab.transpose = True
    assert list(lab.result.tree.labels) == [*GENES["Gene"][:29], "G0 (2)"]
    restored = ClusterLab()
    link.restore_lab(restored, link.encode_lab(lab))
    assert upload(restored, GENES.join(SAMPLES)).result.table.equals(lab.result.table)
    lab.transpose = False
    assert list(lab.result.tree.labels) == list(SAMPLES)


def test_the_preparation_is_kept_across_a_visit_to_an_example():
    lab = upload(ClusterLab(n_resamples=10), SAMPLES)
    lab.param.update(exclude=["sample2"], standardize=True)
    lab.dataset = "lung"
    assert (lab.exclude, lab.standardize) == ([], False)
    lab.dataset = "own"
    assert (lab.exclude, lab.standardize) == (["sample2"], True)


def test_a_report_lists_only_the_settings_in_force():
    lab = upload(RobustLab(), SAMPLES)
    settings = get_report_settings(lab)
    assert float(settings["Robustness γ"]) == lab.result.gamma != lab.gamma
    assert settings["Response"] == "sample5" and settings["Data"] == "Your data"
    assert not {"Rows", "Seed", "Take logs", "Share of outliers"} & settings.keys()


def test_a_simulated_view_says_that_the_table_is_unused():
    lab = upload(ReductionLab(n_resamples=20), SAMPLES)
    lab.topic = "paradox"
    assert "does not use your table" in lab.view.notes[0]
    assert "table.csv" not in render_report(lab, lab.view)


@pytest.mark.parametrize("lab_class", [ClusterLab, MatchingLab])
def test_columns_are_guessed_off_the_event_loop_and_briefly(lab_class, monkeypatch):
    threads, suggest = [], data_model.suggest_preparation

    def record_thread(*arguments, **options):
        threads.append(threading.current_thread())
        return suggest(*arguments, **options)

    monkeypatch.setattr(data_model, "suggest_preparation", record_thread)
    genotypes = pd.DataFrame(RNG.choice(["AA", "AG", "GG"], (20, 500))).add_prefix("snp")
    lab = upload(lab_class(), genotypes)
    assert threads and threading.main_thread() not in threads
    assert lab.exclude == []
    with pytest.raises(InputError, match=r"'snp0' is not numeric"):
        lab.compute_view()


def test_a_numpy_error_inside_the_library_is_logged_and_not_shown(caplog):
    try:
        np.ones(3).reshape(2)
    except ValueError as error:
        assert "reshape" not in format_user_error(error)
    assert "cannot reshape" in caplog.text and "Traceback" in caplog.text
