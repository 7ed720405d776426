import errno
import os
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

from statscope import InputError, cluster_bootstrap, load_run, multiscale_bootstrap, reopen
from statscope.bootstrap.hypotheses import multiscale_bootstrap as multiscale_module
from statscope.io.atomic import write_atomically
from statscope.io.export import to_csv
from statscope_dashboard.cli import main

LEGACY = Path(__file__).parent / "saved_full_precision"
TABLE = pd.read_csv(LEGACY / "shortest.csv", float_precision="round_trip")


def exceeds_threshold(rows, threshold=5.0):
    return bool(rows["a"].mean() > threshold)


@pytest.fixture(scope="module")
def result():
    return cluster_bootstrap(TABLE, n_resamples=3, rng=1)


def test_only_a_saved_run_is_replaced_unless_asked(result, tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(InputError, match=r"data\.csv is not a saved run.*overwrite=True"):
        result.save(path)
    assert path.read_text() == "a,b\n1,2\n"
    result.save(path, overwrite=True)
    cluster_bootstrap(TABLE, n_resamples=3, rng=2).save(path)
    assert load_run(path).seed == 2


def test_a_full_disk_leaves_the_old_file_and_prints_the_table(tmp_path, monkeypatch):
    def raise_disk_full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    command = ["clusters", str(LEGACY / "shortest.csv"), "--replicates", "3", "--output", str(path)]
    invocation = CliRunner().invoke(main, command)
    assert invocation.exit_code == 1 and f"Cannot write {path}: No space" in invocation.stderr
    assert "se_au" in invocation.stdout
    assert path.read_text() == "old" and list(tmp_path.iterdir()) == [path]


def test_an_unwritable_output_is_refused_before_the_run(tmp_path, monkeypatch):
    def raise_read_only(**_):
        raise OSError(errno.EROFS, "Read-only file system", "a temporary name")

    monkeypatch.setattr("tempfile.TemporaryFile", raise_read_only)
    command = ["clusters", str(LEGACY / "shortest.csv"), "--output", str(tmp_path / "out.csv")]
    invocation = CliRunner().invoke(main, command)
    assert invocation.exit_code == 1 and "out.csv" in invocation.stderr and not invocation.stdout


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and permission bits")
def test_writing_follows_a_link_and_keeps_the_permissions(tmp_path):
    (target := tmp_path / "target").touch(0o600)
    (link := tmp_path / "link").symlink_to(target)
    write_atomically(link, b"new")
    assert link.is_symlink() and target.read_bytes() == b"new"
    assert target.stat().st_mode & 0o777 == 0o600


def test_an_edit_of_a_slow_hypothesis_is_refused(monkeypatch):
    clock = iter(range(0, 10**6, 10))  # every call appears to take 10 s
    monkeypatch.setattr(multiscale_module.time, "perf_counter", lambda: next(clock) + time.time())
    mean = TABLE["a"].mean()
    checkpoint = multiscale_bootstrap(
        TABLE, partial(exceeds_threshold, threshold=mean - 0.1), n_resamples=5
    )
    with pytest.raises(InputError, match="other answers on the same resamples"):
        multiscale_bootstrap(
            TABLE, partial(exceeds_threshold, threshold=mean - 0.01), extend=checkpoint
        )


@pytest.mark.parametrize("name", ["shortest", "savetxt"])
@pytest.mark.parametrize(
    ("analysis", "data"),
    [("clusters", (TABLE,)), ("trees", (-TABLE,)), ("hypotheses", (TABLE, exceeds_threshold))],
)
def test_a_run_from_the_default_float_parser_opens_and_resumes(name, analysis, data, tmp_path):
    (path := tmp_path / "run.json").write_bytes((LEGACY / f"{name}_{analysis}.json").read_bytes())
    with pytest.raises(InputError, match="other data"):
        reopen(path, data[0] * (1 + 1e-12), *data[1:])
    assert reopen(path, *data, n_resamples=8, save=path).n_resamples == 8
    assert reopen(path, *data).n_resamples == 8


def test_the_command_resumes_such_a_run_after_taking_logarithms(tmp_path):
    (path := tmp_path / "run.json").write_bytes((LEGACY / "shortest_log.json").read_bytes())
    command = ["clusters", str(LEGACY / "shortest.csv"), "--log", "--resume", str(path)]
    for count in (8, 9):
        assert CliRunner().invoke(main, [*command, "--replicates", str(count)]).exit_code == 0
        assert load_run(path).tally.drawn == count


def test_reopening_without_data_says_what_is_needed():
    with pytest.raises(InputError, match=r"reopen\(path, data, hypothesis\)"):
        reopen(LEGACY / "shortest_hypotheses.json")


def test_a_polars_frame_keeps_its_labels(result):
    frame = pl.DataFrame(TABLE.to_dict("list"))
    assert cluster_bootstrap(frame, n_resamples=3, rng=1).table.equals(result.table)
    runs = [
        multiscale_bootstrap(X, exceeds_threshold, n_resamples=5, rng=1) for X in (frame, TABLE)
    ]
    np.testing.assert_array_equal(runs[0].counts, runs[1].counts)


def test_a_missing_label_is_exported_as_an_empty_cell():
    table = pd.DataFrame({"label": pd.Series(["a", None, np.nan], dtype=object)})
    assert to_csv(table).decode("utf-8-sig").split() == [",label", "0,a", "1,", "2,"]
