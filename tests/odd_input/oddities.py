"""Odd but plausible changes to a table: to its values, and to how they are stored."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

Random = np.random.Generator


def _make_column_change(make: Callable[[np.ndarray, Random], Any]) -> Callable:
    def change(values: np.ndarray, random: Random) -> np.ndarray:
        values[:, random.integers(values.shape[1])] = make(values, random)
        return values

    return change


def _make_cell_change(value: float) -> Callable:
    def change(values: np.ndarray, random: Random) -> np.ndarray:
        values.flat[random.integers(values.size)] = value
        return values

    return change


# Each takes a writable matrix that is not empty.
VALUES: dict[str, Callable[[np.ndarray, Random], np.ndarray]] = {
    "constant": lambda v, r: np.full_like(v, r.choice([0, 0.1, -3])),
    "constant column": _make_column_change(lambda v, r: r.choice([0, 0.1, -3])),
    "nearly constant column": _make_column_change(
        lambda v, r: np.arange(len(v)) == r.integers(len(v))
    ),
    "copied column": _make_column_change(lambda v, r: v[:, 0]),
    "summed column": _make_column_change(lambda v, r: v[:, 0] + v[:, -1]),
    "empty column": _make_column_change(lambda v, r: np.nan),
    "tied": lambda v, r: v.round(),
    "binary": lambda v, r: (v > 0) * 1.0,
    "mostly zero": lambda v, r: np.where(r.random(v.shape) < 0.2, v, 0),
    "sorted": lambda v, r: np.sort(v, axis=0),
    "missing cell": _make_cell_change(np.nan),
    "infinite cell": _make_cell_change(-np.inf),
    "far outlier": _make_cell_change(1e9),
    "offset": lambda v, r: v + 1e9,
    "huge": lambda v, r: v * 1e12,
    "minute": lambda v, r: v * 1e-12,
    "mixed units": lambda v, r: v * 10.0 ** r.integers(-12, 13, v.shape[1]),
}

# From the number of rows to those that are kept, in every argument alike.
ROWS: dict[str, Callable[[int, Random], np.ndarray]] = {
    "all": lambda n, r: np.arange(n),
    "tiny": lambda n, r: r.permutation(n)[: r.integers(7)],
    "few": lambda n, r: r.permutation(n)[: r.integers(7, 16)],
    "doubled": lambda n, r: np.arange(n) // 2,
    "few distinct": lambda n, r: r.integers(r.integers(1, min(n, 7) + 1), size=n),
}


def _make_read_only(data: Any) -> np.ndarray:
    values = np.array(data, order="C")
    values.flags.writeable = False
    return values


def _make_cast(dtype: Any) -> Callable[[Any], Any]:
    return lambda data: data.astype(dtype) if _is_representable(data, dtype) else data


def _is_representable(data: Any, dtype: Any) -> bool:
    """Whether the type holds these values exactly."""
    values = np.asarray(data)
    with np.errstate(invalid="ignore", over="ignore"):
        return np.array_equal(values.astype(str(dtype).lower().removesuffix("ean")), values)


ARRAYS: dict[str, Callable[[Any], Any]] = {
    "array": lambda data: np.array(data, order="C"),
    "read-only": _make_read_only,
    "Fortran": lambda data: np.array(data, order="F"),
    "strided": lambda data: np.repeat(np.asarray(data), 2, axis=-1)[..., ::2],
    "big-endian": lambda data: np.asarray(data).astype(">f8"),
    "list": lambda data: np.asarray(data).tolist() if len(data) else np.asarray(data),
}
TYPES: dict[str, Callable[[Any], Any]] = {
    **{name: _make_cast(name) for name in ("float32", "int64", "int8", "uint8", "bool")},
    **{name: _make_cast(name) for name in ("Int64", "boolean")},
    **{name: lambda data, name=name: data.astype(name) for name in ("Float64", "object")},
}
FORMS = ARRAYS | TYPES
# The values that each type needs before it can hold a table.
ROUNDINGS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("int64", "int8", "Int64"), lambda data: (data * 16).round().clip(-127, 127)),
    "uint8": lambda data: (data * 16 + 128).round().clip(0, 255),
    **dict.fromkeys(("bool", "boolean"), lambda data: (data > 0) * 1.0),
}


def is_data(argument: Any) -> bool:
    return isinstance(argument, pd.DataFrame | pd.Series)


def map_tables(change: Callable[[Any], Any], arguments: tuple) -> tuple:
    return tuple(change(argument) if is_data(argument) else argument for argument in arguments)


def convert_storage(form: str, arguments: tuple) -> tuple:
    """The same values in another form. A response of objects would mean classes."""
    changed = map_tables(FORMS[form], arguments)
    return (changed[0], *arguments[1:]) if form == "object" else changed


def modify_values(data: Any, change: Callable, random: Random) -> Any:
    """A table or a column after one of the changes in `VALUES`."""
    changed = data.copy()
    if data.size:
        values = np.array(data, float).reshape(len(data), -1)
        changed.iloc[:] = change(values, random).reshape(data.shape)
    return changed
