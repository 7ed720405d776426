"""A fit projected on two dimensions, with the objective at every angle."""

from dataclasses import dataclass

import numpy as np

from statscope.checks import FloatArray
from statscope.discriminant.generators import UFunction
from statscope.discriminant.optimization import normalize_vector
from statscope.discriminant.pairs import STATISTICS
from statscope.discriminant.sample import MarkerSample

ANGLES = np.linspace(-180, 180, 91)


@dataclass(frozen=True, eq=False)
class ProjectionPlane:
    """Two standardised markers; with more, the whitened plane of the linear and fitted scores.

    Attributes
    ----------
    names : tuple of str
        The labels of the two axes.
    coordinates : ndarray of shape (n, 2)
        Each subject's position.
    fitted, linear : float
        The angles of the fitted direction and of that for U(w) = w, in degrees.
    angles, objective : ndarray
        The mean of U at each angle, the fitted one included.
    """

    names: tuple[str, str]
    coordinates: FloatArray
    fitted: float
    linear: float
    angles: FloatArray
    objective: FloatArray


def project_fit(
    sample: MarkerSample, whitener: FloatArray, direction: FloatArray, generator: UFunction
) -> ProjectionPlane | None:
    if len(direction) == 1:
        return None
    linear = normalize_vector(sample.difference @ whitener)
    if len(whitener) == 2:
        axes = np.diag(sample.metric.diagonal() ** -0.5)
        first, second = (f"{name}, standardised" for name in sample.table.columns)
    else:
        other = direction if abs(direction @ linear) < 1 - 1e-10 else None
        other = np.eye(len(linear))[np.abs(linear).argmin()] if other is None else other
        axes = whitener @ np.column_stack(
            [linear, normalize_vector(other - (other @ linear) * linear)]
        )
        first, second = "Score with linear U", "Uncorrelated score"
    metric = axes.T @ sample.metric @ axes

    def compute_angle(b: FloatArray) -> float:
        x, y = np.linalg.solve(metric, axes.T @ sample.metric @ whitener @ b)
        return float(np.degrees(np.arctan2(y, x)))

    coordinates = np.column_stack([sample.compute_scores(axis) for axis in axes.T])
    controls, cases = coordinates[sample.groups.controls], coordinates[sample.groups.cases]
    angles = np.sort(np.append(ANGLES, fitted := compute_angle(direction)))
    circle = np.column_stack([np.cos(np.radians(angles)), np.sin(np.radians(angles))])
    circle /= np.sqrt((circle @ metric * circle).sum(axis=1))[:, None]
    pairs = STATISTICS[sample.statistic]
    objective = np.array([pairs(controls @ b, cases @ b, generator).value for b in circle])
    return ProjectionPlane(
        (first, second), coordinates, fitted, compute_angle(linear), angles, objective
    )
