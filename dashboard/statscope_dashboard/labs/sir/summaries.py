"""The summaries and notes of each analysis."""

import numpy as np

from statscope import MaZhuResult, ParadoxResult, SirResult, subspace_distance
from statscope.checks import FloatArray
from statscope.reduction import METHOD_NAMES
from statscope.results import format_truncated_list
from statscope_dashboard.labs.sir.figures import MAX_POINTS


def format_directions_summary(
    fit: SirResult, refined: MaZhuResult | None, truth: FloatArray | None
) -> str:
    method, name, dimension = METHOD_NAMES[fit.method], fit.response.name, fit.dimension
    if dimension is None:
        text = f"{method} gives no test here of how many directions carry information about {name}."
    else:
        count = {0: "no direction that carries", 1: "1 direction that carries"}.get(
            dimension, f"{dimension} directions that carry"
        )
        text = (
            f"At the {fit.alpha:.0%} level, {method} finds {count} information about {name}, "
            f"among {len(fit.variables):,} variables."
        )
    if truth is None:
        if dimension != 0:
            leading = fit.variables[np.abs(fit.loadings[:, 0]).argmax()]
            text += f" Its first leans most on {leading}."
        return text
    true_dimension = truth.shape[1]
    text += (
        f" The truth has {true_dimension}. The distance from it, on a scale from 0 to 1, is "
        f"{subspace_distance(fit.score_weights[:, :true_dimension], truth):.2f}"
    )
    if refined is not None and refined.coef.shape == truth.shape:
        text += f", and {subspace_distance(refined.coef, truth):.2f} after the Ma-Zhu fit"
    return f"{text}."


def format_direction_notes(fit: SirResult, refined: MaZhuResult | None) -> list[str]:
    notes = list(dict.fromkeys([*fit.notes, *(refined.notes if refined else ())]))
    if fit.slices is not None:
        kind = "Slice" if fit.response.classes is None else "Each class is a slice. Class"
        notes.append(f"{kind} sizes: {format_truncated_list(fit.slices.sizes, 25)}.")
    if fit.dimension is not None:
        notes.append("The test assumes normal predictors.")
    if refined is None:
        notes.append("The table's directions are in the data's units, at length 1.")
    else:
        notes.append(
            f"The Ma-Zhu coefficients are relative to {format_truncated_list(refined.anchors)}."
        )
    if len(fit.rows) > MAX_POINTS:
        notes.append(f"{MAX_POINTS:,} of the {len(fit.rows):,} rows are drawn.")
    return notes


def format_paradox_notes(result: ParadoxResult) -> list[str]:
    notes = [
        *result.notes,
        f"The triangles unfold the space of u, v and w, measured on {len(result.influence.u):,} "
        "simulated rows.",
    ]
    if result.design.bend:
        notes.append("They use the true, curved E(X | t), so they cannot show a bias.")
        if result.consistent.all():
            notes.append("This link escapes the bias only because it is an odd function.")
    return notes


def format_paradox_summary(result: ParadoxResult) -> str:
    known, plug_in, kernel = result.table["variance"]
    if np.isnan(kernel):
        return "Too few kernel fits have converged to give a variance."
    if not result.consistent.all():
        means = result.means[:, -1]
        return (
            f"x6 has no effect, but a straight line for E(X | t) gives it {means[0]:.2f} (known) "
            f"and {means[1]:.2f} (plug-in), and more data will not help. "
            f"The kernel gives {means[2]:z.2f}."
        )
    text = (
        f"Over {result.n_resamples:,} samples, n × variance is {known:.1f} with E(X | t) known, "
        f"{plug_in:.1f} with a fitted line and {kernel:.1f} with a kernel"
    )
    if result.table["squared_bias"]["kernel"] > kernel / 4:
        return f"{text}, but the kernel is biased at this setting."
    if result.clearly_ordered:
        return f"{text}: knowing less estimates better."
    return f"{text}."
