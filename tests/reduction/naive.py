"""Reference implementations from the definitions, with full weight matrices."""

import numpy as np
from scipy.linalg import fractional_matrix_power


def compute_weights(t, width):
    """Nadaraya-Watson weights for t, rows by directions."""
    scaled = t / (width * t.std(axis=0))
    kernel = np.exp(-0.5 * sum((column[:, None] - column) ** 2 for column in scaled.T))
    return kernel / kernel.sum(axis=1, keepdims=True)


def compute_terms(free, X, g, bandwidth=1.0, double=True):
    """Each row's term of the kernel equation. ``free`` lists the first direction first."""
    n, d = g.shape
    a = X[:, d:]
    t = X[:, :d] + a @ free.reshape(d, -1).T
    smoother = compute_weights(t, bandwidth * n ** (-1 / 3 if d == 1 else -1 / 5))
    residual = g - smoother @ g if double else g
    return (residual[:, :, None] * (a - smoother @ a)[:, None]).reshape(n, -1)


def compute_jacobian(equation, point, value):
    return np.column_stack(
        [(equation(point + step) - value) / 1e-5 for step in 1e-5 * np.eye(len(point))]
    )


def solve_by_newton(equation, free):
    value = equation(free)
    for _ in range(30):
        if np.abs(value).max() < 1e-8:
            return free
        step = np.linalg.solve(compute_jacobian(equation, free, value), value)
        step *= min(1, 0.25 / np.linalg.norm(step))
        for _ in range(10):
            if np.linalg.norm(trial := equation(free - step)) < np.linalg.norm(value):
                break
            step /= 2
        free, value = free - step, trial
    return None


def compute_leverage(residuals):
    return (residuals * np.linalg.pinv(residuals).T).sum(axis=1) + 1 / len(residuals)


def compute_sandwich_se(row_terms, root, leverages):
    """Standard errors, for a function from the coefficients to each row's term."""
    psi = row_terms(root)
    slope = compute_jacobian(lambda free: row_terms(free).mean(axis=0), root, psi.mean(axis=0))
    return np.linalg.norm(np.linalg.solve(slope, psi.T) / (1 - leverages), axis=1) / len(psi)


def fit_kernel(X, g, start, bandwidth=1.0, double=True):
    """The root and its standard errors; None if Newton's method fails."""
    root = solve_by_newton(
        lambda free: compute_terms(free, X, g, bandwidth, double).mean(axis=0), start
    )
    if root is None:
        return None
    n, d = g.shape
    a = X[:, d:]
    t = X[:, :d] + a @ root.reshape(d, -1).T
    residuals = a - compute_weights(t, bandwidth * n ** (-1 / 3 if d == 1 else -1 / 5)) @ a
    return root, compute_sandwich_se(
        lambda b: compute_terms(b, X, g, bandwidth), root, compute_leverage(residuals)
    )


def fit_directional_regression(X, labels):
    """Li and Wang's definition: the mean of (2I − E[(Z − Z')(Z − Z')ᵀ | slices])² over pairs."""
    root = fractional_matrix_power(np.cov(X.T, ddof=0), -0.5)
    groups = [(X[labels == label] - X.mean(axis=0)) @ root for label in np.unique(labels)]
    total = 0
    for first in groups:
        for second in groups:
            steps = (first[:, None] - second).reshape(-1, X.shape[1])
            deviation = 2 * np.eye(X.shape[1]) - steps.T @ steps / len(steps)
            total += len(steps) / len(X) ** 2 * deviation @ deviation
    values, vectors = np.linalg.eigh(total)
    return values[::-1], root @ vectors[:, ::-1]
