"""Checking a choice, a number or a list of numbers."""

import difflib
import reprlib
from collections.abc import Collection
from numbers import Real
from typing import Any, TypeVar

import numpy as np

from statscope.checks.tables import FloatArray
from statscope.errors import InputError

Option = TypeVar("Option")


def check_choice(value: Option, name: str, options: Collection[Option]) -> Option:
    """Check a choice, suggesting the nearest valid one."""
    if value not in list(options):
        close = difflib.get_close_matches(str(value), [str(option) for option in options], n=1)
        hint = f" Did you mean {close[0]!r}?" if close else ""
        raise InputError(f"{name} must be one of {list(options)}, not {value!r}.{hint}")
    return value


def check_number(value: Any, name: str, low: float = -np.inf, high: float = np.inf) -> float:
    """Check that ``value`` is a finite number from ``low`` to ``high``."""
    if not isinstance(value, Real) or not np.isfinite(float(value)):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if not low <= float(value) <= high:
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {value}.")
    return float(value)


def check_integer(value: Any, name: str, low: int, high: int) -> int:
    """Check that ``value`` is a whole number from ``low`` to ``high``."""
    if not check_number(value, name, low, high).is_integer():
        raise InputError(f"{name} must be a whole number, not {value}.")
    return int(value)


def check_number_field(frozen: Any, name: str, low: float, high: float) -> None:
    """`check_number` for a frozen dataclass's field, where a small NumPy type could overflow."""
    object.__setattr__(frozen, name, check_number(getattr(frozen, name), name, low, high))


def check_integer_field(frozen: Any, name: str, low: int, high: int) -> None:
    """`check_integer` for a frozen dataclass's field, which becomes an int if it was 12.0."""
    object.__setattr__(frozen, name, check_integer(getattr(frozen, name), name, low, high))


def as_float_array(values: Any, name: str) -> FloatArray:
    """A new array of floats, whose shape and range are for the caller to check."""
    try:
        return np.array(np.ma.filled(np.ma.array(values, float), np.nan))
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, not {reprlib.repr(values)}.") from None
