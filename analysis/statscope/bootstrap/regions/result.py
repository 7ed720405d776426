"""The result of a region test."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.bootstrap.extrapolation import evaluate_taylor_series
from statscope.checks import FloatArray
from statscope.results import PrintableResult

METHOD_NAMES = {
    "bp": "bootstrap probability",
    "au2": "approximately unbiased, straight line",
    "au3": "approximately unbiased, parabola",
    "dbp": "double bootstrap",
    "dau": "multiscale double bootstrap",
    "mc": "multiple comparisons",
    "exact": "exact",
}


@dataclass(frozen=True, repr=False, eq=False)
class RegionResult(PrintableResult):
    """P-values for "the mean of y lies in the region". Small values reject.

    Attributes
    ----------
    y : array, shape (dimension,)
        The observation.
    bp, au2, au3, dbp, dau : float
        On a smooth boundary their errors fall like 1/√n to the power 1, 3, 3, 3 and 4.
    mc, exact : float or None
        The multiple-comparison test of a cone or hyperbola, and the exact test of a sphere.
    distance : float
        From y to ``projection``, positive outside the region.
    curvature : float
        The mean curvature at the projection: infinite at a corner, estimated by Monte Carlo.
    projection : array, shape (dimension,)
        The boundary point nearest to y.
    centre : array, shape (dimension,)
        The centre of the double bootstrap's outer resamples: the projection, plus any ``shift``.
    psi : Series
        The normalised z-value −σ Φ⁻¹(BP) by scale σ².
    errors : dict
        Monte Carlo standard errors by method; empty for exact regions.
    derivatives : array, shape (3,)
        ψ, ψ′ and ψ″ at σ² = 1.
    seed : int or None
        Pass it as ``rng`` to reproduce a Monte Carlo run.
    device : str
        What computed the replicates.
    progress : float
        The completed fraction of the run.
    notes : tuple of str
        Caveats about the result.

    Examples
    --------
    >>> from statscope import Sphere, region_test
    >>> list(region_test([0, 4], Sphere(2.0)).p_values)
    ['bp', 'au2', 'au3', 'dbp', 'dau', 'exact']
    """

    y: FloatArray
    bp: float
    au2: float
    au3: float
    dbp: float
    dau: float
    distance: float
    curvature: float
    projection: FloatArray
    centre: FloatArray
    psi: pd.Series
    derivatives: FloatArray
    mc: float | None = None
    exact: float | None = None
    errors: dict[str, float] = field(default_factory=dict)
    seed: int | None = None
    device: str = "cpu"
    progress: float = 1.0
    notes: tuple[str, ...] = ()

    @property
    def p_values(self) -> dict[str, float]:
        """Every p-value that this region has."""
        return {name: p for name in METHOD_NAMES if (p := getattr(self, name)) is not None}

    @property
    def table(self) -> pd.DataFrame:
        """A row per method."""
        table = pd.DataFrame({"description": METHOD_NAMES, "p": self.p_values}).dropna()
        table = table.loc[list(self.p_values)].rename_axis("method")
        return table.assign(se=pd.Series(self.errors)) if self.errors else table

    def extrapolate(self, scales: ArrayLike, terms: int) -> FloatArray:
        """Extrapolate ψ from σ² = 1.

        Parameters
        ----------
        scales : array
            Values of σ². At −1, Φ(−ψ) is AU2 or AU3.
        terms : {2, 3}
            The number of Taylor terms.

        Returns
        -------
        array
            ψ at each scale.
        """
        return evaluate_taylor_series(self.derivatives, scales, terms)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        geometry = f"signed distance {self.distance:.4g}, curvature {self.curvature:.4g}"
        seed = "" if self.seed is None else f", seed {self.seed}, device {self.device}"
        return [f"y = {np.round(self.y, 4)}: {geometry}{seed}", *self.notes], self.table
