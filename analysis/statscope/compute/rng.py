"""Counter-based random numbers.

A replicate's draws depend only on (seed, size, index, purpose), so any thread can compute any
replicate and a run can be extended. Saved links rely on these exact numbers. The generator is
SplitMix64, entirely in uint64: numba abandons unsigned arithmetic if an operand is int64.
"""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from statscope.compute.jit import kernel
from statscope.errors import InputError

Rng = int | np.random.Generator | None

MAX_SEED = 2**63 - 1
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_HALF_WORD_BITS = np.uint64(32)


class Purpose(IntEnum):
    """Separates the streams of one replicate. Add values; never renumber them."""

    ROWS = 0
    LEAF_ORDER = 1
    LEAF_KEYS = 2
    INNER_NOISE = 3
    OUTER_NOISE = 4


def to_seed(rng: Rng) -> int:
    """Convert ``rng`` to the integer seed that reproduces a run. An integer is returned as is."""
    if rng is None or isinstance(rng, np.random.Generator):
        return int(np.random.default_rng(rng).integers(2**31))
    if not isinstance(rng, int | np.integer) or not 0 <= rng <= MAX_SEED:
        raise InputError(
            f"rng must be a whole number from 0 to 2**63 - 1, a NumPy Generator or None, "
            f"not {rng!r}."
        )
    return int(rng)


@kernel
def _mix_bits(z: np.uint64) -> np.uint64:
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@kernel
def _draw_word(stream: np.uint64, position: int) -> np.uint64:
    return _mix_bits(stream + (np.uint64(position) + np.uint64(1)) * _GOLDEN_GAMMA)


@kernel
def _seed_stream(seed: int, size: int, index: int, purpose: Purpose) -> np.uint64:
    return _draw_word(
        _draw_word(_draw_word(_draw_word(np.uint64(seed), 0), size), index), purpose.value
    )


@kernel
def _reduce_to_range(word: np.uint64, bound: int) -> np.uint64:
    """The high half of word * bound, for a bound under 2**32."""
    low, high = word & np.uint64(0xFFFFFFFF), word >> _HALF_WORD_BITS
    return (
        high * np.uint64(bound) + ((low * np.uint64(bound)) >> _HALF_WORD_BITS)
    ) >> _HALF_WORD_BITS


@kernel
def draw_row_counts(seed: int, size: int, index: int, counts: NDArray[np.float64]) -> None:
    """Fill ``counts`` with how often each row is picked in ``size`` draws with replacement."""
    stream = _seed_stream(seed, size, index, Purpose.ROWS)
    for row in range(len(counts)):
        counts[row] = 0.0
    for position in range(size):
        counts[_reduce_to_range(_draw_word(stream, position), len(counts))] += 1.0


@kernel
def draw_pattern_counts(
    batch: tuple[int, int, int, int], pattern_of_row: NDArray[np.int32], counts: NDArray[np.float32]
) -> None:
    """Add the draws of `draw_row_counts`, summed by pattern, for (seed, size, first, stop).

    Replicate i is added to row ``i % len(counts)``.
    """
    seed, size, first, stop = batch
    rows = np.empty(256, np.uint64)
    for index in range(first, stop):
        stream, slot = _seed_stream(seed, size, index, Purpose.ROWS), index % len(counts)
        for start in range(0, size, len(rows)):
            for k in range(len(rows)):  # separate from the counting loop, so that it vectorises
                rows[k] = _reduce_to_range(_draw_word(stream, start + k), len(pattern_of_row))
            for k in range(min(len(rows), size - start)):
                counts[slot, np.uint32(pattern_of_row[rows[k]])] += np.float32(1)


@kernel
def draw_order(seed: int, size: int, index: int, order: NDArray[np.int64]) -> None:
    """Fill ``order`` with a uniformly random permutation."""
    stream = _seed_stream(seed, size, index, Purpose.LEAF_ORDER)
    for position in range(len(order)):
        other = _reduce_to_range(_draw_word(stream, position), position + 1)
        order[position] = order[other]
        order[other] = position


@kernel
def draw_words(
    seed: int, size: int, index: int, purpose: Purpose, count: int
) -> NDArray[np.uint64]:
    """The first ``count`` 64-bit words of a stream."""
    stream = _seed_stream(seed, size, index, purpose)
    words = np.empty(count, np.uint64)
    for position in range(count):
        words[position] = _draw_word(stream, position)
    return words


def draw_uniforms(
    seed: int, index: int, purpose: Purpose, shape: tuple[int, int]
) -> NDArray[np.float64]:
    """Uniform numbers strictly between 0 and 1."""
    words = draw_words(seed, shape[0], index, purpose, shape[0] * shape[1])
    return (((words >> np.uint64(12)) + 0.5) / 2.0**52).reshape(shape)
