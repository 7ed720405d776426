"""The resampling loop of every multiscale test, which counts hits per scale."""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, IntArray, as_float_array
from statscope.compute.batches import DaskClient
from statscope.compute.progress import throttle_results
from statscope.compute.spans import GpuTask, SpanOutput, run_spans
from statscope.errors import InputError

NARROW_SIZES = tuple(tenths / 10 for tenths in range(5, 15))
WIDE_SIZES = tuple(float(size) for size in 9.0 ** np.linspace(-1, 1, 13))
MAX_RESAMPLES = 100_000_000
MAX_SCALES = 100
MAX_RELATIVE_SIZE = 100

HitCounter = Callable[[int, int, int], tuple[Any, int]]
"""(resample size, first replicate, stop) -> (hits of each hypothesis, valid replicates)."""


@dataclass(frozen=True, eq=False)
class HitCounts:
    """Hit counts (hypotheses by scales) among the ``valid`` of ``drawn`` replicates per scale."""

    sizes: IntArray
    hits: IntArray
    valid: IntArray
    drawn: int

    @classmethod
    def make_empty(cls, sizes: IntArray, n_hypotheses: int) -> "HitCounts":
        return cls(sizes, np.zeros((n_hypotheses, len(sizes)), np.int64), np.zeros_like(sizes), 0)


def as_relative_sizes(relative_sizes: ArrayLike) -> FloatArray:
    """Validate the ratios m/n, and return them as an array."""
    ratios = np.atleast_1d(as_float_array(relative_sizes, "relative_sizes"))
    in_range = (ratios > 0) & (ratios <= MAX_RELATIVE_SIZE)
    if ratios.ndim != 1 or not 0 < len(ratios) <= MAX_SCALES or not in_range.all():
        raise InputError(
            f"relative_sizes must be 1 to {MAX_SCALES} numbers above 0 and at most "
            f"{MAX_RELATIVE_SIZE}, not {ratios.tolist()}."
        )
    return ratios


def compute_resample_sizes(n_rows: int, relative_sizes: ArrayLike) -> IntArray:
    """Return the distinct values of floor(n r), in ascending order."""
    ratios = as_relative_sizes(relative_sizes)
    # 45 * 1.4 is just under 63 in floating point.
    sizes = np.unique(np.floor(n_rows * ratios + 1e-7).astype(np.int64))
    if sizes[0] < 2:
        raise InputError(
            f"A relative size of {ratios.min():.3g} leaves {sizes[0]} of the {n_rows} rows. "
            f"Use relative sizes of at least {2 / n_rows:.3g}."
        )
    return sizes


def stream_hit_counts(
    count_hits: HitCounter,
    initial: HitCounts,
    n_resamples: int,
    *,
    batch_size: int,
    workers: int | None,
    client: DaskClient = None,
    gpu: GpuTask | None = None,
    tabulate: Callable[[Any], IntArray] = np.asarray,
) -> Generator[HitCounts, None, None]:
    """Extend ``initial`` to ``n_resamples`` replicates per scale, yielding partial counts.

    ``count_hits`` may run on another machine, so it must not mutate shared state. ``tabulate``
    converts its hits, such as counts by name, to an array; it runs in this process, in order.
    """
    spans = run_spans(
        count_hits,
        initial.sizes.tolist(),
        range(initial.drawn, n_resamples),
        batch_size=batch_size,
        workers=workers,
        client=client,
        gpu=gpu,
    )
    with closing(spans):
        yield from throttle_results(
            _accumulate_counts(initial, spans, tabulate), lambda counts: counts.drawn == n_resamples
        )


def _accumulate_counts(
    initial: HitCounts, spans: Iterator[SpanOutput], tabulate: Callable[[Any], IntArray]
) -> Iterator[HitCounts]:
    if initial.drawn:
        yield initial
    hits, valid = initial.hits.copy(), initial.valid.copy()
    for span, outputs in spans:
        for scale, (raw_hits, new_valid) in enumerate(outputs):
            new_hits = tabulate(raw_hits)
            if len(new_hits) > len(hits):  # a resample produced a new hypothesis
                hits = np.pad(hits, [(0, len(new_hits) - len(hits)), (0, 0)])
            hits[: len(new_hits), scale] += new_hits
            valid[scale] += new_valid
        yield HitCounts(initial.sizes, hits.copy(), valid.copy(), span.stop)


def make_size_grid(smallest: float, largest: float, count: int) -> list[float]:
    """Return evenly spaced ratios m/n; log-spaced if all are at least 1 or they span over 5x."""
    spacing = np.geomspace if smallest >= 1 or largest > 5 * smallest > 0 else np.linspace
    return list(spacing(smallest, largest, count).round(4).tolist())


def compute_proportion_error(count: ArrayLike, total: float) -> FloatArray:
    """Return the standard error of count / total, with add-one smoothing to keep it positive."""
    smoothed = (np.asarray(count) + 1) / (total + 2)
    return np.sqrt(smoothed * (1 - smoothed) / total)
