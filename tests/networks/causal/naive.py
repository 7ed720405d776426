"""Naive reference implementations of the kernels."""

import numpy as np
from sklearn.linear_model import LassoLarsIC, LinearRegression


def standardise(x):
    return (x - x.mean(axis=0)) / x.std(axis=0)


def compute_entropy(u):
    log_cosh = np.logaddexp(u, -u) - np.log(2)
    return (
        -79.047 * (log_cosh.mean() - 0.37457) ** 2 - 7.4129 * (u * np.exp(-u * u / 2)).mean() ** 2
    )


def compute_residual(y, x):
    return y - x * (x @ y) / (x @ x)


def find_order(tables):
    tables, remaining, ordered = (
        [standardise(X) for X in tables],
        list(range(tables[0].shape[1])),
        [],
    )

    def compute_direction_entropy(x, y):
        return compute_entropy(x) + compute_entropy(standardise(compute_residual(y, x)))

    def compute_penalty(i):
        return sum(
            len(Z)
            * min(
                0,
                compute_direction_entropy(Z[:, j], Z[:, i])
                - compute_direction_entropy(Z[:, i], Z[:, j]),
            )
            ** 2
            for Z in tables
            for j in remaining
            if j != i
        )

    while remaining:
        ordered.append(first := min(remaining, key=compute_penalty))
        remaining.remove(first)
        for Z in tables:
            for j in remaining:
                Z[:, j] = standardise(compute_residual(Z[:, j], Z[:, first]))
    return ordered


def prune_edges(X, order):
    """Return the pruned coefficients, and whether any variable left a Lasso path."""
    Z, B, dropped = standardise(X), np.zeros((len(order),) * 2), False
    for k, effect in enumerate(order[1:], 1):
        before = np.array(order[:k])
        weights = np.abs(LinearRegression().fit(Z[:, before], Z[:, effect]).coef_)
        lasso = LassoLarsIC("bic").fit(Z[:, before] * weights, Z[:, effect])
        dropped |= len(lasso.alphas_) > k + 1
        if len(kept := before[np.abs(lasso.coef_) > 1e-12]):
            B[effect, kept] = LinearRegression().fit(X[:, kept], X[:, effect]).coef_
    return B, dropped


def compute_hsic(x, y, widths):
    centring = np.eye(len(x)) - 1 / len(x)
    K, L = (
        np.exp(-((v - v[:, None]) ** 2) / (2 * w**2)) for v, w in zip((x, y), widths, strict=True)
    )
    return np.sum((centring @ K @ centring) * L) / len(x)
