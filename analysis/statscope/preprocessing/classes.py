"""Two-class labels: reading them, and deciding which is the case."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
import pandas as pd

from statscope.checks import BoolArray, IntArray, Table, as_frame, require_complete
from statscope.checks.labels import require_settled_labels
from statscope.errors import InputError
from statscope.preprocessing.column_names import split_words
from statscope.results import format_truncated_list

_CONTROL_WORDS = frozenset(
    {"absent", "alive", "benign", "censored", "control", "controls", "ctrl", "false", "good"}
    | {"healthy", "low", "n", "neg", "negative", "normal", "placebo", "survived", "well", "wt"}
    | {"no", "non", "none", "not", "without"}
)
_CASE_WORDS = frozenset(
    {"abnormal", "affected", "bad", "cancer", "case", "cases", "dead", "death", "died", "disease"}
    | {"diseased", "event", "high", "ill", "malignant", "patient", "poor", "pos", "positive"}
    | {"present", "relapse", "sick", "treated", "true", "tumor", "tumour", "y", "yes"}
)


@dataclass(frozen=True, eq=False)
class CaseControlGroups:
    """The two labels, and the row indices of each class."""

    control: Hashable
    case: Hashable
    is_case: BoolArray
    controls: IntArray
    cases: IntArray

    @classmethod
    def from_mask(
        cls, control: Hashable, case: Hashable, is_case: BoolArray
    ) -> "CaseControlGroups":
        return cls(control, case, is_case, (~is_case).nonzero()[0], is_case.nonzero()[0])

    def take(self, rows: BoolArray) -> "CaseControlGroups":
        return self.from_mask(self.control, self.case, self.is_case[rows])

    def __str__(self) -> str:
        return (
            f"{len(self.cases):,} cases ('{self.case}') and "
            f"{len(self.controls):,} controls ('{self.control}')"
        )


def read_two_classes(y: Table) -> tuple[list, BoolArray]:
    """`factorize_two_classes` of any one-column input."""
    # Fast path: conversion to pandas would take a third of the time of a small fit.
    if type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf" and len(y):
        low, high = y.min(), y.max()
        is_high = y == high
        if np.count_nonzero(is_high) + np.count_nonzero(y == low) == len(y):
            return [low.item(), high.item()], is_high
    require_settled_labels(y)
    frame = as_frame(y)
    if frame.shape[1] != 1:
        raise InputError(f"The labels must be one column, not {frame.shape[1]}.")
    return factorize_two_classes(frame.iloc[:, 0], "Choose a column with two labels")


def factorize_two_classes(column: pd.Series, remedy: str) -> tuple[list, BoolArray]:
    """The two sorted labels, and a mask of the rows with the second. Errors suggest ``remedy``."""
    codes, labels = pd.factorize(column, sort=True)
    if (codes < 0).any():
        require_complete(column.to_frame().rename(columns={0: "y"}))
    if len(labels) != 2:
        name = f"Column '{column.name}'" if isinstance(column.name, str) else "y"
        found = "only one class" if len(labels) == 1 else f"{len(labels):,} different values"
        raise InputError(
            f"{name} has {found} ({format_truncated_list(labels)}), but two classes are required. "
            f"{remedy}, or keep the rows of two classes."
        )
    return [x.item() if isinstance(x, np.generic) else x for x in labels], codes == 1


def split_by_case(labels: list, is_second: BoolArray, case: Hashable) -> CaseControlGroups:
    """Split the output of `factorize_two_classes` into controls and cases."""
    if case not in labels:
        raise InputError(f"case must be one of {labels[0]!r} and {labels[1]!r}, not {case!r}.")
    index = labels.index(case)
    return CaseControlGroups.from_mask(labels[1 - index], labels[index], is_second == bool(index))


def find_case(labels: Sequence[Hashable]) -> Hashable | None:
    """The one of two labels that is evidently the case, or None.

    That is the larger number, the label that names an event ("yes", "tumour"), or the one beside
    a label that names its absence ("control", "no relapse", "non-responder").
    """
    first, second = (_rank_label(label, other) for label, other in (labels, labels[::-1]))
    return None if first == second else labels[int(second > first)]


def order_classes(labels: Sequence[Hashable]) -> tuple[Hashable, Hashable]:
    """(control, case) by `find_case`, or else with the label that sorts last as the case.

    The rule ignores the classes' sizes, so that every subset of the rows has the same case.
    """
    case = max(labels, key=str) if (found := find_case(labels)) is None else found
    return labels[1 - labels.index(case)], case


def _rank_label(label: Hashable, other: Hashable) -> float:
    if isinstance(label, Real) and isinstance(other, Real):
        return float(label)
    words, opposite = split_words(label), "".join(split_words(other))
    if _CONTROL_WORDS.intersection(words) or "".join(words) in (f"un{opposite}", f"non{opposite}"):
        return -1
    return int(not _CASE_WORDS.isdisjoint(words))
