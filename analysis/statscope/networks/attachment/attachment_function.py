"""Estimating the attachment function."""

from collections.abc import Hashable
from contextlib import suppress
from typing import Literal

import numpy as np
import pandas as pd

from statscope.checks import FloatArray, Table, check_choice, check_integer, check_number
from statscope.compute.blas import limit_blas_threads
from statscope.compute.normal import Z_95
from statscope.errors import InputError
from statscope.networks.attachment.comparators import (
    MIN_POINTS,
    compute_slope_contrast,
    estimate_jeong,
    estimate_newman,
    fit_slope,
)
from statscope.networks.attachment.counts import Counts, count_gains
from statscope.networks.attachment.edges import Timeline, read_edges
from statscope.networks.attachment.likelihood import Fit, Likelihood, NoMaximumError
from statscope.networks.attachment.result import AttachmentResult
from statscope.preprocessing.edges import EdgeColumns

SMOOTHINGS = (0.1, 0.01, 1e-3, 1e-4, 1e-5, 1e-6, 0.0)
COMPARATORS = ("newman", "uncorrected", "jeong")
TRAINING_SHARE = 0.75


@limit_blas_threads()
def attachment_function(
    edges: Table,
    *,
    n_bins: int = 50,
    smoothing: float | Literal["auto"] = "auto",
    directed: bool = True,
    source: Hashable | None = None,
    target: Hashable | None = None,
    time: Hashable | None = None,
) -> AttachmentResult:
    """Estimate how a node's chance of gaining an edge depends on its degree, by PAFit.

    Parameters
    ----------
    edges : table
        Rows of source, target and time, in any order. Ids may be text, and times dates. Edges
        with one time stamp form one step, and the first step only sets the starting graph.
    n_bins : int
        Degrees share this many bins, which widen geometrically.
    smoothing : float or "auto"
        The penalty r on bends in log A. "auto" fits the first 75% of the edges with each of
        0, 1e-6, ..., 0.1, and takes the one that best predicts the rest.
    directed : bool
        Count in-degrees, or else both ends of each edge.
    source, target, time : label, optional
        The columns to use. By default their names and values identify them, and ``notes`` says
        which were taken. A table without column names has them in this order.

    Returns
    -------
    AttachmentResult

    Raises
    ------
    InputError
        If the edges have no usable times or too few distinct degrees, or an option is invalid.
    ConvergenceError
        If the likelihood has no finite maximum at the given ``smoothing``.

    Examples
    --------
    >>> from statscope import grow_network
    >>> round(attachment_function(grow_network(1.0, rng=1)).exponent, 1)
    1.0
    """
    n_bins = check_integer(n_bins, "n_bins", MIN_POINTS + 1, 500)
    if isinstance(smoothing, str):
        check_choice(smoothing, "smoothing", ["auto"])
    else:
        smoothing = check_number(smoothing, "smoothing", 0, 1000)
    timeline = read_edges(edges, directed, EdgeColumns(source, target, time))
    counts = count_gains(timeline, n_bins)
    if (found := np.count_nonzero(counts.centres)) < MIN_POINTS:
        raise InputError(
            f"Existing nodes gain edges in only {found} bins of degrees above zero, and a curve "
            f"needs {MIN_POINTS}. Check that source and target are the right way round, and "
            "that the times are fine enough to show growth."
        )
    likelihood, notes = Likelihood(counts), list(timeline.notes)
    power_law = likelihood.fit_power_law(counts.centres)
    start = power_law[0] * np.log(np.maximum(counts.centres, 1))
    scores = _validate_smoothings(counts, start) if smoothing == "auto" else {}
    if smoothing == "auto" and not scores:
        notes.append(f"There are too few steps to cross-validate: smoothing is {SMOOTHINGS[0]}.")
    candidates = sorted(scores, key=lambda r: -scores[r]) or [SMOOTHINGS[0]]
    chosen, fit = _fit_first_converging(
        likelihood, candidates if smoothing == "auto" else [smoothing], start[likelihood.bins]
    )
    table = _build_table(timeline, counts, likelihood, fit)
    exponents = _build_exponent_table(table, fit, power_law)
    if empty := counts.n_bins - len(table):
        notes.append(f"Bins that gained no edge, and have no estimate: {empty}.")
    if "jeong" not in exponents.index:
        notes.append("Too few bins gain late edges for Jeong's exponent.")
    if counts.bin_of_degree.size > (len(timeline.step) + 1) / 2:
        notes.append(
            "One hub has over half the edges. Few nodes ever share its degree, so the top of "
            "the curve is uncertain; the power_law exponent is the steadier one."
        )
    validation = pd.Series(scores, name="log_likelihood", dtype=float).rename_axis("smoothing")
    return AttachmentResult(table, exponents, chosen, validation, tuple(notes), timeline)


def _fit_first_converging(
    likelihood: Likelihood, smoothings: list[float], start: FloatArray
) -> tuple[float, Fit]:
    """A penalty that sufficed for the early edges may be too weak for a hub that comes later."""
    for smoothing in smoothings[:-1]:
        with suppress(NoMaximumError):
            return smoothing, likelihood.fit_per_bin(smoothing, start)
    return smoothings[-1], likelihood.fit_per_bin(smoothings[-1], start)


def _validate_smoothings(counts: Counts, start: FloatArray) -> dict[float, float]:
    """The log-likelihood of the late gains, among the bins that the early ones can estimate."""
    split = min(counts.step[int(TRAINING_SHARE * (len(counts.step) - 1))] + 1, counts.step[-1])
    early = Likelihood(counts, stop=split)
    late = Likelihood(counts, start=split, bins=early.bins)
    scores: dict[float, float] = {}
    if len(early.bins) >= MIN_POINTS and late.totals.any():
        a = start[early.bins]
        with suppress(NoMaximumError):  # weaker penalties would fail too
            for smoothing in SMOOTHINGS:
                a = early.fit_per_bin(smoothing, a).log_attachment
                scores[smoothing] = late.evaluate(a)[0]
    return scores


def _build_table(
    timeline: Timeline, counts: Counts, likelihood: Likelihood, fit: Fit
) -> pd.DataFrame:
    bins, a, se = likelihood.bins, fit.log_attachment, np.sqrt(np.diag(fit.covariance))
    columns = {
        "degree": counts.centres[bins],
        "attachment": np.exp(a),
        "lower": np.exp(a - Z_95 * se),
        "upper": np.exp(a + Z_95 * se),
        "se_log": se,
        "edges": likelihood.totals,
        "first_degree": np.searchsorted(counts.bin_of_degree, bins),
        "last_degree": np.searchsorted(counts.bin_of_degree, bins, side="right") - 1,
    }
    others = *estimate_newman(counts), estimate_jeong(timeline, counts)
    for name, curve in zip(COMPARATORS, others, strict=True):
        first = np.argmax((curve[bins] > 0) & (np.arange(len(bins)) >= np.argmin(se)))
        columns[name] = curve[bins] * np.exp(a[first]) / (curve[bins[first]] or 1)
    return pd.DataFrame(columns, pd.Index(bins, name="bin"))


def _build_exponent_table(
    table: pd.DataFrame, fit: Fit, power_law: tuple[float, float]
) -> pd.DataFrame:
    degree = table["degree"].to_numpy()
    # Smoothing shrinks the residuals, so a regression's own interval would be far too narrow.
    contrast = compute_slope_contrast(degree, fit.weight)
    error = np.sqrt(contrast @ fit.covariance @ contrast)
    rows: dict[str, tuple[float, float]] = {
        "pafit": (float(contrast @ fit.log_attachment), Z_95 * float(error)),
        "power_law": (power_law[0], Z_95 * power_law[1]),
        **{name: row for name in COMPARATORS if (row := fit_slope(degree, table[name].to_numpy()))},
    }
    values = [(value, value - margin, value + margin) for value, margin in rows.values()]
    return pd.DataFrame(values, pd.Index(list(rows), name="method"), ["exponent", "lower", "upper"])
