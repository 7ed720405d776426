"""How often the causal p-values and checks make a claim, on the models of `simulate_causal`."""

from functools import partial

from benchmarks.accuracy.study import (
    LEVEL,
    QUIET,
    Study,
    count_events,
    count_rejections,
    count_supported,
)
from statscope import bayesian_direction, causal_bootstrap, lingam, parce_lingam, simulate_causal

SUPPORT_TYPES = ("bp", "au", "si")


def bootstrap_simulation(graph, n, seed, block_length=1, **design):
    data = simulate_causal(graph, n_rows=n, rng=seed, **design)
    options = {"groups": data.groups, "block_length": block_length, "n_resamples": 200}
    return data, causal_bootstrap(data.X, rng=seed, **options, **QUIET)


def run_gaussian_order_trial(n, seed):
    order = bootstrap_simulation("pair", n, seed, shape=0)[1].orders.iloc[0]
    return {
        f"{name.upper()} ≥ 0.95 for the order found": count_supported(order[name])
        for name in SUPPORT_TYPES
    }


def run_false_edge_trial(n, seed):
    data, result = bootstrap_simulation("network", n, seed, shape=1)
    verdicts = result.model.compare(data.edges)["verdict"].to_numpy()[: len(result.table)]
    wrong = result.table[verdicts != "right"]
    return {
        f"{name.upper()} ≥ 0.95 for any false or reversed edge": count_supported(wrong[name].max())
        for name in SUPPORT_TYPES
    }


def run_difference_trial(graph, n, seed, **design):
    table = bootstrap_simulation(graph, n, seed, difference=0, **design)[1].differences
    adjusted = {"Any `adjusted_p` rejects": count_rejections(table["adjusted_p"].min())}
    return {"`p` rejects": count_rejections(table["p"])} | (adjusted if len(table) > 1 else {})


def run_assumption_trial(n, seed):
    X = simulate_causal(n_rows=n, shape=1, rng=seed).X
    fit, gaussian = lingam(X), lingam(simulate_causal(n_rows=n, shape=0, rng=seed).X)
    return {
        "Shapiro–Wilk rejects a Gaussian residual": count_rejections(
            gaussian.assumptions.table["gaussian_p"], 0.01
        ),
        "`dependent`, with Laplace errors": count_events(fit.assumptions.dependent, 0.01),
        "`serial` names independent rows": count_events(bool(fit.assumptions.serial)),
        "HSIC of `both_ways`, cause first": count_rejections(
            next(
                regression.independent_p
                for regression in fit.both_ways("A", "B")
                if regression.regressor == "A"
            )
        ),
        "`parce_lingam` leaves some unordered": count_events(bool(parce_lingam(X).unordered), 0.1),
    }


def run_confounder_trial(n, seed, **design):
    data, result = bootstrap_simulation("pair", n, seed, shape=1, **design)
    order = result.orders.iloc[0]
    posterior = bayesian_direction(data.X).table["probability"].iloc[0]
    return {
        "LiNGAM's order is wrong": count_events(order["earlier"] == "y"),
        "It is wrong with AU ≥ 0.95": count_events(
            order["earlier"] == "y" and order["au"] >= 1 - LEVEL
        ),
        "`dependent` warns": count_events(result.model.assumptions.dependent),
        "`bayesian_direction` is wrong": count_events(posterior < 0.5),
        "It is wrong with probability over 0.95": count_events(posterior < LEVEL),
    }


SERIES = partial(run_difference_trial, "pair", autocorrelation=0.8)
STUDIES = [
    Study("A Gaussian pair, {} rows", (50, 300), 150, run_gaussian_order_trial),
    Study("Five Laplace variables, {} rows", (50, 300), 40, run_false_edge_trial),
    Study(
        "Two like groups of a pair, {} rows each",
        (50, 300),
        200,
        partial(run_difference_trial, "pair"),
    ),
    Study(
        "The same of five variables, {} rows",
        (50, 300),
        60,
        partial(run_difference_trial, "network"),
    ),
    Study("A pair with autocorrelation 0.8, {} rows", (200, 500), 25, SERIES),
    Study("The same in blocks of 20, {} rows", (200, 500), 60, partial(SERIES, block_length=20)),
    Study("Checks on five variables, {} rows", (50, 300), 400, run_assumption_trial),
    Study(
        "A strong latent confounder, {} rows",
        (100, 1000),
        30,
        partial(run_confounder_trial, confounding=2),
    ),
    Study(
        "Six weak ones, {} rows",
        (100, 1000),
        30,
        partial(run_confounder_trial, confounding=1, n_hidden=6),
    ),
]
