"""Groups that are mixtures along the first marker. The other markers are noise."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from statscope.checks import (
    FloatArray,
    check_choice,
    check_integer,
    check_integer_field,
    check_number_field,
)
from statscope.compute.rng import Purpose, Rng, draw_uniforms, to_seed

# For controls, then cases: the mean and sd of the main part, then of the subgroup.
MARKER_SHAPES = {
    "subgroups": ((0.0, 0.5, 2.0, 1.0), (1.0, 0.5, 3.0, 1.0)),
    "hidden": ((0.0, 1.0, 2.0, 1.0), (0.0, 1.0, 4.0, 0.5)),
}
QUADRATIC_WEIGHT = 0.8
MAX_CELLS = 50_000_000
LOG2_POPULATION_SIZE = 14


@dataclass(frozen=True)
class MarkerDesign:
    """The options are those of `simulate_markers`."""

    shape: str = "subgroups"
    control_share: float = 0.1
    case_share: float = 0.3
    broken: bool = False
    n_markers: int = 5

    def __post_init__(self) -> None:
        check_choice(self.shape, "shape", MARKER_SHAPES)
        check_number_field(self, "control_share", 0, 1)
        check_number_field(self, "case_share", 0, 1)
        check_integer_field(self, "n_markers", 2, 1000)

    def draw_sample(self, n: int, seed: int, index: int) -> FloatArray:
        """n controls, then n cases. A seed gives common random numbers across designs."""
        shape = (2 * n, self.n_markers + 1)
        return self._transform_uniforms(draw_uniforms(seed, index, Purpose.OUTER_NOISE, shape))

    def draw_population(self) -> FloatArray:
        """A large Sobol sample, whose means approximate expectations."""
        from scipy.stats import qmc

        points = qmc.Sobol(self.n_markers + 1, rng=0).random_base2(LOG2_POPULATION_SIZE) + 2.0**-32
        return self._transform_uniforms(np.vstack([points, points]))

    def _transform_uniforms(self, uniforms: FloatArray) -> FloatArray:
        X, n = ndtri(uniforms[:, 1:]), len(uniforms) // 2
        halves, shares = (slice(n), slice(n, None)), (self.control_share, self.case_share)
        for rows, share, parts in zip(halves, shares, MARKER_SHAPES[self.shape], strict=True):
            mean, sd = np.reshape(parts, (2, 2))[(uniforms[rows, 0] < share).astype(int)].T
            X[rows, 0] = mean + sd * X[rows, 0]
        if self.broken:
            mean, sd, skewness = self._compute_case_moments()
            u = (X[n:, 0] - mean) / sd
            # The parabola is uncorrelated with x1, so Fisher's direction stays where it was.
            X[n:, 1] = X[n:, 1] * np.sqrt((1 + u**2) / 2) + QUADRATIC_WEIGHT * (
                u**2 - skewness * u - 1
            )
        return X

    def _compute_case_moments(self) -> tuple[float, float, float]:
        means, sds = np.reshape(MARKER_SHAPES[self.shape][1], (2, 2)).T
        shares = np.array([1 - self.case_share, self.case_share])
        deviations = means - (mean := shares @ means)
        sd = np.sqrt(shares @ (deviations**2 + sds**2))
        return mean, sd, shares @ (deviations**3 + 3 * deviations * sds**2) / sd**3


def check_group_size(n: int, design: MarkerDesign) -> int:
    return check_integer(n, "n", 10, MAX_CELLS // (2 * design.n_markers))


def simulate_markers(
    *,
    n: int = 100,
    rng: Rng = None,
    shape: str = "subgroups",
    control_share: float = 0.1,
    case_share: float = 0.3,
    broken: bool = False,
    n_markers: int = 5,
) -> tuple[pd.DataFrame, pd.Series]:
    """Simulate markers for controls and cases that are normal mixtures in x1.

    Parameters
    ----------
    n : int, default 100
        The number of subjects in each group.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    shape : {"subgroups", "hidden"}, default "subgroups"
        In "subgroups" x1 is N(0, 0.5²) or N(2, 1) for controls, and N(1, 0.5²) or N(3, 1) for
        cases. In "hidden" it is N(0, 1) or N(2, 1) for controls, and N(0, 1) or N(4, 0.5²) for
        cases.
    control_share, case_share : float, default 0.1 and 0.3
        The weight of the second mixture component.
    broken : bool, default False
        Make the mean and variance of the cases' x2 depend on x1, violating assumptions (A) and (B).
    n_markers : int, default 5
        The number of markers. All but x1 are noise.

    Returns
    -------
    X : DataFrame of shape (2n, n_markers)
        The markers x1, x2, ..., controls first.
    y : Series of length 2n
        1 for a case, and 0 for a control.

    Raises
    ------
    InputError
        If an option is out of range.

    Examples
    --------
    >>> import statscope
    >>> X, y = statscope.simulate_markers(rng=1)
    >>> X.shape
    (200, 5)
    """
    design = MarkerDesign(shape, control_share, case_share, broken, n_markers)
    n = check_group_size(n, design)
    names = [f"x{k + 1}" for k in range(design.n_markers)]
    X = pd.DataFrame(design.draw_sample(n, to_seed(rng), 0), columns=names)
    return X, pd.Series(np.repeat([0, 1], n), name="case")
