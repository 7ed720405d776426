"""Cross-validation folds: random, stratified by class, grouped, or given by the user."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from statscope.checks import BoolArray, IntArray, LabelledMatrix, as_paired_series, check_integer
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import ConvergenceError, InputError
from statscope.preprocessing.classes import CaseControlGroups

FitT = TypeVar("FitT")
MAX_FOLDS = 10_000
MIN_CLASS_SIZE = 4  # two folds then leave two training rows in each class


def encode_groups(
    table: LabelledMatrix, groups: ArrayLike | None, name: str = "groups"
) -> IntArray:
    """An integer code for each row's group. Without ``groups``, each row is its own group."""
    if groups is None:
        return np.arange(len(table.rows))
    return pd.factorize(as_paired_series(groups, name, table))[0]


def make_folds(
    table: LabelledMatrix,
    folds: int | ArrayLike,
    groups: IntArray,
    classes: CaseControlGroups | None,
    has_weight: BoolArray,
    rng: np.random.Generator,
) -> IntArray:
    """Each row's fold, from 0. No group is split, and every training set has both ``classes``.

    ``folds`` is their number or a label per row. Only the rows in ``has_weight`` are counted.
    """
    is_case = classes.is_case if classes else np.zeros(len(groups), bool)
    if np.ndim(folds):
        assigned = encode_groups(table, folds, "folds")
        if pd.Series(assigned).groupby(groups).nunique().max() > 1:
            raise InputError("The given folds split a group. Give either folds or groups.")
    else:
        n_folds = check_integer(folds, "folds", 2, MAX_FOLDS)
        assigned = _assign_groups(pd.factorize(groups)[0], is_case, has_weight, n_folds, rng)
    if len(np.unique(assigned[has_weight])) < max(2, assigned.max() + 1):
        raise InputError("There must be two folds or more, each with a row of positive weight.")
    for code, label in enumerate((classes.control, classes.case) if classes else ()):
        if len(np.unique(assigned[members := has_weight & (is_case == code)])) < 2:
            raise InputError(
                f"The class '{label}' is too rare to cross-validate: all of its rows "
                f"({members.sum()}) fall in one fold. It needs rows, or groups, in at least two."
            )
    return assigned


def make_case_control_folds(groups: CaseControlGroups, n_folds: int, seed: int) -> IntArray:
    """Folds that each hold both classes: ``n_folds`` is lowered to the smaller class's size."""
    smaller_size = min(len(groups.controls), len(groups.cases))
    if smaller_size < MIN_CLASS_SIZE:
        raise InputError(f"There are {groups}. Cross-validation needs {MIN_CLASS_SIZE} of each.")
    n_folds = min(check_integer(n_folds, "n_folds", 2, 1000), smaller_size)
    return _assign_rows(groups.is_case, n_folds, np.random.default_rng(seed), restart=True)


def fit_folds(
    table: LabelledMatrix,
    groups: CaseControlGroups,
    folds: IntArray,
    fit: Callable[[LabelledMatrix, CaseControlGroups], FitT],
) -> Iterator[tuple[BoolArray, FitT]]:
    """Yield each fold's row mask, and the result of ``fit`` on all the other rows."""
    for fold in range(folds.max() + 1):
        raise_if_cancelled()
        is_training = folds != fold
        with name_fold_in_errors(fold):
            result = fit(table.take(is_training), groups.take(is_training))
        yield ~is_training, result


@contextmanager
def name_fold_in_errors(fold: int) -> Iterator[None]:
    """Prefix errors with the fold, since a training set can be invalid when the table is not."""
    try:
        yield
    except (InputError, ConvergenceError) as error:
        error.args = (f"With fold {fold + 1} held out: {error}",)
        raise


def _assign_rows(
    strata: np.ndarray, n_folds: int, rng: np.random.Generator, *, restart: bool
) -> IntArray:
    """Assign shuffled rows round-robin by stratum, each from fold 0 if ``restart`` is set."""
    order = rng.permutation(len(strata))
    order = order[np.argsort(strata[order], kind="stable")]
    ranks, folds = np.arange(len(order)), np.empty(len(order), np.int64)
    if restart:
        ranks -= np.searchsorted(strata[order], strata[order])
    folds[order] = ranks % n_folds
    return folds


def _assign_groups(
    groups: IntArray,
    is_case: BoolArray,
    has_weight: BoolArray,
    n_folds: int,
    rng: np.random.Generator,
) -> IntArray:
    """Assign each group, largest first, to the fold that has the fewest rows of its classes."""
    class_counts = np.zeros((groups.max() + 1, 2))
    np.add.at(class_counts, (groups, is_case.astype(int)), has_weight)
    is_ungrouped = len(class_counts) == len(groups)
    if (unit_count := np.count_nonzero(class_counts.any(axis=1))) < n_folds:
        unit = "rows" if is_ungrouped else "groups"
        raise InputError(
            f"{n_folds} folds need {n_folds} {unit}, not {unit_count}. Ask for fewer folds."
        )
    if is_ungrouped:  # the strata are the cases, the controls and the rows of weight zero
        return _assign_rows(np.where(has_weight, ~is_case, 2), n_folds, rng, restart=False)
    order = rng.permutation(len(class_counts))
    order = order[np.lexsort((class_counts[order, 0], -class_counts[order].sum(axis=1)))]
    group_folds, fold_counts = np.empty(len(class_counts), np.int64), np.zeros((n_folds, 2))
    class_weights = 1 / np.maximum(class_counts.sum(axis=0), 1) ** 2
    for group in order:
        loads = fold_counts @ (class_counts[group] * class_weights)
        group_folds[group] = np.lexsort((fold_counts.sum(axis=1), loads))[0]
        fold_counts[group_folds[group]] += class_counts[group]
    return group_folds[groups]
