"""Distributing a range of replicates between CPU threads and a GPU."""

import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import islice, tee
from typing import Any, NamedTuple

from statscope.compute.batches import DaskClient, get_thread_count, run_batches
from statscope.compute.cancellation import raise_if_cancelled, submit_cancellable

SpanFunction = Callable[[Any, int, int], Any]
"""(part, first replicate, stop) -> output. A part is, for instance, one resample size."""
SpanOutput = tuple[range, list[Any]]
"""A span of replicates, and its output for each part."""


class GpuTask(NamedTuple):
    """The GPU implementation of a span function."""

    function: SpanFunction
    batch_size: int
    hybrid: bool  # whether CPU threads also take spans


def run_spans(
    function: SpanFunction,
    parts: Sequence[Any],
    replicates: range,
    *,
    batch_size: int,
    workers: int | None,
    client: DaskClient,
    gpu: GpuTask | None,
) -> Generator[SpanOutput, None, None]:
    """Yield consecutive spans that cover ``replicates``, in order, from all devices."""
    queue = _ReplicateQueue(replicates)
    if gpu is None:
        return _run_on_device(function, parts, queue.iterate_spans(batch_size), workers, client)
    if not gpu.hybrid:
        return _run_on_device(gpu.function, parts, queue.iterate_spans(gpu.batch_size), 1)
    # One core drives the GPU, and the last GPU batch is too short to be worth splitting.
    thread_count = max(1, get_thread_count(workers) - 1)
    cpu_outputs = _run_on_device(
        function, parts, queue.iterate_spans(batch_size, reserve=gpu.batch_size), thread_count
    )
    return _run_hybrid(gpu, cpu_outputs, parts, queue)


class _ReplicateQueue:
    """A thread-safe queue from which each device takes spans of its own batch size."""

    def __init__(self, replicates: range) -> None:
        self.replicates = self._remaining = replicates
        self._lock = threading.Lock()

    def take_span(self, count: int, reserve: int = 0) -> range:
        with self._lock:
            count = max(0, min(count, len(self._remaining) - reserve))
            taken, self._remaining = self._remaining[:count], self._remaining[count:]
        return taken

    def iterate_spans(self, count: int, reserve: int = 0) -> Iterator[range]:
        return iter(partial(self.take_span, count, reserve), range(0))


def _run_on_device(
    function: SpanFunction,
    parts: Sequence[Any],
    spans: Iterator[range],
    workers: int | None,
    client: DaskClient = None,
) -> Generator[SpanOutput, None, None]:
    spans, submitted_spans = tee(spans)
    batches = ((part, span.start, span.stop) for span in submitted_spans for part in parts)
    with closing(run_batches(lambda batch: function(*batch), batches, workers, client)) as outputs:
        for span in spans:
            yield span, list(islice(outputs, len(parts)))


def _run_hybrid(
    gpu: GpuTask, cpu_outputs: Iterator[SpanOutput], parts: Sequence[Any], queue: _ReplicateQueue
) -> Generator[SpanOutput, None, None]:
    """Run on both devices. Once the queue is empty, the GPU recomputes unfinished CPU spans."""
    finished: dict[int, SpanOutput] = {}
    position, stop = queue.replicates.start, queue.replicates.stop

    def collect_cpu_outputs() -> None:
        for span, outputs in cpu_outputs:
            finished[span.start] = span, outputs

    background = ThreadPoolExecutor(1, thread_name_prefix="statscope-hybrid")
    closed = threading.Event()
    collector = submit_cancellable(background, collect_cpu_outputs, closed)
    try:
        while position < stop:
            raise_if_cancelled()
            if position in finished:
                span, outputs = finished.pop(position)
                position = span.stop
                yield span, outputs
                continue
            if collector.done():
                collector.result()  # re-raises an exception from the CPU threads
            next_finished_start = min(
                (start for start in finished.copy() if start > position), default=stop
            )
            span = (
                queue.take_span(gpu.batch_size)
                or range(position, next_finished_start)[: gpu.batch_size]
            )
            finished[span.start] = (
                span,
                [gpu.function(part, span.start, span.stop) for part in parts],
            )
    finally:
        queue.take_span(len(queue.replicates))
        closed.set()
        background.shutdown(wait=False)
