"""The summary sentences of the causal lab."""

import pandas as pd

from statscope import CausalResult, DirectionResult, LingamResult
from statscope.networks.causal import compute_conservative_au
from statscope.results import format_truncated_list
from statscope_dashboard.labs._shared.formatting import format_p_value

VERDICTS = ("right", "reversed", "extra", "missed")


def format_violation(model: LingamResult) -> str:
    """Return why the data cannot support an order, or an empty string if they can."""
    assumptions = model.assumptions
    if assumptions.binary:
        names = format_truncated_list(assumptions.binary)
        return f"Binary variables ({names}) cannot support an order"
    violations = ["too Gaussian"] * assumptions.too_gaussian + [
        "too dependent"
    ] * assumptions.dependent
    return f"The residuals are {' and '.join(violations)} to support an order" if violations else ""


def format_support(result: CausalResult, level: float) -> str:
    table, violation = result.table, format_violation(result.model)
    if table.empty:
        return "No arrow survives pruning, so the order of the variables means nothing."
    supported_count = int((compute_conservative_au(table) >= level).sum())
    arrows = "arrows" if result.model.groups is None else "arrows, counted per group,"
    count = (
        f"{supported_count} of {len(table)} {arrows} reach{'es' * (supported_count == 1)} AU "
        f"{level:.0%}"
    )
    if len(table) == 1:
        count = f"the arrow {'reaches' if supported_count else 'does not reach'} AU {level:.0%}"
    if violation:
        return (
            f"{violation}, so trust no direction{', though' if supported_count else ':'} {count}."
        )
    return f"The order is {format_truncated_list(result.model.order, 8)}, and {count}."


def format_undecided_notes(result: CausalResult, level: float) -> list[str]:
    table = result.table
    count = int((~((table["au"] - level).abs() >= 2 * table["se_au"])).sum())
    text = f"More replicates could move {count} of the arrows across {level:.0%}."
    return [text] if count else []


def format_differences(result: CausalResult, level: float) -> str:
    table = result.differences
    significant = table[table["adjusted_p"] <= 1 - level].sort_values("adjusted_p").itertuples()
    edges = [
        f"{row.cause} → {row.effect} ({format_p_value(row.adjusted_p)})" for row in significant
    ]
    adjusted = f", adjusted for {len(table)} pairs" * (len(table) > 1)
    if not edges:
        return f"No edge clearly differs between the groups{adjusted}."
    return f"The groups differ in {format_truncated_list(edges, 2)}{adjusted}."


def format_partial_order(model: LingamResult) -> str:
    if model.assumptions.too_gaussian and not model.assumptions.binary:
        return f"{format_violation(model)}, or to reveal a latent confounder."
    if not model.unordered:
        order = (
            "No latent confounder is detected, and the order is "
            f"{format_truncated_list(model.order, 8)}"
        )
        return f"{format_violation(model) or order}."
    suffix = f"; then come {format_truncated_list(model.order[1:], 6)}" if model.order[1:] else ""
    return (
        "Left unordered, as a latent confounder may link them: "
        f"{format_truncated_list(model.unordered)}{suffix}."
    )


def format_direction(result: DirectionResult) -> str:
    (cause, effect), probability = result.order, result.table["probability"].max()
    value = "over 0.99" if probability > 0.99 else f"{probability:.2f}"
    return (
        f"Experimental: allowing for latent confounders, {cause} → {effect} has probability "
        f"{value} against the reverse."
    )


def format_comparison(
    model: LingamResult, reference: pd.DataFrame | None, is_simulated: bool
) -> list[str]:
    """Return a sentence that compares the edges with ``reference``, if there is one."""
    if reference is None:
        return []
    counts = model.compare(reference)["verdict"].value_counts()
    verdicts = [*VERDICTS, *["unordered"] * ("unordered" in counts)]
    score = ", ".join(f"{counts.get(verdict, 0)} {verdict}" for verdict in verdicts)
    return [f"Against the {'true' if is_simulated else 'reference'} graph: {score}."]
