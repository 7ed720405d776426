"""What an estimated graph shows, in words."""

from statscope_dashboard.labs.graphical.dataset import GraphicalLabResult


def format_graph_summary(
    result: GraphicalLabResult, *, by_ebic: bool, hub_preference: float
) -> str:
    model, best, reference = result.model, result.path.best, result.graph_data.reference
    so_far = " so far" if result.progress < 1 else ""
    p = len(model.names)
    linked = f"{model.n_edges:,} of the {p * (p - 1) // 2:,} pairs are linked"
    start = f"At λ = {model.strength:.3g}" + f", EBIC's choice{so_far}" * by_ebic
    if reference is None or result.lasso is None:
        advice = f" EBIC's choice{so_far} is {best.strength:.3g}, with {best.n_edges:,}."
        return (
            f"{start}, {linked} directly, given the other variables."
            f"{'' if by_ebic else advice} Edges have no p-value or direction."
        )
    score = model.compare(reference)
    found, known = len(score.found), len(score.found) + len(score.missed)
    if result.graph_data.simulation is None:
        return (
            f"{start}, {linked}: {found} of the {known} in the reference graph, and "
            f"{len(score.false)} others (F1 {score.f1:.2f}). The reference may be incomplete."
        )
    text = (
        f"{start}, {found} of the {known} true edges are found, with {len(score.false):,} "
        f"false (F1 {score.f1:.2f}; 1 is perfect)."
    )
    ours, lasso = (path.compare(reference)["f1"].max() for path in (result.path, result.lasso))
    if not hub_preference:
        return f"{text} This is the graphical lasso, whose best F1 on the path is {lasso:.2f}."
    return (
        f"{text} Of the path's {len(result.path.strengths)} values of λ{so_far}, the best "
        f"gives {ours:.2f}, against the graphical lasso's {lasso:.2f}."
    )
