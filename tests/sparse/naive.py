"""Reference implementations from the definitions, with the full similarity matrix."""

import numpy as np
from scipy.special import expit

import statscope


def build_similarity_matrix(r, kind, diagonal):
    if not isinstance(kind, str):
        return np.asarray(kind)
    size = np.abs(r)
    R = {"ratio": size / np.maximum(1 - size, 1e-10), "absolute": size, "squared": r**2}[kind]
    np.fill_diagonal(R, diagonal)
    return R


def compute_violations(path, X, y, weights=None, factors=1.0, logistic=False):
    """The largest violation of stationarity at each λ, from the returned coefficients alone."""
    X, y, penalty = np.asarray(X, float), np.asarray(y, float), path.penalty
    w = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    scale = np.sqrt(w @ (X - w @ X) ** 2)
    Z = (X - w @ X) / scale
    r = Z.T * w @ Z
    y_scale = 1 if logistic else np.sqrt(w @ (y - w @ y) ** 2)
    alpha = getattr(penalty, "correlation_penalty", 0) / y_scale
    if isinstance(penalty, statscope.IILasso):
        R = build_similarity_matrix(r, penalty.similarity, penalty.diagonal)
    max_violations = []
    for lam, coef, intercept in zip(path.lambdas, path.coef, path.intercept, strict=True):
        link, b, level = intercept + X @ coef, coef * scale, lam * factors
        residual = y - (expit(link) if logistic else link)
        gradient, size = Z.T @ (w * residual), np.abs(b)
        match penalty:
            case statscope.IILasso():
                level = level * (1 + alpha * R @ (factors * size))
            case statscope.ExclusiveGroupLasso(groups=groups):
                level = level * (1 + alpha * np.equal.outer(groups, groups) @ (factors * size))
            case statscope.UncorrelatedLasso():
                gradient = gradient - level * alpha * (r**2 @ (factors * b))
            case statscope.ElasticNet(l1_ratio=l1_ratio):
                level = level * (l1_ratio + (1 - l1_ratio) * factors * size / y_scale)
            case statscope.MCP(gamma=gamma):
                level = np.maximum(level - size / gamma, 0)
            case statscope.SCAD(gamma=gamma):
                level = np.clip((gamma * level - size) / (gamma - 1), 0, level)
        excess = np.where(b, np.abs(gradient - level * np.sign(b)), np.abs(gradient) - level)
        max_violations.append(max(excess.max(), abs(w @ residual)) / lam)
    return np.array(max_violations)


def fit_reference_path(X, y, lambdas, alpha, kind, diagonal, start):
    """Linear coordinate descent: converge on the nonzero coefficients, then on all of them."""
    Z = (X - X.mean(axis=0)) / X.std(axis=0)
    r, target = Z.T @ Z / len(y), Z.T @ y / len(y)
    R = build_similarity_matrix(r, kind, diagonal)

    def run_coordinate_descent(b, lam, alpha):
        b = b.copy()
        for columns in (np.flatnonzero(b), range(len(b))):
            previous = np.inf
            while np.abs(b - previous).max() > 1e-10:
                previous = b.copy()
                for j in columns:
                    b[j] = 0
                    z, level = target[j] - r[j] @ b, lam * (1 + alpha * R[j] @ np.abs(b))
                    b[j] = np.sign(z) * max(abs(z) - level, 0) / (1 + lam * alpha * R[j, j])
        return b

    b, lasso, path = np.zeros(len(r)), np.zeros(len(r)), []
    for lam in lambdas:
        if start == "lasso":
            b = lasso = run_coordinate_descent(lasso, lam, 0)
        b = run_coordinate_descent(b, lam, alpha)
        path.append(b / X.std(axis=0))
    return np.array(path)
