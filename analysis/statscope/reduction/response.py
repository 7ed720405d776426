"""The response: numbers or classes, a value for each row of X."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from statscope.checks import (
    FloatArray,
    LabelledMatrix,
    Table,
    as_matrix,
    as_paired_series,
    require_paired,
)
from statscope.errors import InputError

MAX_NUMBERS_AMONG_CLASSES = 20  # text with more distinct numbers is a numeric column with a typo


@dataclass(frozen=True)
class Response:
    """With ``classes``, the ``values`` are indices into it."""

    name: Hashable
    values: FloatArray
    classes: pd.Index | None = None


def as_response(y: Table, table: LabelledMatrix) -> Response:
    """Text, booleans and categories are classes."""
    require_paired(y, "y", table)
    # Fast path: conversion to pandas would double the time of a small fit.
    values = np.asarray(y)
    is_numeric = getattr(y, "dtype", values.dtype).kind in "iuf" and not np.ma.is_masked(y)
    if is_numeric and values.ndim == 1 and np.isfinite(values).all():
        name = getattr(y, "name", None)
        response = Response("y" if name is None else name, values.astype(np.float64))
    else:
        response = _read_response_column(as_paired_series(y, "y", table))
    if response.values.min() == response.values.max():
        raise InputError(f"The response '{response.name}' is constant. Choose one that varies.")
    return response


def _read_response_column(column: pd.Series) -> Response:
    if not is_categorical_response(column):
        return Response(column.name, as_matrix(column).values[:, 0].copy())
    codes, classes = pd.factorize(column, sort=True)
    if len(classes) > len(column) / 2:
        raise InputError(
            f"The response '{column.name}' has {len(classes):,} classes in {len(column):,} rows, "
            "so it names the rows rather than grouping them. Choose another, or merge classes."
        )
    return Response(column.name, codes.astype(np.float64), classes)


def is_categorical_response(column: pd.Series) -> bool:
    """Whether a response would be read as classes rather than as numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "b":
        return True
    if column.dtype.kind != "O":
        return False
    distinct = pd.Series(column.dropna().unique(), dtype=object)
    numbers = pd.to_numeric(distinct, errors="coerce").count()
    return bool(numbers <= MAX_NUMBERS_AMONG_CLASSES or numbers < len(distinct) / 2)
