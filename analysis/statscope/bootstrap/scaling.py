"""Fitting the scaling law to hit counts: AU, BP and SI, with a diagnostic status for each fit."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import betaincinv, ndtri

from statscope.bootstrap.extrapolation import evaluate_taylor_series
from statscope.bootstrap.narrow_model import (
    MIN_SCALES,
    ModelEstimates,
    find_usable_scales,
    fit_narrow,
)
from statscope.bootstrap.resampling import as_relative_sizes, compute_proportion_error
from statscope.bootstrap.wide_models import MODELS, fit_wide
from statscope.checks import BoolArray, FloatArray, as_float_array, check_choice
from statscope.checks.tables import fill_masked
from statscope.compute.normal import compute_normal_density
from statscope.errors import InputError
from statscope.results import PrintableResult

FITS: dict[str, Callable[[FloatArray, FloatArray, FloatArray, BoolArray], ModelEstimates]] = {
    "narrow": fit_narrow,
    "binomial": partial(fit_wide, models=MODELS[1:2]),
    "wide": fit_wide,
}
POOR_FIT_LEVEL = 0.001
SPARSE_COUNT = 10  # a fit with fewer hits (or misses) than this at every scale is unreliable
LIMIT_PROPORTION = 0.95
P_VALUES = ["au", "bp", "si"]
ERRORS = ["se_au", "se_bp", "se_si"]
DIAGNOSTICS = ["distance", "curvature", "pchi", "model", "bound", "status"]


@dataclass(frozen=True, repr=False, eq=False)
class ScalingFit(PrintableResult):
    """Support for a hypothesis, or for several: each field is then an array.

    Attributes
    ----------
    au, bp, si : float
        The approximately unbiased, bootstrap and selective probabilities. Large values support.
        SI conditions on the selection: it can support only a hypothesis that holds in the data,
        and refute only one that does not.
    se_au, se_bp, se_si : float
        Their Monte Carlo standard errors.
    distance, curvature : float
        Intercept and slope of the tangent to ψ at σ² = 1; pvclust's v and c.
    pchi : float
        The p-value of the curve's fit. Small means poor.
    model : str
        The model with the best AIC.
    bound : float
        Only where no curve was fitted because almost no or almost all replicates were hits.
        AU and SI are then at their limit, 0 or 1; BP is the raw proportion, within ``bound``
        of that limit with 95% confidence. The standard errors are half the bound.
    status : str
        "ok", "poor fit", "sparse", "near 0" or "near 1" (see ``bound``), or "too few scales",
        which has the raw BP and no AU or SI.
    counts, fitted_psi : array, shape (scales,)
        The hit counts, and the fitted normalised z-values ψ.
    derivatives : array, shape (3,)
        ψ, ψ′ and ψ″ at σ² = 1.
    n_resamples, scales : array, shape (scales,)
        The valid replicate counts and the values of σ², shared by all hypotheses.

    Examples
    --------
    >>> fits = fit_scaling([[52, 61, 66], [0, 0, 0]], n_resamples=100, relative_sizes=[0.5, 1, 1.4])
    >>> fits[1].status
    'near 0'
    """

    au: Any
    bp: Any
    si: Any
    se_au: Any
    se_bp: Any
    se_si: Any
    distance: Any
    curvature: Any
    pchi: Any
    model: Any
    bound: Any
    status: Any
    counts: FloatArray
    fitted_psi: FloatArray
    derivatives: FloatArray
    n_resamples: FloatArray
    scales: FloatArray

    @property
    def table(self) -> pd.DataFrame:
        """One row per hypothesis."""
        names = P_VALUES + ERRORS + DIAGNOSTICS
        return pd.DataFrame({name: np.atleast_1d(getattr(self, name)) for name in names})

    def __getitem__(self, hypothesis: int) -> "ScalingFit":
        names = [
            field.name for field in fields(self) if field.name not in ("n_resamples", "scales")
        ]
        selected = {name: getattr(self, name)[hypothesis] for name in names}
        return ScalingFit(**selected, n_resamples=self.n_resamples, scales=self.scales)

    def curve(self) -> pd.DataFrame:
        """Tabulate one hypothesis's normalised z-values ψ = −σ Φ⁻¹(proportion).

        Returns
        -------
        DataFrame
            By scale σ²: the hit proportion ``share``, the observed ``psi``, its standard error
            ``se``, and the ``fitted`` ψ.
        """
        proportion = self.counts / self.n_resamples
        interior = np.where((proportion > 0) & (proportion < 1), proportion, np.nan)
        z, sigma = -ndtri(interior), np.sqrt(self.scales)
        error = (
            sigma
            * np.sqrt(interior * (1 - interior) / self.n_resamples)
            / compute_normal_density(z)
        )
        columns = {"share": proportion, "psi": sigma * z, "se": error, "fitted": self.fitted_psi}
        return pd.DataFrame(columns, pd.Index(self.scales, name="scale"))

    def extrapolate(self, scales: ArrayLike) -> FloatArray:
        """Extrapolate one hypothesis's ψ from σ² = 1.

        Parameters
        ----------
        scales : array
            Values of σ². AU is Φ(−ψ) at −1.

        Returns
        -------
        array
            ψ at each scale.
        """
        return evaluate_taylor_series(self.derivatives, scales, 3)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [f"Scaling law fitted at {len(self.scales)} scales"], format_support_table(
            self.table
        )


def fit_scaling(
    counts: ArrayLike,
    *,
    n_resamples: ArrayLike,
    relative_sizes: ArrayLike,
    observed: ArrayLike = True,
    fit: str = "narrow",
) -> ScalingFit:
    """Fit the multiscale bootstrap's scaling law to counts.

    Parameters
    ----------
    counts : array, shape (scales,) or (hypotheses, scales)
        How many replicates supported the hypothesis.
    n_resamples : int or array, shape (scales,)
        The number of valid replicates per scale.
    relative_sizes : array, shape (scales,)
        Resample size over sample size, m/n = 1/σ².
    observed : bool or array, shape (hypotheses,), default True
        Whether the hypothesis holds in the data themselves, as a dendrogram's clusters do, and of
        several trees only the best. SI conditions on this; AU and BP do not.
    fit : {"narrow", "binomial", "wide"}, default "narrow"
        A straight line by least squares, as in pvclust; the same by maximum likelihood, as in
        CONSEL, which also uses rare hits; or scaleboot's curved models averaged by AIC.

    Returns
    -------
    ScalingFit
        With scalar fields if ``counts`` is one-dimensional.

    Raises
    ------
    InputError
        If the shapes disagree, a size repeats, or a count is not an integer in range.

    Examples
    --------
    >>> result = fit_scaling([520, 611, 661], n_resamples=1000, relative_sizes=[0.5, 1, 1.4])
    >>> print(f"{result.au:.2f}")
    0.76
    """
    fit_curves = FITS[check_choice(fit, "fit", FITS)]
    scales = 1 / as_relative_sizes(relative_sizes)
    hits, trials = _validate_counts(counts, n_resamples, scales)
    is_observed = fill_masked(observed)
    if is_observed.shape not in ((), (len(hits),)) or not np.isin(is_observed, (0, 1)).all():
        raise InputError(
            f"observed must be True or False, once or for each of the {len(hits)} hypotheses, "
            f"not {is_observed}."
        )
    usable = find_usable_scales(hits / trials) if fit == "narrow" else (hits > 0) & (hits < trials)
    fitted = usable.sum(axis=1) >= MIN_SCALES
    columns = _estimate_without_curve(hits, trials, scales)
    if fitted.any():
        curves = fit_curves(
            hits[fitted], trials, scales, np.full(len(hits), is_observed, bool)[fitted]
        )
        minority_count = np.minimum(hits, trials - hits)[fitted].max(axis=1)
        estimates = dict(
            zip(P_VALUES + ERRORS, [*curves.p_values, *curves.errors], strict=True)
        ) | {
            "distance": evaluate_taylor_series(curves.derivatives, 0, 2),
            "curvature": curves.derivatives[1],
            "pchi": curves.pchi,
            "model": curves.model,
            "bound": np.nan,
            "status": np.select(
                [minority_count < SPARSE_COUNT, curves.pchi < POOR_FIT_LEVEL],
                ["sparse", "poor fit"],
                "ok",
            ),
            "fitted_psi": curves.psi.T,
            "derivatives": curves.derivatives.T,
        }
        for name, values in estimates.items():
            columns[name][fitted] = values
    result = ScalingFit(**columns, counts=hits, n_resamples=trials, scales=scales)
    return result[0] if np.ndim(counts) == 1 else result


def format_support_table(table: pd.DataFrame) -> pd.DataFrame:
    """Format a table's p-values as text, with a confidence bound in place of an exact 0 or 1."""
    formatted = table.drop(columns="bound")
    for name in formatted.select_dtypes(float):
        formatted[name] = table[name].map("{:.3f}".format).where(table[name].notna(), "")
    # a positional mask: labels may be None or boolean
    at_limit = table["bound"].notna().to_numpy()
    limits = table[at_limit]
    bounds = [
        f">{np.floor(1000 * (1 - bound)) / 1000:.3f}"
        if au
        else f"<{np.ceil(1000 * bound) / 1000:.3f}"
        for au, bound in zip(limits["au"], limits["bound"], strict=True)
    ]
    for name in P_VALUES:
        formatted.loc[at_limit, name] = bounds
    return formatted


def _validate_counts(
    counts: ArrayLike, n_resamples: ArrayLike, scales: FloatArray
) -> tuple[FloatArray, FloatArray]:
    hits = np.atleast_2d(as_float_array(counts, "counts"))
    trials = as_float_array(n_resamples, "n_resamples")
    if hits.ndim != 2 or hits.shape[1] != len(scales) or trials.shape not in ((), scales.shape):
        raise InputError(
            f"There are {len(scales)} relative sizes, but counts has shape {np.shape(counts)} and "
            f"n_resamples {trials.shape}. Give one count per size."
        )
    if len(np.unique(scales)) < len(scales):
        raise InputError("relative_sizes repeats a value. Add up the counts of equal sizes.")
    if not np.all(np.isfinite(trials) & (trials >= 1)):
        raise InputError(f"n_resamples must be at least 1 at every scale, not {trials}.")
    is_invalid = ~((hits >= 0) & (hits <= trials) & (hits == np.round(hits)))
    if is_invalid.any():
        raise InputError(
            f"counts must be whole numbers from 0 to n_resamples, not {hits[is_invalid][0]}."
        )
    return hits, np.broadcast_to(trials, scales.shape)


def _estimate_without_curve(
    hits: FloatArray, trials: FloatArray, scales: FloatArray
) -> dict[str, Any]:
    """Return the estimates that need only the scale nearest σ² = 1."""
    unit_scale_index = np.abs(np.log(scales)).argmin()
    count, total = hits[:, unit_scale_index], trials[unit_scale_index]
    proportion, minority_count = count / total, np.minimum(count, total - count)
    at_limit = (np.maximum(proportion, 1 - proportion) >= LIMIT_PROPORTION) & (
        len(scales) >= MIN_SCALES
    )
    limit = np.where(at_limit, np.round(proportion), np.nan)
    bound = np.where(at_limit, betaincinv(minority_count + 1, total - minority_count, 0.95), np.nan)
    return {
        "au": limit,
        "bp": proportion,
        "si": limit.copy(),
        "se_au": bound / 2,
        "se_bp": np.where(at_limit, bound / 2, compute_proportion_error(count, total)),
        "se_si": bound / 2,
        **{name: np.full(len(hits), np.nan) for name in ("distance", "curvature", "pchi")},
        "model": np.full(len(hits), "", object),
        "bound": bound,
        "status": np.select(
            [limit == 0, limit == 1], ["near 0", "near 1"], "too few scales"
        ).astype(object),
        "fitted_psi": np.full(hits.shape, np.nan),
        "derivatives": np.full((len(hits), 3), np.nan),
    }
