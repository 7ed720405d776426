"""Streams of partial results: throttling them, and running them to completion."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from tqdm import tqdm

from statscope.compute.cancellation import raise_if_cancelled

YIELD_INTERVAL_SECONDS = 0.1


class HasProgress(Protocol):
    @property
    def progress(self) -> float:
        """The completed fraction of the requested work, from 0 to 1."""


Item = TypeVar("Item")
Output = TypeVar("Output")
Result = TypeVar("Result", bound=HasProgress)


class YieldThrottle:
    """Limits a stream to one result at once, and then one per `YIELD_INTERVAL_SECONDS`."""

    def __init__(self) -> None:
        self._next_time = 0.0

    def is_due(self) -> bool:
        if time.monotonic() < self._next_time:
            return False
        self._next_time = time.monotonic() + YIELD_INTERVAL_SECONDS
        return True


def throttle_results(items: Iterable[Item], is_last: Callable[[Item], bool]) -> Iterator[Item]:
    """The items that are due, and the last."""
    throttle = YieldThrottle()
    return (item for item in items if is_last(item) or throttle.is_due())


def accumulate_results(
    outputs: Iterable[Output],
    output_count: int,
    build_result: Callable[[list[Output]], Item],
    min_count: int = 1,
) -> Generator[Item, None, None]:
    """The streaming loop of a Monte Carlo method: results built from all the outputs so far.

    ``build_result`` is called from ``min_count`` outputs on, when a result is due and after the
    last of ``output_count``. It must copy what it keeps, since the list goes on growing.
    """
    collected: list[Output] = []
    throttle = YieldThrottle()
    for output in outputs:
        raise_if_cancelled()
        collected.append(output)
        if len(collected) == output_count or (len(collected) >= min_count and throttle.is_due()):
            yield build_result(collected)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a run that has a partial result.

    Attributes
    ----------
    result : object
        The last result that the run yielded.
    """

    def __init__(self, result: Any) -> None:
        super().__init__(f"Stopped at {result.progress:.0%}. This exception's .result holds that.")
        self.result = result


def run_to_completion(results: Iterable[Result], progress: bool | None, description: str) -> Result:
    """Return the last result. With ``progress=None`` the bar shows only in a terminal."""
    result: Any = None
    with tqdm(
        total=1.0,
        desc=description,
        disable=None if progress is None else not progress,
        delay=0 if progress else 0.5,
        bar_format="{l_bar}{bar}| {elapsed}<{remaining}",
    ) as bar:
        try:
            for result in results:
                bar.update(result.progress - bar.n)
        except KeyboardInterrupt:
            if isinstance(results, Generator):
                results.close()
            if result is None:
                raise
            raise Interrupted(result) from None
    return result
