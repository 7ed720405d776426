"""Test whether the mean of one normal observation lies in a region."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr

from statscope.bootstrap.regions.exact import BOOTSTRAP_METHODS, ExactRegion
from statscope.bootstrap.regions.monte_carlo import Region, stream_monte_carlo_test
from statscope.bootstrap.regions.result import RegionResult
from statscope.bootstrap.resampling import as_relative_sizes
from statscope.checks import FloatArray, as_float_array, check_integer, check_number
from statscope.compute.batches import DaskClient
from statscope.compute.devices import choose_device
from statscope.compute.progress import run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.errors import InputError

CURVE_SCALES = np.linspace(0.1, 3, 30)
RELATIVE_SIZES = (2, 4 / 3, 1, 2 / 3, 1 / 2)
MAX_OUTER_RESAMPLES = 1_000_000
MAX_SHIFT = 5


def region_test(
    y: ArrayLike,
    region: ExactRegion | Region,
    *,
    shift: float = 0.0,
    n_resamples: int = 10_000,
    relative_sizes: ArrayLike = RELATIVE_SIZES,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
    progress: bool | None = None,
) -> RegionResult:
    """Test that the mean of y ~ N(μ, I) lies in ``region``.

    Parameters
    ----------
    y : array, shape (dimension,)
        The observation.
    region : Hyperbola, Cone, Sphere or Region
        The first three are computed without random numbers, a `Region` by Monte Carlo.
    shift : float, default 0.0
        An error added to a hyperbola's projection, in u, to study its effect on DBP and DAU.
    n_resamples : int, default 10000
        Monte Carlo only, like the options below: outer resamples, rounded up to repeats of 250 and
        to at least 1,000. Each repeat has 10,000 inner resamples per scale.
    relative_sizes : array, default (2, 4/3, 1, 2/3, 1/2)
        The values of 1/σ². The value 1 is always added.
    rng, workers, device, client, progress
        As in `cluster_bootstrap`. On a GPU, ``contains`` is given CuPy arrays.

    Returns
    -------
    RegionResult

    Raises
    ------
    InputError
        If ``y`` does not match the region, an option is invalid, or a function of a `Region`
        returns the wrong shape.

    References
    ----------
    Shimodaira (2014), Journal of Multivariate Analysis 130, 208-223.

    Examples
    --------
    >>> from statscope import Cone
    >>> result = region_test([0.5**0.5, (8 / 3) ** 0.5], Cone())
    >>> print(f"{result.bp:.3f} {result.dau:.3f}")
    0.020 0.069
    """
    results = stream_region_test(
        y,
        region,
        shift=shift,
        n_resamples=n_resamples,
        relative_sizes=relative_sizes,
        rng=rng,
        workers=workers,
        device=device,
        client=client,
    )
    return (
        run_to_completion(results, progress, "Resampling")
        if isinstance(region, Region)
        else next(results)
    )


def stream_region_test(
    y: ArrayLike,
    region: ExactRegion | Region,
    *,
    shift: float = 0.0,
    n_resamples: int = 10_000,
    relative_sizes: ArrayLike = RELATIVE_SIZES,
    rng: Rng = None,
    workers: int | None = None,
    device: str = "auto",
    client: DaskClient = None,
) -> Iterator[RegionResult]:
    """Yield partial results of `region_test`, which documents the parameters and errors.

    Yields
    ------
    RegionResult
        The result of the repeats so far. The last is complete; an exact region has only one.

    Examples
    --------
    >>> from statscope import Cone
    >>> [result.progress for result in stream_region_test([0, 1], Cone())]
    [1.0]
    """
    point = as_float_array(y, "y")
    if point.ndim != 1 or not len(point) or not np.isfinite(point).all():
        raise InputError(f"y must be one row of finite numbers, not {point.tolist()}.")
    shift = check_number(shift, "shift", -MAX_SHIFT, MAX_SHIFT)
    if isinstance(region, ExactRegion):
        choose_device(device, client, "This region is computed exactly, with nothing to resample.")
        yield _run_exact_test(point, region, shift)
        return
    if not isinstance(region, Region):
        raise InputError(f"region must be a Hyperbola, Cone, Sphere or Region, not {region!r}.")
    if shift:
        raise InputError("shift needs a known boundary. Add it in this region's project instead.")
    scales = np.union1d(1 / as_relative_sizes(relative_sizes), 1.0)
    if len(scales) < 3:
        raise InputError(f"relative_sizes needs two values besides 1, not {relative_sizes!r}.")
    n_resamples = check_integer(n_resamples, "n_resamples", 1, MAX_OUTER_RESAMPLES)
    device = choose_device(device, client)
    yield from stream_monte_carlo_test(
        point, region, scales, n_resamples, to_seed(rng), workers, device, client
    )


def draw_replicates(y: ArrayLike, scale: float, *, count: int = 500, rng: Rng = 0) -> FloatArray:
    """Bootstrap replicates Y* ~ N(y, σ² I), with σ² = ``scale``, to draw around y."""
    centre = np.asarray(y, float)
    noise = np.random.default_rng(to_seed(rng)).normal(size=(count, len(centre)))
    return centre + np.sqrt(check_number(scale, "scale", 0)) * noise


def _run_exact_test(y: FloatArray, region: ExactRegion, shift: float) -> RegionResult:
    region.check_dimension(len(y))
    points = y[None]
    projection, distance = region.project(points), float(region.signed_distance(points)[0])
    if region.is_saturated(points):
        z = dict.fromkeys(BOOTSTRAP_METHODS, np.array([distance]))
        psi, derivatives = np.full(len(CURVE_SCALES), distance), np.array([distance, 0, 0])
        notes: tuple[str, ...] = (
            "BP is too near 0 or 1 to extrapolate; the curvature is ignored.",
        )
    else:
        z = {method: region.method_z(method, points, shift) for method in BOOTSTRAP_METHODS}
        psi, derivatives = region.psi(points, CURVE_SCALES)[0], region.psi_derivatives(points)[:, 0]
        notes = ()
    z |= region.reference_z(points)
    p = {method: float(ndtr(-value[0])) for method, value in z.items()}
    return RegionResult(
        y, p["bp"], p["au2"], p["au3"], p["dbp"], p["dau"],
        mc=p.get("mc"),
        exact=p.get("exact"),
        distance=distance,
        curvature=float(region.compute_curvature(projection)[0]),
        projection=projection[0],
        centre=region.centre(points, shift)[0],
        psi=pd.Series(psi, pd.Index(CURVE_SCALES, name="scale")),
        derivatives=derivatives,
        notes=notes,
    )  # fmt: skip
