"""What can be verified of a table of per-site log-likelihoods."""

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, IntArray
from statscope.errors import InputError
from statscope.results import format_truncated_list

MAX_POSITIVE_SHARE = 0.1  # a density can exceed 1 at some sites; a probability at none
MIN_COMPARED_SITES = 20
MIN_CORRELATION = 0.5  # between two trees' values; about 0 if the sites are in different orders
MIN_PATTERN_SITES = 10
MAX_PATTERN_DEVIATION = 2.0  # within one site pattern, as between partitions with their own rates
MAX_DEVIATING_SHARE = 0.02


def check_signs(
    names: pd.Index, totals: FloatArray, positive_counts: IntArray, site_count: int
) -> list[str]:
    """Refuse columns that cannot be log-likelihoods, and return a note on doubtful ones."""
    if totals.min() > 0:
        raise InputError(
            f"Every total is positive, as in column '{names[0]}', so these are not per-site "
            "log-likelihoods. Give log-likelihoods, not likelihoods or their negatives."
        )
    is_invalid = (totals > 0) | (positive_counts > MAX_POSITIVE_SHARE * site_count)
    for index in np.flatnonzero(is_invalid):
        raise InputError(
            f"Column '{names[index]}' is positive in {positive_counts[index]:,} of {site_count:,} "
            "rows, so it is not a tree's per-site log-likelihood. Leave it out. If the values "
            "are log-densities, subtract one constant from the whole table."
        )
    if not positive_counts.any():
        return []
    return [
        "Some sites have a positive value in "
        f"{format_truncated_list(names[positive_counts > 0])}, which the "
        "logarithm of a probability cannot be."
    ]


def have_same_site_order(first: FloatArray, second: FloatArray) -> bool:
    """Whether two trees' values can be those of the same sites in the same order.

    A site's log-likelihood depends far more on its pattern than on the tree.
    """
    if len(first) < MIN_COMPARED_SITES or not (np.ptp(first) and np.ptp(second)):
        return True
    return bool(
        np.corrcoef(first, second)[0, 1] >= MIN_CORRELATION
        and _keeps_commonest_pattern(first, second)
        and _keeps_commonest_pattern(second, first)
    )


def _keeps_commonest_pattern(reference: FloatArray, other: FloatArray) -> bool:
    """Whether the sites with the commonest value in ``reference`` are alike in ``other`` too."""
    values, counts = np.unique(reference, return_counts=True)
    if counts.max() < MIN_PATTERN_SITES:
        return True
    paired = other[reference == values[counts.argmax()]]
    deviating_count = (np.abs(paired - np.median(paired)) > MAX_PATTERN_DEVIATION).sum()
    return bool(deviating_count <= max(1, MAX_DEVIATING_SHARE * len(paired)))
