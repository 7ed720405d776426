"""What a call may do: give numbers, or refuse in statscope's own words."""

import os
import pickle
import sys
import traceback
import warnings
from typing import Any

import numpy as np
import pandas as pd
from numba.core.dispatcher import Dispatcher

from statscope import ConvergenceError, InputError
from tests.odd_input.catalogue import ESTIMATORS, Call
from tests.odd_input.oddities import is_data

EXAMPLES = int(os.environ.get("ODD_EXAMPLES", 15))  # per function; raise it to explore


def record_outcome(
    call: Call, arguments: tuple, options: dict[str, Any]
) -> np.ndarray | ValueError:
    """The answer or the refusal. Anything else fails the test."""
    data = [part for part in arguments if is_data(part) or isinstance(part, np.ndarray | list)]
    before = [_take_snapshot(part) for part in data]
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            result = call.function(*arguments, **options)
    except ValueError as error:
        if _is_deliberate(error, by_sklearn=call in ESTIMATORS.values()):
            return error
        raise
    finally:
        assert [_take_snapshot(part) for part in data] == before, "the input was changed"
    if call.printed:
        repr(result)
    answer = call.answer(result)
    if isinstance(answer, pd.DataFrame):
        answer = answer.select_dtypes(["number", "bool"])
    numbers = np.asarray(answer, float)
    assert not np.isnan(numbers).any(), f"a silent NaN in {answer}"
    return numbers


def _take_snapshot(data: Any) -> bytes:
    return pickle.dumps(data if isinstance(data, list) else np.asarray(data))


def _is_deliberate(error: ValueError, by_sklearn: bool) -> bool:
    """Whether it is one of statscope's errors. Estimators leave some checks to scikit-learn."""
    if isinstance(error, InputError | ConvergenceError):
        return True
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    return by_sklearn and (
        any(frame.f_code.co_name == "validate_data" for frame in frames)
        or frames[-1].f_globals["__name__"].startswith("sklearn.")
    )


def assert_equivalent(found: Any, expected: Any, tolerance: float = 1e-7, label: str = "") -> None:
    if isinstance(found, ValueError) or isinstance(expected, ValueError):
        assert isinstance(found, ValueError), f"{label} accepted, unlike the clean copy: {expected}"
        assert isinstance(expected, ValueError), f"{label} refused, unlike the clean copy: {found}"
    else:
        np.testing.assert_allclose(found, expected, rtol=tolerance, atol=tolerance, err_msg=label)


def list_compiled_kernels() -> set[tuple[str, str]]:
    """Each kernel, with each list of types for which it has been compiled or loaded."""
    modules = [
        module for name, module in list(sys.modules.items()) if name.startswith("statscope.")
    ]
    return {
        (kernel.__name__, str(types))
        for module in modules
        for kernel in vars(module).values()
        if isinstance(kernel, Dispatcher)
        for types in kernel.signatures
    }
