"""Random graphs, whose sampling distribution can be simulated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, check_integer_field, check_number_field
from statscope.compute.rng import Purpose, draw_uniforms
from statscope.networks.graph_bootstrap.network import Network

MAX_NODES = 2000  # every pair of nodes gets a random number


@dataclass(frozen=True)
class RandomGraph:
    """Uniform points in the unit square, linked independently.

    Two at distance d are linked with chance ``link_chance * exp(-d**2 / (2 * latent_range**2))``.
    With no range, distance plays no part: the Erdős–Rényi graph. With ``fixed_nodes`` every
    graph has the same points, so that only the edges are random.

    Parameters
    ----------
    n_nodes : int, default 100
    link_chance : float, default 0.9
    latent_range : float or None, default 0.18
    fixed_nodes : bool, default False

    Raises
    ------
    InputError
        If an argument is invalid or out of range.

    Examples
    --------
    >>> len(RandomGraph(10, 1.0, None).draw(seed=1).ends)
    45
    """

    n_nodes: int = 100
    link_chance: float = 0.9
    latent_range: float | None = 0.18
    fixed_nodes: bool = False

    def __post_init__(self) -> None:
        check_integer_field(self, "n_nodes", 4, MAX_NODES)
        check_number_field(self, "link_chance", 0, 1)
        if self.latent_range is not None:
            check_number_field(self, "latent_range", 0.001, 1000)

    def points(self, seed: int, index: int = 0) -> FloatArray:
        """The node coordinates of one graph.

        Parameters
        ----------
        seed : int
        index : int, default 0
            The index of the graph in the sequence of this seed.

        Returns
        -------
        ndarray of shape (n_nodes, 2)
        """
        index = 0 if self.fixed_nodes else index
        return draw_uniforms(seed, index, Purpose.OUTER_NOISE, (self.n_nodes, 2))

    def draw(self, seed: int, index: int = 0) -> Network:
        """Draw one graph.

        Parameters
        ----------
        seed : int
        index : int, default 0
            The index of the graph in the sequence of this seed.

        Returns
        -------
        Network
        """
        from scipy.spatial.distance import pdist

        chance = self.link_chance
        if self.latent_range is not None:
            squares = pdist(self.points(seed, index), "sqeuclidean")
            chance = chance * np.exp(-squares / (2 * self.latent_range**2))
        uniforms = draw_uniforms(seed, index, Purpose.INNER_NOISE, (len(self._pairs), 1))[:, 0]
        return Network(pd.RangeIndex(self.n_nodes), self._pairs[uniforms < chance])

    @cached_property
    def _pairs(self) -> np.ndarray:
        return np.column_stack(np.triu_indices(self.n_nodes, 1)).astype(np.uint32)
