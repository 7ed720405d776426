"""Distances between the columns of a resample, which is given as a count for each row.

Every kernel fills the upper triangle of ``out``, leaving NaN where a distance is undefined.
"""

from typing import NamedTuple

import numpy as np

from statscope.bootstrap.clusters.gram_kernels import compute_weighted_gram
from statscope.checks import FloatArray, IntArray
from statscope.compute.interrupts import StopFlag, is_stopped
from statscope.compute.jit import FASTMATH_FLAGS, kernel

CORRELATION, ABSCOR, UNCENTERED, EUCLIDEAN, MAXIMUM, MANHATTAN, CANBERRA, BINARY, MINKOWSKI = range(
    9
)
# A difference of moments below this fraction of them has lost too many digits to cancellation.
CANCELLATION_TOLERANCE = 1e-6
# Proportional columns must tie at zero, rather than be ranked by their rounding errors.
ZERO_CORRELATION_DISTANCE = 1e-12
CHUNK_ROWS = 256  # drawn rows are gathered in chunks that stay in the processor's cache


class KernelTable(NamedTuple):
    """A table laid out for the kernels."""

    values: FloatArray  # rows by columns, NaN where missing
    centred: FloatArray  # 0 where missing, a column of ones, then padding; for the moment kernel
    missing_starts: IntArray  # CSR row pointers into missing_columns
    missing_columns: IntArray
    kind: int
    power: float


@kernel(fastmath=FASTMATH_FLAGS)
def compute_moment_distances(
    table: KernelTable,
    counts: FloatArray,
    out: FloatArray,
    scratch: FloatArray,
    stop_flag: StopFlag,
) -> None:
    """Correlation and Euclidean distances from one weighted Gram matrix.

    With p columns, ``out`` is square, of order ``pad_width(p + 1)``. With missing values,
    ``scratch`` is p by at least 3p.
    """
    p, kind = table.values.shape[1], table.kind
    drawn = _find_drawn_rows(counts)
    compute_weighted_gram(table.centred, counts, drawn, out, stop_flag)
    size = np.rint(out[p, p])  # an integer, up to rounding error
    sums, squares = np.empty(p), np.empty(p)
    for j in range(p):
        sums[j], squares[j] = out[j, p], out[j, j]
    has_missing = len(table.missing_columns) > 0
    if has_missing:
        _sum_over_missing(table, counts, drawn, scratch, stop_flag)
    # For the pairs (i, j > i): count, sum and sum of squares of i without j, and of j without i.
    missing_sums = np.zeros((6, p))
    for i in range(p - 1):
        if is_stopped(stop_flag):
            return
        pair_count = p - i - 1
        if has_missing:
            for moment in range(3):
                for k in range(pair_count):
                    missing_sums[moment, k] = scratch[np.uint64(i + 1 + k), moment * p + i]
                    missing_sums[3 + moment, k] = scratch[i, np.uint64(moment * p + i + 1 + k)]
        count_i = size - scratch[i, i] if has_missing else size
        row, sums_j, squares_j = out[i, i + 1 :], sums[i + 1 :], squares[i + 1 :]
        sum_i, squares_i, unstable_count = sums[i], squares[i], 0
        for k in range(pair_count):
            shared_count = count_i - missing_sums[0, k]
            xx, yy, xy = squares_i - missing_sums[2, k], squares_j[k] - missing_sums[5, k], row[k]
            if kind == EUCLIDEAN:
                total = xx + yy - 2 * xy
                is_stable = total > CANCELLATION_TOLERANCE * (squares_i + squares_j[k])
                is_stable &= shared_count > 0
                distance = np.sqrt(total * size / shared_count)
            else:
                if kind != UNCENTERED:
                    x = sum_i - missing_sums[1, k]
                    y = sums_j[k] - missing_sums[4, k]
                    inverse_count = 1 / shared_count
                    xx = xx - x * x * inverse_count
                    yy = yy - y * y * inverse_count
                    xy = xy - x * y * inverse_count
                distance = _cosine_to_distance(kind, xy / np.sqrt(xx * yy))
                is_stable = xx > CANCELLATION_TOLERANCE * squares_i
                is_stable &= yy > CANCELLATION_TOLERANCE * squares_j[k]
                is_stable &= (distance > CANCELLATION_TOLERANCE) & (shared_count > 0)
            row[k] = distance if is_stable else -1.0
            unstable_count += not is_stable
        for k in range(pair_count if unstable_count else 0):
            if row[k] < 0:
                row[k] = _compute_two_pass_distance(table, counts, size, i, i + 1 + k)


@kernel(inline="always")
def _cosine_to_distance(kind: int, cosine: float) -> float:
    return 1 - (abs(cosine) if kind == ABSCOR else cosine)


@kernel
def _find_drawn_rows(counts: FloatArray) -> IntArray:
    rows, drawn_count = np.empty(len(counts), np.int64), 0
    for row in range(len(counts)):  # no branch: whether a row was drawn is unpredictable
        rows[drawn_count] = row
        drawn_count += counts[row] > 0
    return rows[:drawn_count]


@kernel(fastmath=FASTMATH_FLAGS)
def _sum_over_missing(
    table: KernelTable, counts: FloatArray, drawn: IntArray, out: FloatArray, stop_flag: StopFlag
) -> None:
    """Set ``out[j]`` to each column's count, sum and sum of squares over rows with j missing."""
    values, centred, starts, columns = table[:4]
    p, terms = values.shape[1], np.zeros(out.shape[1])
    out.fill(0.0)
    for row in drawn:
        if starts[row] == starts[row + 1]:
            continue
        if is_stopped(stop_flag):
            return
        weight = counts[row]
        for i in range(np.uint64(p)):
            terms[i] = weight
            terms[np.uint64(p) + i] = weight * centred[row, i]
            terms[np.uint64(2 * p) + i] = weight * centred[row, i] * centred[row, i]
        for position in range(starts[row], starts[row + 1]):
            terms[columns[position]] = 0.0
        for position in range(starts[row], starts[row + 1]):
            j = columns[position]
            for k in range(len(terms)):
                out[j, k] += terms[k]
            out[j, j] += weight  # the diagonal counts the rows with j missing


@kernel
def _compute_two_pass_distance(
    table: KernelTable, counts: FloatArray, size: float, i: int, j: int
) -> float:
    x, y, kind = table.values[:, i], table.values[:, j], table.kind
    used = x_mean = y_mean = xx = yy = xy = 0.0
    for row in range(len(counts)):
        if counts[row] and not np.isnan(x[row] - y[row]):
            used += counts[row]
            if kind <= ABSCOR:  # a running mean is exact for a constant column
                x_mean += (x[row] - x_mean) * (counts[row] / used)
                y_mean += (y[row] - y_mean) * (counts[row] / used)
    for row in range(len(counts)):
        if counts[row] and not np.isnan(x[row] - y[row]):
            dx = x[row] - (y[row] if kind == EUCLIDEAN else x_mean)
            dy = y[row] - y_mean
            xx += counts[row] * dx * dx
            yy += counts[row] * dy * dy
            xy += counts[row] * dx * dy
    if kind == EUCLIDEAN:
        return np.sqrt(xx * size / used)
    distance = _cosine_to_distance(kind, xy / (np.sqrt(xx) * np.sqrt(yy)))
    return 0.0 if distance < ZERO_CORRELATION_DISTANCE else distance


@kernel
def compute_direct_distances(
    table: KernelTable,
    counts: FloatArray,
    out: FloatArray,
    scratch: FloatArray,
    stop_flag: StopFlag,
) -> None:
    """Compute the other distances, with R's rules for missing values. ``scratch`` is p by 2p."""
    p, kind, used = table.values.shape[1], table.kind, scratch
    drawn, size = _find_drawn_rows(counts), 0.0
    for i in range(p):
        for j in range(i + 1, p):
            out[i, j] = used[i, j] = scratch[i, p + j] = 0.0
    # Padding to a multiple of the vector width avoids a scalar remainder loop for every pair.
    width = min(CHUNK_ROWS, -(-len(drawn) // 32) * 32)
    chunk, weights = np.empty((p, width)), np.empty(width)
    for start in range(0, len(drawn), width):
        for slot in range(width):
            padding = start + slot >= len(drawn)
            row = drawn[0 if padding else start + slot]
            weights[slot] = 0.0 if padding else counts[row]
            size += weights[slot]
            for j in range(p):
                chunk[j, slot] = np.nan if padding else table.values[row, j]
        for i in range(p):
            if is_stopped(stop_flag):
                return
            _add_chunk(kind, table.power, chunk, weights, i, out[i], used[i], scratch[i, p:])
    for i in range(p):
        for j in range(i + 1, p):
            if not used[i, j]:
                out[i, j] = np.nan
            elif kind == BINARY:
                out[i, j] /= max(scratch[i, p + j], 1.0)
            elif kind != MAXIMUM:
                out[i, j] *= size / used[i, j]
                if kind == MINKOWSKI:
                    out[i, j] **= 1 / table.power


@kernel(fastmath=FASTMATH_FLAGS)
def _add_chunk(
    kind: int,
    power: float,
    chunk: FloatArray,
    weights: FloatArray,
    i: int,
    totals: FloatArray,
    used: FloatArray,
    nonzero_counts: FloatArray,
) -> None:
    """Add one chunk (columns by rows) to the sums of the pairs (i, j > i)."""
    for j in range(i + 1, len(chunk)):
        total = count = nonzero = 0.0
        if kind == MAXIMUM:
            # Positive floats order as their bits do, and only the integer maximum vectorises.
            largest = np.int64(-1)
            for row in range(len(weights)):
                difference = abs(chunk[i, row] - chunk[j, row])
                largest = max(
                    largest,
                    np.float64(difference).view(np.int64) if difference >= 0 else np.int64(-1),
                )
            if largest >= 0:
                totals[j], count = max(totals[j], np.int64(largest).view(np.float64)), 1.0
        elif kind == BINARY:
            for row in range(len(weights)):
                x, y = chunk[i, row], chunk[j, row]
                weight = weights[row] if abs(x - y) >= 0 else 0.0
                count += weight
                nonzero += weight if (x != 0) | (y != 0) else 0.0
                total += weight if (x != 0) != (y != 0) else 0.0
        elif kind == MINKOWSKI and power % 0.5 == 0:
            halves = int(2 * power)
            for row in range(len(weights)):
                term = _exponentiate_by_squaring(abs(chunk[i, row] - chunk[j, row]), halves)
                total += weights[row] * term if term >= 0 else 0.0
                count += weights[row] if term >= 0 else 0.0
        else:
            for row in range(len(weights)):
                x, y = chunk[i, row], chunk[j, row]
                term = abs(x - y)
                if kind == CANBERRA:
                    term /= abs(x) + abs(y)  # 0/0 counts as missing, as in R
                elif kind == MINKOWSKI:
                    term **= power
                total += weights[row] * term if term >= 0 else 0.0
                count += weights[row] if term >= 0 else 0.0
        totals[j] += total
        used[j] += count
        nonzero_counts[j] += nonzero


@kernel(inline="always")
def _exponentiate_by_squaring(base: float, halves: int) -> float:
    """base ** (halves / 2), for powers under 16. Unlike ``**``, it vectorises."""
    result = np.sqrt(base) if halves & 1 else 1.0
    for bit in range(1, 5):
        result *= base if halves >> bit & 1 else 1.0
        base *= base
    return result
