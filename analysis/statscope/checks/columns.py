"""Finding columns that a method cannot use, and naming them alike in every method."""

from collections.abc import Hashable

import numpy as np

from statscope.checks.tables import BoolArray, FloatArray, IntArray, LabelledMatrix
from statscope.errors import InputError
from statscope.results import format_truncated_list


def find_constant_columns(values: FloatArray) -> IntArray:
    """Positions of the columns with no two different values, ignoring missing values."""
    highest = np.fmax.reduce(values, initial=-np.inf)
    return np.flatnonzero(~(highest > np.fmin.reduce(values, initial=np.inf)))


def require_variation(table: LabelledMatrix) -> None:
    """Refuse a constant column."""
    for position in find_constant_columns(table.values):
        raise make_constant_error(table.columns[position])


def make_constant_error(name: Hashable, where: str = "") -> InputError:
    return InputError(f"Column '{name}' is constant{where and f' in {where}'}. Leave it out.")


def format_constant_notes(table: LabelledMatrix, varies: BoolArray) -> list[str]:
    """For a method that leaves constant columns out, unless they are all there is."""
    if not varies.any():
        raise InputError(
            f"Every column is constant: {format_truncated_list(table.columns)}. Use ones that vary."
        )
    return (
        []
        if varies.all()
        else [f"Constant columns left out: {format_truncated_list(table.columns[~varies])}."]
    )


def format_collinear_note(table: LabelledMatrix, positions: IntArray) -> str:
    names = format_truncated_list(table.columns[positions])
    return f"Columns left out as linear combinations of earlier ones: {names}."


def make_overflow_error(table: LabelledMatrix, position: int | np.integer) -> InputError:
    column = table.values[:, position]
    return InputError(
        f"Column {table.column(position)} runs from {column.min():g} to {column.max():g}, which "
        "is too large or too small to square. Change its units."
    )
