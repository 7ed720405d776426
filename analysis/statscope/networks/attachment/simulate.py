"""Growing a network under a known attachment function."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import FloatArray, check_integer, check_number
from statscope.compute.rng import Rng, to_seed
from statscope.networks.attachment.kernels import simulate_growth

MAX_EDGES = 20_000_000


def power_attachment(
    degree: ArrayLike, exponent: float, saturation: int | None = None
) -> FloatArray:
    """max(k, 1)^α, which stays level from the degree ``saturation`` on."""
    return np.clip(np.asarray(degree, float), 1, saturation) ** exponent


def grow_network(
    exponent: float,
    *,
    n_steps: int = 1000,
    edges_per_step: int = 5,
    saturation: int | None = None,
    shuffle_times: bool = False,
    rng: Rng = None,
) -> pd.DataFrame:
    """Simulate preferential attachment. Each step adds a node, which draws its targets.

    They are drawn with replacement, in proportion to max(k, 1)^α for in-degree k.

    Parameters
    ----------
    exponent : float
        α, from 0 to 3.
    n_steps : int, default 1000
    edges_per_step : int, default 5
    saturation : int, optional
        The degree above which the attachment is constant.
    shuffle_times : bool, default False
        Permute the time stamps at random afterwards.
    rng : int or numpy.random.Generator, optional
        The seed. Drawn by default.

    Returns
    -------
    DataFrame
        A row per edge: ``source``, ``target`` and ``time``.

    Raises
    ------
    InputError
        If an argument is invalid or out of range.

    Examples
    --------
    >>> grow_network(1.0, n_steps=10, edges_per_step=2, rng=1).shape
    (21, 3)
    """
    exponent = check_number(exponent, "exponent", 0, 3)
    each = check_integer(edges_per_step, "edges_per_step", 1, 1000)
    steps = check_integer(n_steps, "n_steps", 1, MAX_EDGES // each)
    if saturation is not None:
        saturation = check_integer(saturation, "saturation", 1, MAX_EDGES)
    random = np.random.default_rng(to_seed(rng))
    attachment = power_attachment(np.arange(steps * each + 2), exponent, saturation)
    tree, targets = np.zeros(2 ** (steps + 1).bit_length() + 1), np.empty((steps, each), np.int64)
    simulate_growth(
        attachment, random.random((steps, each)), tree, np.zeros(steps + 2, np.int64), targets
    )
    time = np.append(0, np.repeat(np.arange(1, steps + 1), each))
    stamps = random.permutation(time) if shuffle_times else time
    return pd.DataFrame({"source": time + 1, "target": np.append(0, targets), "time": stamps})
