import os
import socket
import threading
import time
from functools import partial
from pathlib import Path

import dask
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from distributed import Client, LocalCluster

import statscope
import statscope_data
from statscope import multiscale_bootstrap
from statscope.compute.batches import run_batches
from statscope_dashboard.cli import main

X = np.random.default_rng(0).normal(size=(40, 6))


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    loopback = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, scheduler_kwargs=loopback, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_batches_come_back_in_order_from_other_processes(client):
    outputs = list(run_batches(lambda k: (k, os.getpid()), range(500), None, client))
    assert [k for k, _ in outputs] == list(range(500))
    assert os.getpid() not in {pid for _, pid in outputs}


def test_findings_from_different_workers_are_merged(client):
    def report_findings(rows):
        return {("largest", int(rows.mean(axis=0).argmax())), frozenset(rows[:2, 0].round())}

    local, remote = (
        multiscale_bootstrap(X, report_findings, n_resamples=60, rng=1, client=c)
        for c in (None, client)
    )
    assert len(local.hypotheses) > 10
    assert local.table.equals(remote.table)


def list_resampling_functions():
    orthant = statscope.Region(lambda points: (points <= 0).all(axis=1), lambda y: np.minimum(y, 0))
    karate, matching = statscope_data.load("karate"), statscope.simulate_matching(rng=1)
    return [
        partial(statscope.cluster_bootstrap, X),
        partial(statscope.tree_test, -np.abs(X), n_resamples=600),
        partial(statscope.region_test, [0.5], orthant, n_resamples=1000, relative_sizes=[0.5, 2]),
        partial(statscope.graph_bootstrap, karate, scheme="all", n_resamples=100),
        partial(statscope.graph_bootstrap, karate, statistic=lambda graph: graph.sum()),
        partial(statscope.graph_coverage, statscope.RandomGraph(20), n_graphs=10, n_resamples=10),
        partial(statscope.matching_validation, matching.domains, matching.links, n_resamples=4),
        partial(statscope.direction_study, generators=["linear"], n_resamples=4),
        partial(statscope.paradox, n=50, n_resamples=4),
    ]


@pytest.mark.parametrize("run", list_resampling_functions(), ids=lambda run: run.func.__name__)
def test_a_cluster_gives_the_single_machines_result(client, run, monkeypatch):
    submitted, submit = [], client.submit
    monkeypatch.setattr(client, "submit", lambda *a, **k: submitted.append(a) or submit(*a, **k))
    local, remote = run(rng=1), run(rng=1, client=client)
    pd.testing.assert_frame_equal(remote.table, local.table, check_exact=True)
    assert len(submitted) > 1


def test_data_reach_each_worker_once(client):
    class Data:
        def __init__(self):
            self.arrival = (os.getpid(), time.time_ns())

        def __reduce__(self):
            return type(self), ()

    data = Data()
    arrivals = set(run_batches(lambda _: time.sleep(0.02) or data.arrival, range(60), None, client))
    assert len(arrivals) == len({pid for pid, _ in arrivals}) == 2


def test_closing_a_run_frees_the_cluster(client):
    outputs = run_batches(time.sleep, [0.01] * 100_000, None, client)
    next(outputs)
    assert client.futures
    outputs.close()
    deadline = time.monotonic() + 30
    while client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)):
        assert time.monotonic() < deadline


def test_a_command_takes_a_scheduler(client, tmp_path):
    pd.DataFrame(X, columns=list("abcdef")).to_csv(tmp_path / "in.csv", index=False)
    command = ["clusters", str(tmp_path / "in.csv"), "--seed", "1"]
    local = CliRunner().invoke(main, command).stdout
    remote = CliRunner().invoke(main, [*command, "--scheduler", client.scheduler.address]).stdout
    assert remote == local.replace("device cpu", "device dask") != local

    with socket.socket() as reserved, dask.config.set({"distributed.comm.timeouts.connect": 0.2}):
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        invocation = CliRunner().invoke(main, [*command, "--scheduler", address])
    assert invocation.exit_code == 1
    assert f"No Dask scheduler answers at {address}" in invocation.stderr


def test_unsupported_cluster_input_raises_a_specific_error(client):
    lock = threading.Lock()
    with pytest.raises(ValueError, match="cannot be sent to the workers"):
        multiscale_bootstrap(X, lambda rows: lock.locked(), client=client)
    with pytest.raises(ValueError, match="another shape"):
        multiscale_bootstrap(X, lambda rows: rows[:, 0] > 0, client=client)
    with pytest.raises(ValueError, match=r"must be a distributed\.Client"):
        multiscale_bootstrap(X, lambda rows: True, client="a name")
    with pytest.raises(ValueError, match="runs on its CPUs"):
        statscope.cluster_bootstrap(X, client=client, device="gpu")


def test_batches_of_a_killed_worker_are_recomputed(client, tmp_path: Path):
    main_pid, calls = os.getpid(), []

    def has_positive_mean(rows):
        calls.append(None)
        if os.getpid() != main_pid and len(calls) > 300:
            try:
                (tmp_path / "died").touch(exist_ok=False)
                os._exit(1)
            except FileExistsError:
                pass
        return rows.mean(axis=0) > 0

    remote = multiscale_bootstrap(X, has_positive_mean, n_resamples=300, rng=1, client=client)
    assert (tmp_path / "died").exists()
    local = multiscale_bootstrap(X, has_positive_mean, n_resamples=300, rng=1)
    assert remote.counts.tolist() == local.counts.tolist()
    assert (local.device, remote.device) == ("cpu", "dask")
