import json
import os
import pickle
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import statscope
from statscope import (
    Interrupted,
    causal_bootstrap,
    cluster_bootstrap,
    load_run,
    multiscale_bootstrap,
    reopen,
    tree_test,
)
from statscope.bootstrap import multiscale_run
from statscope.bootstrap.checkpoint import hash_arrays

VERSION_1 = Path(__file__).parent / "saved_version_1"
X = (np.arange(30)[:, None] + 3) ** 2 * np.array([7, 11, 13, 17, 19]) % 101 / 8 - 6
NEWICK = "((a,b),c,(d,e));((a,c),b,(d,e));((a,d),b,(c,e));((a,e),b,(c,d));((b,c),a,(d,e));"


def report_findings(rows):
    order = rows.mean(axis=0).argsort()
    return {("largest", order[-1]), frozenset(f"x{k}" for k in order[:2]), None}


RUNS = {
    "clusters": (cluster_bootstrap, [X], {}, {"distance": "euclidean", "linkage": "ward"}),
    "trees": (tree_test, [X - 7], {"newick": NEWICK}, {}),
    "causal": (causal_bootstrap, [X[:, :3].cumsum(axis=1)], {}, {"block_length": 2}),
    "findings": (multiscale_bootstrap, [X, report_findings], {}, {"block_length": 2}),
    "truths": (
        multiscale_bootstrap,
        [pd.DataFrame(X[:, :2]).assign(label="a"), lambda rows: rows[[0, 1]].mean() > 0],
        {"groups": np.arange(30) % 2},
        {},
    ),
}


def run_analysis(name, **options):
    analysis, data, inputs, settings = RUNS[name]
    return analysis(
        *data, **inputs, **settings, rng=2**63 - 1, relative_sizes=[0.6, 1, 1.4], **options
    )


def reopen_analysis(name, path, **options):
    _, data, inputs, _ = RUNS[name]
    return reopen(path, *data, **inputs, **options)


@pytest.mark.parametrize("name", RUNS)
def test_a_saved_run_reopens_and_extends_to_the_uninterrupted_run(name, tmp_path):
    checkpoint = run_analysis(name, n_resamples=13, save=tmp_path / "run.json")
    assert reopen_analysis(name, tmp_path / "run.json").table.equals(checkpoint.table)
    extended = reopen_analysis(
        name, tmp_path / "run.json", n_resamples=50, save=tmp_path / "run.json"
    )
    assert extended.table.equals(run_analysis(name, n_resamples=50).table)
    assert load_run(tmp_path / "run.json").tally.drawn == 50
    assert list(tmp_path.iterdir()) == [tmp_path / "run.json"]


@pytest.mark.parametrize("name", RUNS)
def test_files_of_version_1_still_open(name):
    """Never write these files again: users have others like them."""
    saved = json.loads((VERSION_1 / f"{name}.json").read_text())["run"]
    assert (
        reopen_analysis(name, VERSION_1 / f"{name}.json").as_saved().tally.hits.tolist()
        == saved["counts"]
    )
    extended = reopen_analysis(name, VERSION_1 / f"{name}.json", n_resamples=30)
    uninterrupted = run_analysis(name, n_resamples=30)
    assert extended.as_saved().tally.hits.tolist() == uninterrupted.as_saved().tally.hits.tolist()
    assert extended.table.equals(uninterrupted.table)


@pytest.mark.parametrize(
    ("name", "data", "options", "difference"),
    [
        ("clusters", [X + np.eye(30, 5) * 1e-9], {}, "other data"),
        ("clusters", [X], {"linkage": "single"}, "other settings"),
        ("clusters", [X], {"rng": 1}, "another seed"),
        ("clusters", [X], {"relative_sizes": [1, 2]}, "other relative sizes"),
        ("clusters", [X], {"n_resamples": 3}, "more than 3 replicates"),
        ("trees", [X[::-1] - 7], {"newick": NEWICK}, "other data"),
        ("trees", [X - 7], {}, "other trees"),
        ("findings", [X[::-1], report_findings], {}, "other data"),
        ("findings", [X, report_findings], {"groups": np.arange(30) % 2}, "other groups"),
        ("findings", [X, lambda rows: {1}], {}, "other answers on the data"),
        (
            "findings",
            [X, lambda rows: report_findings(X)],
            {"n_resamples": 99},
            "the same resamples",
        ),
    ],
)
def test_different_input_is_refused(name, data, options, difference):
    with pytest.raises(ValueError, match=difference):
        reopen(VERSION_1 / f"{name}.json", *data, **options)


def test_another_analysis_or_distance_function_is_refused():
    with pytest.raises(ValueError, match="another analysis, of trees"):
        cluster_bootstrap(X, extend=VERSION_1 / "trees.json")

    def compute_distances(rows, power=1):
        return np.abs(rows[:, :, None] - rows[:, None]).mean(axis=0) ** power

    checkpoint = cluster_bootstrap(X, distance=compute_distances, n_resamples=3)
    assert (
        cluster_bootstrap(X, distance=compute_distances, n_resamples=5, extend=checkpoint).seed
        == checkpoint.seed
    )
    with pytest.raises(ValueError, match="other distances"):
        cluster_bootstrap(X, distance=partial(compute_distances, power=1.01), extend=checkpoint)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:-40], "is damaged"),
        (lambda text: text.replace('"drawn": 20', '"drawn": 21'), "is damaged"),
        (lambda text: "[1, 2]", "is damaged"),
        (lambda text: "", "is damaged"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2.*Upgrade"),
    ],
)
def test_a_corrupt_or_newer_file_raises_a_specific_error(change, message, tmp_path):
    (tmp_path / "run.json").write_text(change((VERSION_1 / "clusters.json").read_text()))
    with pytest.raises(ValueError, match=f"run.json .*{message}"):
        load_run(tmp_path / "run.json")


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError("No space left on device")

    run_analysis("clusters", n_resamples=5).save(tmp_path / "run.json")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        run_analysis("clusters", n_resamples=9).save(tmp_path / "run.json")
    assert load_run(tmp_path / "run.json").tally.drawn == 5
    assert list(tmp_path.iterdir()) == [tmp_path / "run.json"]


def test_a_run_does_not_save_over_a_longer_one(tmp_path):
    run_analysis("clusters", n_resamples=20, save=tmp_path / "run.json")
    for earlier in (None, run_analysis("clusters", n_resamples=5)):
        with pytest.raises(ValueError, match="would overwrite"):
            run_analysis("clusters", n_resamples=30, extend=earlier, save=tmp_path / "run.json")


def test_a_run_is_saved_periodically(tmp_path, monkeypatch):
    monkeypatch.setattr(multiscale_run, "SECONDS_BETWEEN_SAVES", 0)
    results = statscope.stream_cluster_bootstrap(X, n_resamples=10**8, save=tmp_path / "run.json")
    for _ in range(2):
        assert next(results).n_resamples == load_run(tmp_path / "run.json").tally.drawn
    results.close()


@pytest.mark.parametrize(
    ("error", "expected_error"), [(KeyboardInterrupt, Interrupted), (OSError, OSError)]
)
def test_a_failed_run_saves_its_partial_counts(error, expected_error, tmp_path):
    calls = iter(range(1000))

    def fail_after_limit(rows):
        if next(calls, None) is None:
            raise error
        return report_findings(rows)

    with pytest.raises(expected_error) as caught:
        multiscale_bootstrap(
            X, fail_after_limit, n_resamples=150, rng=1, save=tmp_path / "run.json"
        )
    saved_count = load_run(tmp_path / "run.json").tally.drawn
    assert 0 < saved_count < 100
    if expected_error is Interrupted:
        assert f"partial {saved_count} of 150 replicates" in repr(caught.value.result)
    finished = reopen(tmp_path / "run.json", X, report_findings, n_resamples=150)
    assert finished.table.equals(
        multiscale_bootstrap(X, report_findings, n_resamples=150, rng=1).table
    )
    assert pickle.loads(pickle.dumps(finished)).partial == ""


def test_an_unserialisable_finding_raises_a_specific_error(tmp_path):
    with pytest.raises(ValueError, match="b'x' cannot be saved"):
        multiscale_bootstrap(X, lambda rows: {b"x"}, save=tmp_path / "run.json")


def test_a_hash_depends_on_the_numbers_alone():
    cells = np.array([[0.0, np.nan], [1.0, 2.0]])
    same = np.asfortranarray([[-0.0, -np.nan], [1.0, 2.0]], ">f8")
    assert hash_arrays(cells) == hash_arrays(same) != hash_arrays(cells.ravel())
