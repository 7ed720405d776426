"""Warnings about the data, and about the fits along a path."""

import numpy as np

from statscope.checks import BoolArray, FloatArray
from statscope.preprocessing.design import (
    describe_levels,
)
from statscope.results import format_truncated_list
from statscope.sparse.design import StandardizedDesign
from statscope.sparse.penalties import PenaltySpec
from statscope.sparse.solver import allows_duplicates

RARE_CLASS_SIZE = 8


def format_data_notes(design: StandardizedDesign, spec: PenaltySpec) -> list[str]:
    names, classes = design.problem.X.columns, design.problem.classes
    notes = describe_levels(design.problem.X)
    if design.constant.any():
        notes.append(
            f"Constant columns get coefficient 0: {format_truncated_list(names[design.constant])}."
        )
    if len(design.duplicates) and not allows_duplicates(spec):
        notes.append(
            f"Columns that repeat another get coefficient 0: "
            f"{format_truncated_list(names[design.duplicates])}."
        )
    if classes:
        notes.append(f"Coefficients are log odds of '{classes[1]}' against '{classes[0]}'.")
        counts = np.bincount(design.problem.y.astype(int))
        if counts.min() < RARE_CLASS_SIZE:
            notes.append(
                f"Class '{classes[counts.argmin()]}' is rare ({counts.min()} of {counts.sum():,} "
                "rows), so the selection is unreliable."
            )
    return notes


def format_fit_notes(
    lambdas: FloatArray, separated: BoolArray, converged: BoolArray, unbounded: BoolArray
) -> list[str]:
    notes = []
    if separated.any():
        notes.append(
            f"The classes are first separated perfectly at λ = {lambdas[separated][0]:.3g}; "
            "there the penalty, not the data, limits the coefficients."
        )
    if not converged.all():
        cause = " Under separation this penalty has no finite minimum." * bool(unbounded.any())
        notes.append(
            f"{np.count_nonzero(~converged)} of {len(lambdas)} fits did not converge, the first at "
            f"λ = {lambdas[~converged][0]:.3g}.{cause}"
        )
    return notes
