"""The multiscale double bootstrap for any region, given as an indicator and a projection."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from statscope.bootstrap.extrapolation import evaluate_taylor_series
from statscope.bootstrap.regions.exact import BOOTSTRAP_METHODS
from statscope.bootstrap.regions.result import RegionResult
from statscope.checks import FloatArray
from statscope.compute.batches import DaskClient
from statscope.compute.cancellation import raise_if_cancelled
from statscope.compute.devices import GPU_DEVICES
from statscope.compute.gpu import limit_batch_size
from statscope.compute.normal import compute_normal_density
from statscope.compute.progress import accumulate_results
from statscope.compute.rng import Purpose, draw_uniforms
from statscope.compute.spans import GpuTask, run_spans
from statscope.errors import InputError

INNER_DRAWS = 10_000
OUTER_PER_REPEAT = 250
DRAWS = {Purpose.INNER_NOISE: INNER_DRAWS, Purpose.OUTER_NOISE: OUTER_PER_REPEAT}
MIN_REPEATS = 4  # fewer give no usable standard error
INNER_CHUNK = 200
POINT_COPIES = 6  # an estimate of the temporary arrays that `contains` allocates
MIN_CROSSING_COUNT = 10


@dataclass(frozen=True)
class Region:
    """Any hypothesis about the mean of y ~ N(μ, I). Whiten the data first.

    Parameters
    ----------
    contains : callable
        Maps an array of points, shape (count, dimension), to one boolean per point.
    project : callable
        Maps one point to the nearest point of the boundary.

    Examples
    --------
    >>> half_plane = Region(lambda points: points[:, 1] <= 0, lambda y: [y[0], 0])
    >>> half_plane.holds(np.array([[0.0, -1.0], [0.0, 1.0]])).tolist()
    [True, False]
    """

    contains: Callable[[FloatArray], ArrayLike]
    project: Callable[[FloatArray], ArrayLike]

    def holds(self, points: Any, xp: Any = np) -> Any:
        """Apply ``contains`` over any leading axes.

        Parameters
        ----------
        points : array, shape (..., dimension)
        xp : module, default numpy
            NumPy or CuPy.

        Returns
        -------
        array of bool, shape (...)

        Raises
        ------
        InputError
            If ``contains`` does not return one value per point.
        """
        flat = points.reshape(-1, points.shape[-1])
        inside = xp.asarray(self.contains(flat), bool)
        if inside.shape != (len(flat),):
            raise InputError(
                f"contains returned shape {inside.shape} for {len(flat)} points. "
                "It must give one truth value per row."
            )
        return inside.reshape(points.shape[:-1])


def stream_monte_carlo_test(
    y: FloatArray,
    region: Region,
    scales: FloatArray,
    n_resamples: int,
    seed: int,
    workers: int | None,
    device: str,
    client: DaskClient,
) -> Iterator[RegionResult]:
    """Pool independent repeats. Errors come from their jackknife, since scales share draws."""
    projection = np.asarray(region.project(y.copy()), float)
    if projection.shape != y.shape or not np.isfinite(projection).all():
        raise InputError(f"project must return {len(y)} finite numbers, not {projection}.")
    distance = float(np.linalg.norm(y - projection)) * (-1 if region.holds(y[None])[0] else 1)
    total = max(MIN_REPEATS, -(-n_resamples // OUTER_PER_REPEAT))
    run_repeats = partial(_run_repeats, y, projection, region, seed)
    gpu = (
        _make_gpu_task(run_repeats, region, y, device == "hybrid")
        if device in GPU_DEVICES
        else None
    )
    spans = run_spans(
        partial(run_repeats, np, INNER_CHUNK), [scales], range(total),
        batch_size=1, workers=workers, client=client, gpu=gpu,
    )  # fmt: skip

    def build_result(repeats: list[FloatArray]) -> RegionResult:
        result = _pool_repeats(np.array(repeats), scales, y, projection, distance, seed, total)
        return replace(result, device=device)

    with closing(spans):
        repeats = (repeat for _, (batch,) in spans for repeat in batch)
        for result in accumulate_results(repeats, total, build_result, MIN_REPEATS):
            for note in result.notes if result.progress == 1 else ():
                warnings.warn(note, stacklevel=2)
            yield result


def _make_gpu_task(
    run_repeats: Callable[..., Any], region: Region, y: FloatArray, hybrid: bool
) -> GpuTask:
    """Draw the noise on the CPU, where it is cheap, and evaluate ``contains`` on the GPU."""
    import cupy

    try:
        region.holds(cupy.asarray(y[None]), cupy)
    except (TypeError, AttributeError, NotImplementedError) as error:
        raise InputError(
            f"contains does not take CuPy arrays: {error}. Write it with arithmetic and NumPy's "
            "functions, and convert its constant arrays with np.asarray(a, like=points). Or use "
            "the device 'cpu'."
        ) from error
    draw_bytes = 8 * len(y)
    chunk = limit_batch_size(
        INNER_DRAWS,
        bytes_per_item=POINT_COPIES * OUTER_PER_REPEAT * draw_bytes,
        fixed_bytes=(3 + POINT_COPIES) * INNER_DRAWS * draw_bytes,
    )
    return GpuTask(partial(run_repeats, cupy, chunk), 1, hybrid)


def _run_repeats(
    y: FloatArray,
    centre: FloatArray,
    region: Region,
    seed: int,
    xp: Any,
    chunk_size: int,
    scales: FloatArray,
    first: int,
    stop: int,
) -> list[FloatArray]:
    """Each repeat's BP and DBP at each scale, from fresh inner and outer draws."""
    repeats = []
    for index in range(first, stop):
        inner, outer = (
            xp.asarray(ndtri(draw_uniforms(seed, index, purpose, (count, len(y)))))
            for purpose, count in DRAWS.items()
        )
        points = xp.asarray(y), xp.asarray(centre) + outer
        proportions = [
            _estimate_bp_and_dbp(region, *points, s * inner, xp, chunk_size)
            for s in np.sqrt(scales).tolist()
        ]
        repeats.append(np.transpose(proportions))
    return repeats


def _estimate_bp_and_dbp(
    region: Region, y: Any, outer: Any, noise: Any, xp: Any, chunk_size: int
) -> tuple[float, float]:
    observed = int(region.holds(y + noise, xp).sum())
    # Only the comparison with the observed count matters, and most points decide it early.
    counts, undecided = xp.zeros(len(outer), np.int64), xp.arange(len(outer))
    for first in range(0, INNER_DRAWS, chunk_size):
        raise_if_cancelled()
        chunk = noise[first : first + chunk_size]
        counts[undecided] += region.holds(outer[undecided][:, None] + chunk, xp).sum(axis=1)
        remaining = INNER_DRAWS - first - len(chunk)
        undecided = undecided[
            (counts[undecided] <= observed) & (counts[undecided] + remaining >= observed)
        ]
        if not len(undecided):
            break
    return observed / INNER_DRAWS, int((1 + xp.sign(observed - counts)).sum()) / len(outer) / 2


def _pool_repeats(
    repeats: FloatArray,
    scales: FloatArray,
    y: FloatArray,
    projection: FloatArray,
    distance: float,
    seed: int,
    total: int,
) -> RegionResult:
    count = len(repeats)
    pooled = repeats.mean(axis=0)
    p_values, derivatives, psi = _estimate_p_values(pooled, scales, count)
    jackknife = [
        _estimate_p_values((count * pooled - repeat) / (count - 1), scales, count)[0]
        for repeat in repeats
    ]
    errors = np.sqrt((count - 1) * np.var(jackknife, axis=0))
    min_crossings = np.minimum(pooled[0], 1 - pooled[0]).min() * INNER_DRAWS
    note = (
        f"At one scale only {min_crossings:.1f} of {INNER_DRAWS:,} resamples of y cross the "
        "boundary, so these p-values are unreliable. Use smaller relative sizes."
    )
    bp, au2, au3, dbp, dau = p_values.tolist()
    return RegionResult(
        y, bp, au2, au3, dbp, dau,
        distance=distance,
        curvature=float(derivatives[0] - distance),
        projection=projection,
        centre=projection,
        psi=pd.Series(psi, pd.Index(scales, name="scale")),
        derivatives=derivatives,
        errors=dict(zip(BOOTSTRAP_METHODS, errors.tolist(), strict=True)),
        seed=seed,
        progress=count / total,
        notes=(note,) if min_crossings < MIN_CROSSING_COUNT else (),
    )  # fmt: skip


def _estimate_p_values(
    proportions: FloatArray, scales: FloatArray, repeats: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    min_proportion = 0.5 / repeats / np.array([[INNER_DRAWS], [OUTER_PER_REPEAT]])
    bp, dbp = np.clip(proportions, min_proportion, 1 - min_proportion)
    psi, q = -np.sqrt(scales) * ndtri(bp), -ndtri(dbp)
    precision = compute_normal_density(ndtri(bp)) / np.sqrt(scales * bp * (1 - bp))
    derivatives = np.polynomial.polynomial.polyfit(scales - 1, psi, 2, w=precision) * [1, 1, 2]
    line = np.polynomial.polynomial.polyfit(scales - 1, q, 1)
    unit_scale_index = np.flatnonzero(scales == 1)[0]
    z = [
        psi[unit_scale_index],
        *(evaluate_taylor_series(derivatives, -1, k) for k in (2, 3)),
        q[unit_scale_index],
        evaluate_taylor_series(line, -1, 2),
    ]
    return ndtr(-np.array(z)), derivatives, psi
