"""Screening rule: discard candidates whose similarity penalty keeps them at zero."""

import numpy as np

from statscope.sparse.kernels.penalty import PenaltyParameters, SimilaritySpec, compute_similarity
from statscope.sparse.kernels.simd import (
    add_multiple,
    bound_dot_error,
    clear,
    dot,
    inlined_kernel,
    inner_kernel,
)
from statscope.sparse.kernels.state import KernelData, PairCache, ScreeningState, WorkingSet

WATCH_RATIO = 0.9  # a column is watched from this ratio of its gradient to its threshold
ZERO_SIMILARITY = 1e-20  # encodes a computed similarity of zero, since 0 means not computed
SUM_ERROR = 1e-4  # the relative error of a float32 sum over the active set


@inlined_kernel
def _sum_cached_similarities(
    data: KernelData, ws: WorkingSet, cache: PairCache, signed: bool
) -> float:
    """Give each active column a cache index, and sum the cached similarities. Return Σ|coef|."""
    size, entries, scaled_coef, table = ws.size[0], cache.entries, cache.scaled_coef, cache.table
    if cache.used[1] + size > cache.n_entries:
        cache.used[0] = cache.used[1] = 0
        clear(cache.row_of, 0, data.n_columns)
        clear(cache.entry_of, 0, data.n_columns)
    total = 0.0
    for slot in range(1, size):
        j, coef = ws.column_index[slot], ws.factor[slot] * ws.coef[slot]
        if cache.entry_of[j] == 0:
            cache.used[1] += 1
            cache.entry_of[j] = cache.used[1]
            clear(table[cache.entry_of[j]], 0, cache.n_rows)
        entries[slot], scaled_coef[slot] = cache.entry_of[j], coef if signed else abs(coef)
        total += abs(coef)
    for slot in range(size, size + 3):  # pad the last group of four
        entries[slot], scaled_coef[slot] = entries[size - 1], 0
    clear(cache.similarity_sums, 0, cache.n_rows)
    for a in range(1, size, 4):
        four_rows = (
            table[entries[a]],
            table[entries[a + 1]],
            table[entries[a + 2]],
            table[entries[a + 3]],
        )
        scaled_coefs = scaled_coef[a], scaled_coef[a + 1], scaled_coef[a + 2], scaled_coef[a + 3]
        add_multiple(cache.similarity_sums, scaled_coefs, four_rows, cache.used[0] + 1)
    return total


@inlined_kernel
def _extend_similarity_sum(
    data: KernelData, ws: WorkingSet, cache: PairCache, pairs: SimilaritySpec, j: int, limit: float
) -> float:
    """Column j's similarity sum, computing uncached terms until it exceeds ``limit``."""
    if cache.row_of[j] == 0 and cache.used[0] + 1 < cache.n_rows:
        cache.used[0] += 1
        cache.row_of[j] = cache.used[0]
    row, unknown, count = cache.row_of[j], cache.unknown, 0
    for slot in range(1, ws.size[0]):
        unknown[count] = slot
        count += cache.table[cache.entries[slot]][row] == 0
    similarity_sums = np.float64(cache.similarity_sums[row])
    columns32 = data.columns32
    column_index = ws.column_index
    last = count - 1
    for first in range(0, count, 4):
        a, b = unknown[first], unknown[min(first + 1, last)]
        c, d = unknown[min(first + 2, last)], unknown[min(first + 3, last)]
        four_rows = (
            columns32[column_index[a]],
            columns32[column_index[b]],
            columns32[column_index[c]],
            columns32[column_index[d]],
        )
        correlations = dot(four_rows, columns32[j], ws.length)
        for step in range(min(4, count - first)):
            slot = unknown[first + step]
            min_correlation = max(abs(correlations[step]) - bound_dot_error(ws.length), 0.0)
            value = max(
                compute_similarity(pairs, j, column_index[slot], min_correlation), ZERO_SIMILARITY
            )
            cache.table[cache.entries[slot]][row] = value if row else 0.0
            similarity_sums += value * cache.scaled_coef[slot]
        if similarity_sums > limit:
            break
    return similarity_sums


@inner_kernel
def screen_by_similarity(
    data: KernelData,
    ws: WorkingSet,
    screen: ScreeningState,
    cache: PairCache,
    pairs: SimilaritySpec,
    rule: PenaltyParameters,
    lam: float,
    error: float,
    count: int,
    watched_count: int,
) -> tuple[int, int]:
    """Keep the candidates that the similarity penalty against the active set may not hold at zero.

    A partial sum over the active set is a lower bound, so the cached terms often suffice. If
    ``watched_count`` is 0, the columns near their threshold become the watch list. Returns the
    numbers of candidates and of watched columns.
    """
    pair_weight, watch_ratio = lam * rule.strength, 1.0 if watched_count else WATCH_RATIO
    weight = pair_weight * (1 - SUM_ERROR)
    coef_norm = _sum_cached_similarities(data, ws, cache, rule.signed)
    signed_error = coef_norm * (4 * bound_dot_error(ws.length) + SUM_ERROR)
    candidate_count, kept, new_watched_count = 0, 0, watched_count
    for position in range(count):  # branch-free, since it discards most candidates
        j, candidate_gradient = screen.candidates[position], screen.candidate_gradient[position]
        known_threshold = (
            watch_ratio * (lam + weight * cache.similarity_sums[cache.row_of[j]]) - error
        )
        screen.candidates[candidate_count] = j
        screen.candidate_gradient[candidate_count] = candidate_gradient
        candidate_count += (
            (abs(candidate_gradient) >= known_threshold * data.factor[j])
            | (ws.is_active[j] != 0)
            | rule.signed
        )
    for position in range(candidate_count):
        j = screen.candidates[position]
        if ws.is_active[j] or data.factor[j] == np.inf:
            if ws.is_active[j] and not watched_count:  # it may leave the active set later
                screen.watched[new_watched_count], new_watched_count = j, new_watched_count + 1
            continue
        gradient = screen.candidate_gradient[position] / data.factor[j]
        limit = np.inf if rule.signed else ((abs(gradient) + error) / watch_ratio - lam) / weight
        similarity_sums = _extend_similarity_sum(data, ws, cache, pairs, np.int64(j), limit)
        threshold = lam + weight * similarity_sums
        if rule.signed:
            gradient = gradient - pair_weight * similarity_sums
            threshold = lam - pair_weight * signed_error
        screen.candidates[kept], screen.candidate_gradient[kept] = j, gradient * data.factor[j]
        screen.threshold[kept] = threshold
        kept += abs(gradient) + error >= threshold
        if not watched_count:
            screen.watched[new_watched_count] = j
            new_watched_count += abs(gradient) + error >= watch_ratio * threshold
    return kept, new_watched_count
