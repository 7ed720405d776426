"""Newman's and Jeong's estimators, and the log-log slope that sums up a curve."""

import numpy as np
from scipy.special import stdtrit

from statscope.checks import FloatArray
from statscope.networks.attachment.counts import Counts
from statscope.networks.attachment.edges import Timeline

MIN_POINTS = 3  # for a slope with an interval


def estimate_newman(counts: Counts) -> tuple[FloatArray, FloatArray]:
    """The mean of N_t m_tg / n_tg over the steps that have such nodes, and its plain sum."""
    present = counts.present
    rates = present.sum(axis=1)[counts.step] / present[counts.step, counts.bin]
    total = np.bincount(counts.bin, rates, counts.n_bins).astype(float)
    return total / np.maximum(np.count_nonzero(present, axis=0), 1), total


def estimate_jeong(timeline: Timeline, counts: Counts) -> FloatArray:
    """Later gains per node, by the degree that it had after three quarters of the steps."""
    frozen = min(round(0.75 * timeline.n_steps), timeline.n_steps - 2)
    (node, step), existing = timeline.gainers, timeline.nodes_after[frozen]
    bins = counts.bin_of_degree[np.bincount(node[step <= frozen], minlength=existing)]
    gains = np.bincount(bins[node[(step > frozen) & (node < existing)]], minlength=counts.n_bins)
    return gains / np.maximum(counts.present[frozen + 1], 1)


def compute_slope_contrast(degree: FloatArray, weight: FloatArray) -> FloatArray:
    """The c for which c · log A is the weighted slope of log A on log k, leaving out k = 0."""
    weight = weight * (degree > 0)
    x = np.log(np.maximum(degree, 1))
    x -= np.average(x, weights=weight)
    return weight * x / (weight @ x**2)


def fit_slope(degree: FloatArray, attachment: FloatArray) -> tuple[float, float] | None:
    """The plain log-log slope and its 95% margin of error, if enough bins have both values."""
    used = (degree > 0) & (attachment > 0)
    if used.sum() < MIN_POINTS:
        return None
    x, y = (values - values.mean() for values in np.log([degree[used], attachment[used]]))
    estimate, freedom = (x @ y) / (x @ x), used.sum() - 2
    error = np.linalg.norm(y - estimate * x) / np.sqrt(freedom * (x @ x))
    return estimate, stdtrit(freedom, 0.975) * error
