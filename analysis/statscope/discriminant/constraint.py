"""Validating the constraint β'Sβ = 1, and whitening it to the unit sphere."""

from functools import partial

import numpy as np

from statscope.checks import (
    FloatArray,
    IntArray,
    find_constant_columns,
    format_constant_notes,
)
from statscope.discriminant.sample import MarkerSample
from statscope.errors import InputError
from statscope.preprocessing.whitening import MIN_RESIDUAL_VARIANCE, Whitening, whiten_covariance


def find_varying_columns(sample: MarkerSample) -> tuple[IntArray, tuple[str, ...]]:
    """The columns that S can scale, and a note on the constant ones."""
    varies, table = sample.metric.diagonal() > 0, sample.table
    if varies.all():
        return np.arange(len(varies)), ()
    constant = (~varies).nonzero()[0]
    for column in np.delete(constant, find_constant_columns(table.values[:, constant])):
        raise InputError(
            f"Column {table.column(column)} is constant {_describe_singularity(sample)}"
        )
    return varies.nonzero()[0], tuple(format_constant_notes(table, varies))


def whiten_sample(sample: MarkerSample) -> Whitening:
    """Whiten by S, so that ``matrix @ b`` satisfies the constraint for any unit vector b."""
    used, notes = find_varying_columns(sample)
    groups = sample.groups
    max_markers = len(groups.controls) - 1 + (len(groups.cases) - 1) * (sample.statistic == "auc")
    if len(used) > max_markers:
        raise InputError(
            f"There are {len(used):,} markers for {groups}, so their covariance matrix is "
            f"singular. Use at most {max_markers:,}, or select markers by the L1 path "
            "(generalized_path)."
        )
    check_dependent = partial(_require_redundant, sample)
    return whiten_covariance(sample.table, sample.metric, used, notes, check_dependent)


def _require_redundant(
    sample: MarkerSample, kept: IntArray, dependent: IntArray, weights: FloatArray
) -> None:
    """Refuse to drop a column whose collinearity in S fails in the pooled rows: it is a signal."""
    centred = sample.values - sample.means[0]
    residuals = centred[:, dependent] - centred[:, kept] @ weights
    is_violated = (
        residuals.var(axis=0) > 1e3 * MIN_RESIDUAL_VARIANCE * sample.metric.diagonal()[dependent]
    )
    for column in dependent[is_violated]:
        raise InputError(
            f"Column {sample.table.column(column)} is a linear combination of earlier columns "
            f"{_describe_singularity(sample)}"
        )


def _describe_singularity(sample: MarkerSample) -> str:
    if sample.statistic == "t":
        return (
            "among the controls, whose covariance matrix is therefore singular. Leave it out, or "
            "use the generalized AUC."
        )
    return (
        "within each group but differs between them, which separates them perfectly. If it "
        "restates the label, leave it out."
    )
