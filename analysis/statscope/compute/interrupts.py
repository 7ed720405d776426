"""Stopping a kernel in the middle of a call.

Compiled code sees neither Ctrl-C nor `cancel_on`. So a long call runs on its own thread and polls
a flag, which the waiting thread sets when it is interrupted or cancelled.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from statscope.compute.cancellation import raise_if_cancelled, wait_for_result

StopFlag = NDArray[np.uint8]
Output = TypeVar("Output")


def run_interruptibly(function: Callable[[StopFlag], Output], *, is_long: bool = True) -> Output:
    """Return ``function(stop_flag)``, or raise promptly on cancellation or Ctrl-C.

    ``function`` should return early once `is_stopped`; what it then returns is discarded.
    With ``is_long=False`` it runs on the calling thread, which saves the start of another.
    """
    raise_if_cancelled()
    stop_flag = np.zeros(1, np.uint8)
    if not is_long:
        return function(stop_flag)
    executor = ThreadPoolExecutor(1, thread_name_prefix="statscope-kernel")
    try:
        return wait_for_result(executor.submit(function, stop_flag))
    finally:
        stop_flag[0] = 1
        executor.shutdown(wait=False)


@intrinsic
def is_stopped(typing_context: Any, stop_flag: Any) -> Any:
    """In a kernel: whether the flag is set. The load is atomic, so it is not hoisted from loops."""

    def generate_code(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array = context.make_array(signature.args[0])(context, builder, values[0])
        value = builder.load_atomic(array.data, "monotonic", 1)
        return builder.icmp_unsigned("!=", value, value.type(0))

    return types.boolean(stop_flag), generate_code
