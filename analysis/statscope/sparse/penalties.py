"""IILasso and its comparators, each of which builds a specification for the shared solver."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import as_paired_series, check_choice, check_number
from statscope.errors import InputError
from statscope.sparse.design import StandardizedDesign
from statscope.sparse.kernels import penalty as codes
from statscope.sparse.kernels.penalty import PenaltyParameters, SimilaritySpec
from statscope.sparse.similarity import MAX_STRENGTH, as_similarity_spec, cluster_columns

STARTS = ("lasso", "previous")


class PenaltySpec(NamedTuple):
    """A penalty in the kernels' form. ``l1_ratio`` multiplies every column's penalty factor."""

    rule: PenaltyParameters = PenaltyParameters()
    pairs: SimilaritySpec = SimilaritySpec()
    from_lasso: bool = False
    l1_ratio: float = 1.0


@dataclass(frozen=True)
class Penalty:
    """The base class of the terms added to the loss. b denotes the standardised coefficients."""

    name: ClassVar[str]

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        raise NotImplementedError


@dataclass(frozen=True)
class Lasso(Penalty):
    """The Lasso penalty, λ Σ|b_j|. This λ is scikit-learn's ``alpha`` and glmnet's ``lambda``.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> statscope.sparse_path(X, y, statscope.Lasso()).coef.shape
    (100, 20)
    """

    name = "Lasso"

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        return PenaltySpec()


@dataclass(frozen=True)
class IILasso(Penalty):
    """The IILasso penalty, λ (Σ|b_j| + α/2 ΣΣ R_jk |b_j| |b_k|).

    Parameters
    ----------
    correlation_penalty : float, default 1
        Unitless: α is this divided by sd(y) in the linear model, and this itself in the logistic
        model. 0 gives the Lasso.
    similarity : {"ratio", "absolute", "squared"} or matrix of shape (p, p), default "ratio"
        R_jk is |r|/(1 − |r|), |r| or r² for the correlation r, or comes from a symmetric matrix.
    diagonal : float, default 0
        R_jj, for a named similarity.
    start : {"lasso", "previous"}, default "lasso"
        Descend from the Lasso's solution at the same λ, or from the solution at the previous λ.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.IILasso(5))
    """

    name = "IILasso"
    correlation_penalty: float = 1.0
    similarity: str | ArrayLike | pd.DataFrame = "ratio"
    diagonal: float = 0.0
    start: str = "lasso"

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        strength = check_correlation_penalty(self.correlation_penalty)
        from_lasso = check_choice(self.start, "start", STARTS) == "lasso"
        pairs = as_similarity_spec(self.similarity, self.diagonal, design.problem.X.columns)
        return (
            PenaltySpec(PenaltyParameters(strength=strength), pairs, from_lasso)
            if strength
            else PenaltySpec()
        )


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """The elastic net penalty, λ (ρ Σ|b_j| + (1 − ρ)/2 Σ b_j² / sd(y)), as in glmnet.

    Parameters
    ----------
    l1_ratio : float, default 0.5
        ρ, from 0.001 to 1.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.ElasticNet(0.9))
    """

    name = "Elastic net"
    l1_ratio: float = 0.5

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        l1_ratio = check_number(self.l1_ratio, "l1_ratio", 0.001, 1)
        ridge = SimilaritySpec(diagonal=float(l1_ratio < 1))
        return PenaltySpec(
            PenaltyParameters(strength=(1 - l1_ratio) / l1_ratio**2), ridge, l1_ratio=l1_ratio
        )


@dataclass(frozen=True)
class SCAD(Penalty):
    """The smoothly clipped absolute deviation: the Lasso's penalty up to λ, then concave.

    Parameters
    ----------
    gamma : float, default 3.7
        The penalty is constant beyond ``gamma`` times λ. It must exceed 2.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.SCAD())
    """

    name = "SCAD"
    gamma: float = 3.7

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        return _build_concave_spec(
            self, codes.CLIPPED, check_number(self.gamma, "gamma", 2.001, 1e9), design
        )


@dataclass(frozen=True)
class MCP(Penalty):
    """The minimax concave penalty, λ|b| − b²/(2 gamma) up to its maximum.

    Parameters
    ----------
    gamma : float, default 3
        The penalty is constant beyond ``gamma`` times λ. It must exceed 1.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.MCP())
    """

    name = "MCP"
    gamma: float = 3.0

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        return _build_concave_spec(
            self, codes.MINIMAX, check_number(self.gamma, "gamma", 1.001, 1e9), design
        )


@dataclass(frozen=True)
class ExclusiveGroupLasso(Penalty):
    """The exclusive group penalty, λ (Σ|b_j| + α/2 Σ_g ‖b_g‖₁²).

    Parameters
    ----------
    correlation_penalty : float, default 1
        Unitless: α is this divided by sd(y) in the linear model, and this itself in the logistic
        model. 0 gives the Lasso.
    groups : array of length p, optional
        A label for each column. By default the columns are clustered by correlation.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.ExclusiveGroupLasso(1, [0] * 10 + [1] * 10))
    """

    name = "Exclusive Group"
    correlation_penalty: float = 1.0
    groups: ArrayLike | None = None

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        strength = check_correlation_penalty(self.correlation_penalty)
        if self.groups is None:
            groups = cluster_columns(design)
        else:
            groups = pd.factorize(
                as_paired_series(self.groups, "groups", design.problem.X, "column")
            )[0]
        return PenaltySpec(
            PenaltyParameters(strength=strength), SimilaritySpec(codes.GROUPS, 1.0, groups)
        )


@dataclass(frozen=True)
class UncorrelatedLasso(Penalty):
    """The uncorrelated Lasso penalty, λ (Σ|b_j| + α/2 ΣΣ r_jk² b_j b_k).

    Parameters
    ----------
    correlation_penalty : float, default 1
        Unitless: α is this divided by sd(y) in the linear model, and this itself in the logistic
        model. 0 gives the Lasso.

    Examples
    --------
    >>> import statscope
    >>> X, y, truth = statscope.block_data(n_blocks=2, rng=1)
    >>> path = statscope.sparse_path(X, y, statscope.UncorrelatedLasso())
    """

    name = "Uncorrelated"
    correlation_penalty: float = 1.0

    def build_spec(self, design: StandardizedDesign) -> PenaltySpec:
        strength = check_correlation_penalty(self.correlation_penalty)
        return PenaltySpec(
            PenaltyParameters(strength=strength, signed=strength > 0),
            SimilaritySpec(codes.SQUARED, 1.0),
        )


def check_correlation_penalty(correlation_penalty: float) -> float:
    return check_number(correlation_penalty, "correlation_penalty", 0, MAX_STRENGTH)


def _build_concave_spec(
    penalty: Penalty, shape: int, gamma: float, design: StandardizedDesign
) -> PenaltySpec:
    if not design.problem.standardize:
        raise InputError(
            f"{penalty.name} is defined on standardised columns. Set standardize=True."
        )
    return PenaltySpec(PenaltyParameters(shape, gamma))
