"""A complete LiNGAM fit of the sample or of resamples: order search, then pruning."""

from functools import partial
from typing import NamedTuple

import numpy as np

from statscope.checks import BoolArray, FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, run_interruptibly
from statscope.compute.jit import kernel
from statscope.networks.causal.inputs import Sample
from statscope.networks.causal.order_kernels import compute_mean_product, find_order, standardise
from statscope.networks.causal.pruning_kernels import prune_edges

LONG_FIT_OPERATIONS = 2 * 10**8  # rows × columns³, which takes about 0.2 s


class Fits(NamedTuple):
    """Orders, and coefficients by (fit, group, effect, cause) in the data's units."""

    orders: IntArray
    pruned: FloatArray
    unpruned: FloatArray
    valid: BoolArray


def fit_rows(sample: Sample, resamples: IntArray, order: IntArray | None = None) -> Fits:
    """Fit each row of ``resamples``: row indices sorted by group, with the same group sizes.

    BIC always uses the original sample size. With the resample size, the event "this edge is kept"
    would depend on the scale, and the multiscale bootstrap needs one fixed event.
    """
    count, p = len(resamples), len(sample.columns)
    bounds = (resamples[0] < sample.bounds[:, None]).sum(axis=1)
    orders = np.empty((count, p), np.int64) if order is None else np.tile(order, (count, 1))
    effects = np.zeros((count, len(sample.sizes), 2, p, p))
    valid = np.zeros(count, bool)
    run_interruptibly(
        partial(
            _fit_resamples,
            sample.scaled,
            resamples,
            bounds,
            sample.sizes,
            order is None,
            orders,
            effects,
            valid,
        ),
        is_long=resamples.size * p**3 > LONG_FIT_OPERATIONS,
    )
    effects *= sample.units[:, None] / sample.units
    return Fits(orders, effects[:, :, 0], effects[:, :, 1], valid)


@kernel
def _fit_resamples(
    values: FloatArray,
    resamples: IntArray,
    bounds: IntArray,
    sizes: IntArray,
    search_order: bool,
    orders: IntArray,
    effects: FloatArray,
    valid: BoolArray,
    stop_flag: StopFlag,
) -> None:
    p, groups = len(values), len(sizes)
    z = np.empty((p, resamples.shape[1]))
    correlation, deviation = np.empty((groups, p, p)), np.empty((groups, p))
    for fit in range(len(resamples)):
        for i in range(p):
            for slot in range(z.shape[1]):
                z[i, slot] = values[i, np.uint64(resamples[fit, slot])]
            for g in range(groups):
                x = z[i, bounds[g] : bounds[g + 1]]
                deviation[g, i] = standardise(x)
                for j in range(i + 1):
                    rho = compute_mean_product(x, z[j, bounds[g] : bounds[g + 1]])
                    correlation[g, i, j] = correlation[g, j, i] = rho
        if search_order:
            find_order(z, bounds, orders[fit], stop_flag)
        valid[fit] = True
        for g in range(groups):
            if not prune_edges(
                correlation[g], deviation[g], orders[fit], sizes[g], effects[fit, g]
            ):
                valid[fit] = False
