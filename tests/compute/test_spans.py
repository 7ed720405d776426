import threading
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from statscope.compute.spans import GpuTask, run_spans


def make_span_function(device, seconds=0.0):
    def list_replicates(part, first, stop):
        time.sleep(seconds)
        return [(part, index, device) for index in range(first, stop)]

    return list_replicates


def run_hybrid(on_cpu, on_gpu, replicates, sizes=(2, 10)):
    gpu = GpuTask(on_gpu, sizes[1], hybrid=True)
    return run_spans(on_cpu, "ab", replicates, batch_size=sizes[0], workers=3, client=None, gpu=gpu)


@given(
    st.builds(range, st.integers(0, 20), st.integers(20, 60)),
    st.tuples(st.integers(1, 9), st.integers(1, 9)),
    st.tuples(*[st.sampled_from([0, 1e-4, 1e-3])] * 2),
)
def test_every_replicate_comes_once_and_in_order(replicates, sizes, seconds):
    spans = list(run_hybrid(*map(make_span_function, ("cpu", "gpu"), seconds), replicates, sizes))
    assert [index for span, _ in spans for index in span] == list(replicates)
    for span, outputs in spans:
        assert [[x[:2] for x in part] for part in outputs] == [[(p, i) for i in span] for p in "ab"]


def test_the_cpu_takes_what_a_busy_gpu_leaves():
    near_end = threading.Event()

    def on_cpu(part, first, stop):
        if first >= 180:
            near_end.set()
        return "cpu"

    spans = run_hybrid(on_cpu, lambda *_: near_end.wait(30) and "gpu", range(200))
    assert 140 <= sum(len(span) for span, outputs in spans if outputs[0] == "cpu") <= 190


def test_the_gpu_does_not_wait_for_a_blocked_cpu():
    started, released = threading.Event(), threading.Event()
    spans = run_hybrid(
        lambda *_: started.set() or released.wait(30),
        lambda *_: started.wait(30) and "gpu",
        range(200),
    )
    assert {outputs[0] for _, outputs in spans} == {"gpu"}
    released.set()


def test_an_exception_on_the_cpu_is_propagated():
    with pytest.raises(ZeroDivisionError):
        list(run_hybrid(lambda *_: 1 / 0, make_span_function("gpu", 0.01), range(100_000)))
