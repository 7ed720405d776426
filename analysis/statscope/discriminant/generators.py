"""The function U that is averaged over the differences between cases and controls."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit, ndtr

from statscope.checks import FloatArray, check_choice, check_number
from statscope.compute.normal import compute_normal_density
from statscope.errors import InputError

ArrayFunction = Callable[[FloatArray], FloatArray]

FIXED_GENERATORS = ("linear", "probit", "logistic", "sigmoid", "quadratic")
LEARNT_GENERATORS = ("optimal", "kullback-leibler")
WIDTH_BOUNDS = (0.02, 10.0)


@dataclass(frozen=True, eq=False)
class UFunction:
    """A generator. Call it for U, and use `derivative` for ψ = U'.

    Parameters
    ----------
    function : callable
        U of each element of an array. It should be smooth.
    slope : callable, optional
        Its derivative. By default central differences are used.
    scale : float, default 0.5
        The shortest length scale of U, in standard deviations. It sets the grid's spacing.
    name : str, default "custom"
        The name in summaries and figures.

    Examples
    --------
    >>> UFunction(np.tanh)([0.0]).tolist()
    [0.0]
    """

    function: ArrayFunction
    slope: ArrayFunction | None = None
    scale: float = 0.5
    name: str = "custom"

    def __call__(self, w: ArrayLike) -> FloatArray:
        w = np.asarray(w, float)
        values = np.asarray(self.function(w), float)
        if values.shape != w.shape:
            raise InputError(
                f"The generator turned an array of shape {w.shape} into one of {values.shape}. "
                "It must return U of each element."
            )
        if not np.isfinite(values).all():
            raise InputError(
                f"The generator is not finite at {w[~np.isfinite(values)][0]:.4g}. Define it "
                "for every number, negative ones too."
            )
        return values

    def derivative(self, w: FloatArray, order: int = 1) -> FloatArray:
        """Evaluate a derivative of U.

        Parameters
        ----------
        w : ndarray
            The score differences.
        order : {1, 2}, default 1
            The order of the derivative.

        Returns
        -------
        ndarray
            Of the shape of ``w``.
        """
        if order == 1 and self.slope is not None:
            return self.slope(w)
        lower_order = self if order == 1 else self.derivative
        step = 1e-4 * self.scale * (1 + 1e-3 * np.abs(w))  # scaled to stay above w's rounding error
        return (lower_order(w + step) - lower_order(w - step)) / (2 * step)


GeneratorChoice = str | UFunction | ArrayFunction


def _compute_logistic_slope(w: FloatArray) -> FloatArray:
    return expit(-w)


def _compute_sigmoid(width: float, w: FloatArray) -> FloatArray:
    return expit(w / width)


def _compute_sigmoid_slope(width: float, w: FloatArray) -> FloatArray:
    return expit(w / width) * expit(-w / width) / width


def _compute_quadratic(centre: float, w: FloatArray) -> FloatArray:
    return -0.5 * (w - centre) ** 2


LINEAR = UFunction(np.positive, np.ones_like, name="linear")
_PARAMETERLESS_GENERATORS = {
    "linear": LINEAR,
    "probit": UFunction(ndtr, compute_normal_density, name="probit"),
    "logistic": UFunction(log_expit, _compute_logistic_slope, name="logistic"),
}


def is_data_dependent(choice: GeneratorChoice, centre: float | None) -> bool:
    return choice in LEARNT_GENERATORS or (choice == "quadratic" and centre is None)


def make_fixed_generator(
    choice: GeneratorChoice, width: float = 0.25, centre: float | None = None
) -> UFunction:
    """A named generator, or the user's own."""
    if isinstance(choice, UFunction):
        check_number(choice.scale, "The generator's scale", *WIDTH_BOUNDS)
        return choice
    if callable(choice):
        return UFunction(choice)
    if check_choice(choice, "generator", FIXED_GENERATORS) == "sigmoid":
        width = check_number(width, "width", *WIDTH_BOUNDS)
        curves = partial(_compute_sigmoid, width), partial(_compute_sigmoid_slope, width)
        return UFunction(*curves, min(width, 0.5), choice)
    if choice == "quadratic":
        centre = check_number(centre, "The quadratic generator's centre")
        return UFunction(
            partial(_compute_quadratic, centre), partial(np.subtract, centre), name=choice
        )
    return _PARAMETERLESS_GENERATORS[choice]
