import signal
import threading

import joblib
import numpy as np
import pytest

import statscope
from statscope.bootstrap.clusters import distance_kernels, gram_kernels
from statscope.bootstrap.clusters.distances import BuiltInDistance
from statscope.compute.batches import get_thread_count, run_batches
from statscope.compute.cancellation import Cancelled, cancel_on, raise_if_cancelled
from statscope.compute.interrupts import is_stopped, run_interruptibly
from statscope.compute.jit import kernel
from statscope.networks.graphical import kernels as graphical_kernels

TIMEOUT_SECONDS = 60
X = np.random.default_rng(0).normal(-5, 1, (40, 6))


@kernel
def spin_until_stopped(stop_flag):
    while not is_stopped(stop_flag):
        pass


def wait_for_cancellation(started, stopped):
    started.set()
    try:
        for _ in range(100 * TIMEOUT_SECONDS):
            raise_if_cancelled()
            stopped.wait(0.01)
    except Cancelled:
        stopped.set()
        raise


@pytest.mark.parametrize("workers", [1, 2])
def test_cancellation_reaches_the_threads_of_a_run(workers):
    event, stopped = threading.Event(), threading.Event()
    with cancel_on(event), pytest.raises(Cancelled):
        list(run_batches(lambda _: wait_for_cancellation(event, stopped), [0], workers))
    assert stopped.is_set()


def test_closing_a_run_cancels_the_batches_in_progress():
    started, stopped = threading.Event(), threading.Event()

    def run_batch(batch):
        return wait_for_cancellation(started, stopped) if batch else started.wait(TIMEOUT_SECONDS)

    outputs = run_batches(run_batch, range(2), workers=2)
    next(outputs)
    outputs.close()
    assert stopped.is_set()


@pytest.mark.parametrize("error", [Cancelled, KeyboardInterrupt])
def test_a_kernel_stops_in_the_middle_of_a_call(error, request):
    # A shell's background job starts with SIGINT ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, handler))
    event, returned = threading.Event(), threading.Event()

    def run(stop_flag):
        event.set() if error is Cancelled else signal.raise_signal(signal.SIGINT)
        spin_until_stopped(stop_flag)
        returned.set()

    with cancel_on(event), pytest.raises(error):
        run_interruptibly(run)
    assert returned.wait(TIMEOUT_SECONDS)


def test_the_long_kernels_do_no_work_once_stopped():
    stop_flag, precision = np.ones(1, np.uint8), np.zeros((6, 6))
    graphical_kernels.solve(np.corrcoef(X.T), np.zeros((6, 6)), 1e-8, precision, stop_flag)
    assert not precision.any()
    for name, fill in [
        ("correlation", distance_kernels.compute_moment_distances),
        ("manhattan", distance_kernels.compute_direct_distances),
    ]:
        distances = np.zeros((8, 8))
        fill(
            BuiltInDistance(X, name, 2).table, np.ones(40), distances, np.zeros((6, 32)), stop_flag
        )
        assert not distances.any()


def test_a_batch_of_a_users_function_stops_between_calls():
    event, calls = threading.Event(), []

    def hypothesis(rows):
        calls.append(None)
        if len(calls) == 55:  # after the data and the probes
            event.set()
        return rows.mean() > -5

    with cancel_on(event), pytest.raises(Cancelled):
        statscope.multiscale_bootstrap(X, hypothesis)
    assert len(calls) == 55


def test_the_default_thread_count_respects_a_cpu_quota(monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert get_thread_count(None) == joblib.cpu_count() == 1


@pytest.mark.parametrize("host_lanes", [4, 8])
def test_a_table_is_padded_for_the_widest_vectors_on_every_host(host_lanes, monkeypatch):
    monkeypatch.setattr(gram_kernels, "LANES", host_lanes)
    widths = [BuiltInDistance(X[:, :p], "correlation", 2).table.centred.shape[1] for p in (3, 6)]
    assert widths == [8, 8]
