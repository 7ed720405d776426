"""Site log-likelihoods, pooled into patterns and relative to the best tree."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from statscope.checks import FloatArray, Table, as_frame, as_matrix
from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError
from statscope.io.site_checks import check_signs
from statscope.io.site_loglik import COUNT_COLUMNS, NUMBER_COLUMNS, PARTITION

MIN_SITES = 5
MAX_TREES = 5_000  # the weighted tests compare every pair
BLOCK_VALUES = 2_000_000  # the table is never copied whole
BLOCK_ROWS = 200_000  # each is hashed in Python, between two cancellation points


@dataclass(frozen=True, eq=False)
class Sites:
    names: pd.Index
    totals: FloatArray
    pattern_of_site: NDArray[np.int32]
    gains: NDArray[np.float32]  # patterns by trees; float32 is precise near the best tree
    spreads: FloatArray  # trees by trees: the standard deviation of a difference of totals
    fingerprint: str
    row_kind: str  # "site", or PARTITION
    notes: tuple[str, ...]


def pool_sites(site_loglik: Table) -> Sites:
    frame = as_frame(site_loglik)
    n_sites, n_trees = frame.shape
    if n_trees > MAX_TREES:
        raise InputError(
            f"The table has {n_trees:,} trees (columns), and {MAX_TREES:,} fit. Transpose it if "
            "the trees are in its rows, or keep the best ones."
        )
    for name in frame.columns:
        if str(name).lower() in COUNT_COLUMNS + NUMBER_COLUMNS:
            raise InputError(f"Column '{name}' is not a tree. Read the file with read_site_loglik.")
    row_kind = PARTITION if frame.index.name == PARTITION else "site"
    if n_trees == 1:
        raise InputError(
            f"The table has too few columns: it scores one tree, '{frame.columns[0]}', and a test "
            "compares at least 2. Score all the candidates, as with IQ-TREE's -z and -wsl."
        )
    if row_kind == PARTITION and n_sites < MIN_SITES:
        raise InputError(
            f"The rows are the totals of {n_sites} partitions, and resampling needs at least "
            f"{MIN_SITES}. Use the per-site file, from IQ-TREE's -wsl."
        )
    as_matrix(frame.head(MIN_SITES), min_rows=MIN_SITES, min_columns=2)

    totals, patterns, pattern_of_site = np.zeros(n_trees), dict[bytes, int](), []
    positive_counts, checksum = np.zeros(n_trees, np.int64), hashlib.sha256()
    for block in _iterate_blocks(frame):
        positive_counts += (block > 0).sum(axis=0)
        totals += block.sum(axis=0)
        digests = [hashlib.sha1(row, usedforsecurity=False).digest() for row in block]
        checksum.update(
            b"".join(digest for digest in dict.fromkeys(digests) if digest not in patterns)
        )
        indices = [patterns.setdefault(digest, len(patterns)) for digest in digests]
        pattern_of_site.append(np.array(indices, np.int32))
    notes = check_signs(frame.columns, totals, positive_counts, n_sites)
    if row_kind == PARTITION:
        notes.append(
            f"The rows are the totals of {n_sites:,} partitions, so whole partitions are "
            "resampled. To resample sites, use the per-site file, from IQ-TREE's -wsl."
        )
    del patterns
    pattern = np.concatenate(pattern_of_site)
    checksum.update(pattern.tobytes())
    # Patterns are numbered in the order of their first sites.
    first_sites = np.flatnonzero(np.diff(np.maximum.accumulate(pattern), prepend=-1))
    counts = np.bincount(pattern)

    gains, products, offset = np.empty((len(counts), n_trees), np.float32), 0.0, 0
    for block in _iterate_blocks(frame, first_sites):
        rows = slice(offset, offset := offset + len(block))
        gains[rows] = differences = block - block[:, [totals.argmax()]]
        centred = (differences - (totals - totals.max()) / n_sites) * np.sqrt(counts[rows, None])
        products = products + centred.T @ centred
    raise_if_cancelled()
    squares = np.diag(products)
    spreads = np.sqrt(np.maximum(squares[:, None] + squares - 2 * products, 0))
    fingerprint = checksum.hexdigest()
    return Sites(
        frame.columns, totals, pattern, gains, spreads, fingerprint, row_kind, tuple(notes)
    )


def _iterate_blocks(frame: pd.DataFrame, rows: np.ndarray | None = None) -> Iterator[FloatArray]:
    step = min(max(1, BLOCK_VALUES // frame.shape[1]), BLOCK_ROWS)
    for start in range(0, len(frame if rows is None else rows), step):
        raise_if_cancelled()
        part = slice(start, start + step)
        yield as_matrix(frame.iloc[part if rows is None else rows[part]]).values
