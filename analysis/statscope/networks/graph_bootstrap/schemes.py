"""The schemes: their replicates, standard errors and intervals."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.special import gammaincinv, ndtri

from statscope.checks import FloatArray, check_choice, check_number
from statscope.errors import InputError
from statscope.networks.graph_bootstrap.kernels import LANES, draw_block
from statscope.networks.graph_bootstrap.measures import Statistic

SCHEMES = {
    "jackknife": "Node jackknife",
    "nodes": "Node bootstrap",
    "weighted-edges": "Weighted edges",
    "merged-edges": "Merged edges",
}
INTERVALS = ("normal", "percentile")
FEW_TRIANGLES = 2  # with more, the jackknife reaches past the Poisson limit by itself
MAX_RESAMPLES = 1_000_000
SMALL_NETWORK = 4096  # edges; below this, wider blocks still fit the cache and save calls


def resolve_schemes(scheme: str | Sequence[str]) -> list[str]:
    names = list(SCHEMES) if scheme == "all" else [scheme] if isinstance(scheme, str) else scheme
    if not len(names):
        raise InputError(f"scheme is empty. Choose from {list(SCHEMES)}.")
    return [check_choice(name, "scheme", SCHEMES) for name in dict.fromkeys(names)]


def split_blocks(statistic: Statistic, indices: range) -> list[range]:
    """Replicates, cut into the blocks that `resample` takes."""
    width = LANES * (4 if len(statistic.network.ends) < SMALL_NETWORK else 1)
    return [indices[start : start + width] for start in range(0, len(indices), width)]


def resample(
    statistic: Statistic, schemes: Iterable[str], seed: int, block: range
) -> dict[str, FloatArray]:
    """These replicates of the bootstrap schemes. The two edge schemes share their draws."""
    network, drawn, values = statistic.network, {}, {}
    for scheme in schemes:
        size = len(network.nodes if scheme == "nodes" else network.ends)
        if size not in drawn:
            drawn[size] = np.empty((size, len(block)), np.uint8)
            draw_block(seed, block.start, drawn[size])
        counts = (drawn[size] > 0).view(np.uint8) if scheme == "merged-edges" else drawn[size]
        values[scheme] = statistic.evaluate_resamples(scheme, counts)
    return values


def rescale_jackknife(estimate: float, left_out: FloatArray) -> FloatArray:
    """Leave-one-out values about the estimate, spread so that their SD is the jackknife's SE."""
    n = len(left_out)
    return estimate + (left_out - left_out.mean()) * (n - 1) / np.sqrt(n)


def compute_moments(replicates: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The mean and SD along the last axis, of the values that are defined."""
    count = np.isfinite(replicates).sum(axis=-1)
    count = np.where(count > 1, count, np.nan)
    mean = np.nansum(replicates, axis=-1) / count
    return mean, np.sqrt(np.nansum((replicates - mean[..., None]) ** 2, axis=-1) / (count - 1))


def get_interval_type(scheme: str, interval: str) -> str:
    """The jackknife has no percentiles, and so always gives a normal interval."""
    check_choice(interval, "interval", INTERVALS)
    return "normal" if scheme == "jackknife" else interval


def compute_limits(
    scheme: str,
    estimate: float | FloatArray,
    replicates: FloatArray,
    tally: FloatArray,
    level: float,
    interval: str,
) -> FloatArray:
    """The lower and upper limits, from replicates and (triangles, triples) along the last axis."""
    tail = (1 - check_number(level, "level", 0.5, 0.999)) / 2
    if get_interval_type(scheme, interval) == "percentile":
        return _compute_percentiles(replicates, tail)
    reach = -ndtri(tail) * compute_moments(replicates)[1]
    lower, upper = estimate - reach, estimate + reach
    if scheme == "jackknife":
        # No scheme can make a triangle, so a graph with none would get the interval [0, 0].
        triangles, triples = tally.T
        poisson = 3 * gammaincinv(triangles + 1, 1 - tail) / triples
        upper = np.where(triangles <= FEW_TRIANGLES, np.maximum(upper, poisson), upper)
    return np.array([lower, upper])


def _compute_percentiles(replicates: FloatArray, tail: float) -> FloatArray:
    # np.nanquantile would loop over the rows in Python.
    ordered = np.sort(replicates)
    last = np.maximum(np.isfinite(ordered).sum(axis=-1, keepdims=True) - 1, 0)
    places = last * np.array([tail, 1 - tail])
    below, above = (
        np.take_along_axis(ordered, rounded(places).astype(int), -1)
        for rounded in (np.floor, np.ceil)
    )
    return (below + (above - below) * (places % 1)).T
