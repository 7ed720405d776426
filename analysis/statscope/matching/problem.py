"""The eigenproblem H a = λ (G + γ L) a, built by blocks from the list of links."""

from collections.abc import Hashable
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from statscope.checks import FloatArray, LabelledMatrix
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.matching.inputs import Domains, LinkList, Links, read_domains, read_links
from statscope.matching.spectrum import PairSpectrum, Spectrum
from statscope.results import format_truncated_list

MAX_COLUMNS = 4000  # the eigenproblem is dense: its cost grows with the cube of this
ZERO_TOLERANCE = 1e-10


class InsufficientLinksError(InputError):
    """The links do not determine the maps."""


class Moments(NamedTuple):
    """G = X'MX and H = X'WX."""

    G: FloatArray
    H: FloatArray

    def compute_error(self, maps: FloatArray) -> float:
        """Compute the matching error, Σ w_ij |y_i − y_j|² over the links."""
        return float(np.sum(maps * ((self.G - self.H) @ maps)))


@dataclass(frozen=True, eq=False)
class Problem:
    """``designs`` are the centred domains, each after a column of ones for its offset."""

    domains: dict[Hashable, LabelledMatrix]
    links: Links
    designs: list[FloatArray]
    means: list[FloatArray]
    scales: list[FloatArray]
    spans: list[slice]

    @classmethod
    def from_inputs(cls, domains: Domains, links: LinkList, standardize: bool) -> "Problem":
        tables = read_domains(domains)
        values = [table.values for table in tables.values()]
        if (total := sum(X.shape[1] for X in values)) > MAX_COLUMNS:
            raise InputError(
                f"The domains have {total:,} columns in all, and the limit is {MAX_COLUMNS:,}. "
                "Reduce the widest to its principal components first."
            )
        means, scales, designs = [], [], []
        for X in values:
            varies = np.ptp(X, axis=0) > 0
            means.append(np.where(varies, X.mean(axis=0), X[0]))
            scales.append(np.where(varies & standardize, X.std(axis=0), 1))
            designs.append(np.ones((len(X), X.shape[1] + 1)))
            np.subtract(X, means[-1], out=designs[-1][:, 1:])
            designs[-1][:, 1:] /= scales[-1]
        edges = np.cumsum([0, *(X.shape[1] for X in designs)]).tolist()
        spans = [slice(*endpoints) for endpoints in pairwise(edges)]
        problem = cls(tables, read_links(links, tables), designs, means, scales, spans)
        problem._require_connection()
        return problem

    def _require_connection(self) -> None:
        reached = {next(iter(self.links.blocks))[0]}
        for _ in self.spans:
            reached.update(*[pair for pair in self.links.blocks if reached.intersection(pair)])
        names = list(self.domains)
        for index in sorted(set(range(len(names))) - reached):
            raise InputError(
                f"No chain of links joins domain '{names[index]}' to "
                f"{format_truncated_list([names[d] for d in sorted(reached)])}. "
                "Link it, or leave it out."
            )

    def compute_moments(self, weight: FloatArray, links: Links | None = None) -> Moments:
        """Compute the weighted moments of ``links``, by default the problem's own."""
        links = links or self.links
        starts, size = links.starts, self.spans[-1].stop
        G, H = np.zeros((2, size, size))
        degree = sum(np.bincount(end, weight, starts[-1]) for end in (links.first, links.second))
        degrees = np.split(degree, starts[1:-1])
        for X, m, span in zip(self.designs, degrees, self.spans, strict=True):
            raise_if_cancelled()
            linked = X[m > 0]
            linked *= np.sqrt(m[m > 0, None])
            G[span, span] = linked.T @ linked
        for (d, e), link_indices in links.blocks.items():
            raise_if_cancelled()
            A, B = self.designs[d], self.designs[e]
            endpoints = (
                links.first[link_indices] - starts[d],
                links.second[link_indices] - starts[e],
            )
            W = sparse.coo_array((weight[link_indices], endpoints), shape=(len(A), len(B)))
            narrow_first = A.shape[1] < B.shape[1]
            H[self.spans[d], self.spans[e]] = (W.T @ A).T @ B if narrow_first else A.T @ (W @ B)
        return Moments(G, H + H.T)

    def solve(self, moments: Moments, regularization: float) -> "Solution":
        raise_if_cancelled()
        G, H = moments
        penalty, sums = np.zeros((2, len(G)))
        for name, span in zip(self.domains, self.spans, strict=True):
            sums[span] = G[span.start, span]
            spread = _compute_mean_spread(name, G[span, span], regularization)
            penalty[span.start + 1 : span.stop] = regularization * spread
        # Deflate the trivial solution, which maps every item to the same point.
        total = sum(sums[span.start] for span in self.spans)
        if self.links.blocks.keys() == {(0, 1)}:
            first, second = self.spans
            cross = H[first, second] - np.outer(sums[first], sums[second] / (total / 2))
            blocks = [G[span, span] + np.diag(penalty[span]) for span in self.spans]
            return Solution(PairSpectrum(cross, blocks), G)
        return Solution(Spectrum(H - np.outer(sums, sums / total), G + np.diag(penalty)), G)

    def compute_coordinates(self, maps: FloatArray) -> FloatArray:
        """Compute every item's coordinates, stacked by domain."""
        return np.vstack([X @ maps[span] for X, span in zip(self.designs, self.spans, strict=True)])


class Solution(NamedTuple):
    spectrum: Spectrum | PairSpectrum
    G: FloatArray

    @property
    def correlations(self) -> FloatArray:
        """The positive eigenvalues, largest first."""
        return self.spectrum.values[self.spectrum.values > ZERO_TOLERANCE]

    def compute_maps(self, count: int) -> FloatArray:
        """Compute the maps of the first ``count`` components, scaled to Σ m y² = 1."""
        if (positive_count := len(self.correlations)) < count:
            raise InsufficientLinksError(
                f"The links give {positive_count} components with a positive correlation, "
                f"not {count}. Reduce n_components, or add links or columns."
            )
        maps = self.spectrum.compute_vectors(count)
        return maps / np.sqrt(np.sum(maps * (self.G @ maps), axis=0))


def _compute_mean_spread(name: Hashable, G: FloatArray, regularization: float) -> float:
    """Compute the mean weighted sum of squares of a domain's columns; raise if degenerate."""
    squares = G[1:, 1:] - np.outer(G[0, 1:], G[0, 1:] / (G[0, 0] or 1))
    spread = np.diag(squares)
    varies = spread > ZERO_TOLERANCE * np.diag(G)[1:]
    if not varies.any():
        raise InsufficientLinksError(
            f"The linked items of domain '{name}' do not differ. Link more, or leave it out."
        )
    if regularization < ZERO_TOLERANCE and (
        not varies.all()
        or np.linalg.eigvalsh(squares / np.sqrt(np.outer(spread, spread)))[0] < ZERO_TOLERANCE
    ):
        raise InsufficientLinksError(
            f"Domain '{name}' has a constant or redundant column, or no more linked items than "
            "columns. Use a regularization above zero, such as 0.01."
        )
    return float(spread.mean())
