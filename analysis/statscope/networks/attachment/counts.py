"""All that the estimators need of a growing network, by step and by bin of degrees."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from statscope.checks import FloatArray, IntArray
from statscope.errors import InputError
from statscope.networks.attachment.edges import Timeline
from statscope.networks.attachment.kernels import replay_growth

MAX_CELLS = 250_000_000  # steps × bins, at four bytes each


@dataclass(frozen=True, eq=False)
class Counts:
    """``present`` is nodes by step and bin. ``step`` and ``bin`` list gains by existing nodes."""

    bin_of_degree: IntArray
    centres: FloatArray
    present: NDArray[np.int32]
    step: IntArray
    bin: IntArray

    @property
    def n_bins(self) -> int:
        return len(self.centres)


def bin_degrees(largest: int, n_bins: int) -> IntArray:
    """The bin of each degree from 0 up. Bin g is ⌊b^g⌋ wide, for the least b that covers all."""
    if n_bins > largest:
        return np.arange(largest + 1)
    powers, low, high = np.arange(n_bins), 1.0, (largest + 1) ** (1 / (n_bins - 1))
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (low, middle) if np.floor(middle**powers).sum() > largest else (middle, high)
    return np.repeat(powers, np.floor(high**powers).astype(int))[: largest + 1]


def count_gains(timeline: Timeline, n_bins: int) -> Counts:
    node, step = timeline.gainers
    bin_of = bin_degrees(int(np.bincount(node).max()), n_bins)
    n_bins = int(bin_of[-1]) + 1
    if timeline.n_steps * n_bins > MAX_CELLS:
        raise InputError(
            f"{timeline.n_steps:,} times by {n_bins} bins would take over 1 GB. Use fewer bins, "
            f"or round the times until at most {MAX_CELLS // n_bins:,} differ."
        )
    present = np.zeros((timeline.n_steps, n_bins), np.int32)
    degree, before = np.zeros(len(timeline.labels), np.int64), np.empty_like(node)
    replay_growth(node, step, timeline.nodes_after, bin_of, degree, present, before)
    step, before = step[before >= 0], before[before >= 0]
    gaining = np.flatnonzero(np.bincount(before))
    gaining = gaining[gaining > 0]
    sizes = np.bincount(bin_of[gaining], minlength=n_bins)
    mean_logs = np.bincount(bin_of[gaining], np.log(gaining), n_bins) / np.maximum(sizes, 1)
    return Counts(bin_of, np.where(sizes, np.exp(mean_logs), 0), present, step, bin_of[before])
