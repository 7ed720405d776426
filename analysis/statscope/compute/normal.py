"""The standard normal distribution, without the import of scipy.stats."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from statscope.checks import FloatArray

Z_95 = float(ndtri(0.975))


def compute_normal_density(z: ArrayLike) -> FloatArray:
    return np.exp(-0.5 * np.square(z)) / np.sqrt(2 * np.pi)
