"""The sampling distribution of each generator's direction, and its asymptotic theory."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, as_matrix, check_choice, check_integer
from statscope.compute.batches import DaskClient, run_batches
from statscope.compute.progress import accumulate_results, run_to_completion
from statscope.compute.rng import Rng, to_seed
from statscope.discriminant.evaluation.curve import compute_auc
from statscope.discriminant.generalized_auc import fit_sample
from statscope.discriminant.generators import FIXED_GENERATORS, LEARNT_GENERATORS
from statscope.discriminant.optimization import normalize_vector
from statscope.discriminant.pairs import STATISTICS
from statscope.discriminant.result import STATISTIC_NAMES
from statscope.discriminant.sample import MarkerSample, build_sample
from statscope.discriminant.simulation.designs import MarkerDesign, check_group_size
from statscope.preprocessing.classes import CaseControlGroups
from statscope.results import PrintableResult

DEFAULT_GENERATORS = ("linear", "logistic", "probit", "optimal")
MAX_REPLICATES = 100_000
MAX_MARKERS = 50


@dataclass(frozen=True, repr=False, eq=False)
class DirectionStudy(PrintableResult):
    """Several generators on the same simulated samples, from `direction_study`.

    Attributes
    ----------
    design : MarkerDesign
        The population.
    statistic, generators, n
        As given to `direction_study`.
    directions : ndarray of shape (replicates, generators, markers)
        β at unit length. Fisher's direction in the population is (1, 0, ..., 0).
    true_aucs : ndarray of shape (replicates, generators)
        The AUC of each fitted score in the population.
    limits, covariances : ndarray
        For each generator, the direction's limit and n times its asymptotic covariance.
    seed : int
        The seed that reproduces the run.
    progress : float
        The completed fraction of the run.

    Examples
    --------
    >>> import statscope
    >>> statscope.direction_study(generators=["linear"], n_resamples=3, rng=1).directions.shape
    (3, 1, 5)
    """

    design: MarkerDesign
    statistic: str
    generators: tuple[str, ...]
    n: int
    directions: FloatArray
    true_aucs: FloatArray
    limits: FloatArray
    covariances: FloatArray
    seed: int
    progress: float

    @property
    def n_resamples(self) -> int:
        return len(self.directions)

    @cached_property
    def table(self) -> pd.DataFrame:
        """A row per generator.

        ``theory`` and ``variance`` are n times the variance, averaged over the coefficients of
        x2 onward; ``se_variance`` is the Monte Carlo error. ``mean_x2`` shows any bias.
        """
        noise_coefs, count = self.directions[:, :, 1:], self.n_resamples
        squares = (
            self.n
            * ((noise_coefs - noise_coefs.mean(axis=0)) ** 2).mean(axis=2)
            * count
            / (count - 1)
        )
        columns = {
            "theory": self.covariances.diagonal(axis1=1, axis2=2)[:, 1:].mean(axis=1),
            "variance": squares.mean(axis=0),
            "se_variance": squares.std(axis=0, ddof=1) / np.sqrt(count),
            "mean_x2": noise_coefs[:, :, 0].mean(axis=0),
            "true_auc": self.true_aucs.mean(axis=0),
        }
        return pd.DataFrame(columns, pd.Index(self.generators, name="generator"))

    @property
    def notes(self) -> tuple[str, ...]:
        notes = []
        if self.design.broken:
            notes.append("The theory holds U fixed, which a learnt U is not when (A) fails.")
        if self.statistic == "t" and self.design.control_share:
            notes.append("The generalized t-statistic is meant for normal controls.")
        if np.isnan(self.covariances).any():
            notes.append("Where the objective is flat in the population there is no theory.")
        return tuple(notes)

    def summary(self) -> tuple[list[str], pd.DataFrame]:
        return [
            f"{STATISTIC_NAMES[self.statistic]} on {self.n_resamples:,} samples of {self.n:,} "
            f"per group, seed {self.seed}",
            *self.notes,
        ], self.table


def direction_study(
    *,
    n: int = 100,
    statistic: str = "auc",
    generators: Sequence[str] = DEFAULT_GENERATORS,
    n_resamples: int = 300,
    rng: Rng = None,
    client: DaskClient = None,
    shape: str = "subgroups",
    control_share: float = 0.1,
    case_share: float = 0.3,
    broken: bool = False,
    n_markers: int = 5,
    progress: bool | None = None,
) -> DirectionStudy:
    """Simulate the sampling distribution of each generator's direction.

    Parameters
    ----------
    n : int, default 100
        The number of subjects in each group.
    statistic : {"auc", "t"}, default "auc"
        The generalized AUC, or the generalized t-statistic.
    generators : sequence of str, default ("linear", "logistic", "probit", "optimal")
        The named generators to compare.
    n_resamples : int, default 300
        The number of simulated samples.
    rng : int or numpy.random.Generator, optional
        The seed. By default a new one is drawn.
    client : distributed.Client, optional
        A Dask client that runs the replicates.
    shape, control_share, case_share, broken, n_markers
        The population, as in `simulate_markers`.
    progress : bool, optional
        Whether to show a progress bar; by default only in a terminal.

    Returns
    -------
    DirectionStudy

    Raises
    ------
    InputError
        If the data or an option is invalid.
    ConvergenceError
        If the optimisation does not converge.

    Examples
    --------
    >>> import statscope
    >>> study = statscope.direction_study(generators=["linear"], n_resamples=3, rng=1)
    >>> study.table["theory"].round(1).tolist()
    [1.5]
    """
    return run_to_completion(
        stream_direction_study(
            n=n,
            statistic=statistic,
            generators=generators,
            n_resamples=n_resamples,
            rng=rng,
            client=client,
            shape=shape,
            control_share=control_share,
            case_share=case_share,
            broken=broken,
            n_markers=n_markers,
        ),
        progress,
        "Directions",
    )


def stream_direction_study(
    *,
    n: int = 100,
    statistic: str = "auc",
    generators: Sequence[str] = DEFAULT_GENERATORS,
    n_resamples: int = 300,
    rng: Rng = None,
    client: DaskClient = None,
    shape: str = "subgroups",
    control_share: float = 0.1,
    case_share: float = 0.3,
    broken: bool = False,
    n_markers: int = 5,
) -> Generator[DirectionStudy, None, None]:
    """Yield partial results of `direction_study`, which describes the parameters.

    Yields
    ------
    DirectionStudy
        From the second sample on, about ten times a second.

    Raises
    ------
    InputError
        If the data or an option is invalid.
    ConvergenceError
        If the optimisation does not converge.

    Examples
    --------
    >>> import statscope
    >>> next(statscope.stream_direction_study(generators=["linear"], rng=1)).n_resamples
    2
    """
    design, seed = MarkerDesign(shape, control_share, case_share, broken, n_markers), to_seed(rng)
    check_integer(design.n_markers, "n_markers", 2, MAX_MARKERS)
    n = check_group_size(n, design)
    total = check_integer(n_resamples, "n_resamples", 2, MAX_REPLICATES)
    check_choice(statistic, "statistic", STATISTICS)
    names = tuple(
        check_choice(name, "A generator", FIXED_GENERATORS + LEARNT_GENERATORS)
        for name in generators
    )
    population = _build_balanced_sample(design.draw_population(), statistic)
    limits, covariances = map(
        np.array, zip(*(_compute_asymptotics(population, U) for U in names), strict=True)
    )
    controls, cases = np.split(population.values, 2)

    def fit_replicate(index: int) -> tuple[FloatArray, FloatArray]:
        sample = _build_balanced_sample(design.draw_sample(n, seed, index), statistic)
        betas = [normalize_vector(fit_sample(sample, name).coef) for name in names]
        aucs = [compute_auc(controls @ beta, cases @ beta) for beta in betas]
        return np.array(betas), np.array(aucs)

    def build_result(replicates: list[tuple[FloatArray, FloatArray]]) -> DirectionStudy:
        directions, aucs = map(np.array, zip(*replicates, strict=True))
        arrays = directions, aucs, limits, covariances
        return DirectionStudy(design, statistic, names, n, *arrays, seed, len(aucs) / total)

    outputs = run_batches(fit_replicate, range(total), 1, client)
    yield from accumulate_results(outputs, total, build_result, min_count=2)


def _build_balanced_sample(X: FloatArray, statistic: str) -> MarkerSample:
    return build_sample(
        as_matrix(X), CaseControlGroups.from_mask(0, 1, np.arange(len(X)) >= len(X) // 2), statistic
    )


def _compute_asymptotics(population: MarkerSample, generator: str) -> tuple[FloatArray, FloatArray]:
    fit = fit_sample(population, generator)
    limit = normalize_vector(fit.coef)
    to_unit = (np.eye(len(limit)) - np.outer(limit, limit)) / np.linalg.norm(fit.coef)
    return limit, len(population.groups.cases) * to_unit @ fit.sandwich_covariance @ to_unit
