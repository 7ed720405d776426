"""Matching correlation analysis with dense matrices, as it is defined."""

import numpy as np
from scipy import linalg


def build_weight_matrix(domains, links):
    starts = np.cumsum([0, *map(len, domains)])
    W = np.zeros((starts[-1], starts[-1]))
    for d, i, e, j, weight in links:
        W[starts[d] + i, starts[e] + j] += weight
    np.fill_diagonal(W, 0)
    return W + W.T


def fit_dense(domains, W, gamma, count):
    m = W.sum(axis=1)
    masses = np.split(m, np.cumsum([len(X) for X in domains])[:-1])
    blocks, ridge = [], []
    for X, mass in zip(domains, masses, strict=True):
        X = X - np.average(X, axis=0, weights=mass)
        blocks.append(np.column_stack([np.ones(len(X)), X]))
        ridge += [0, *[np.mean(mass @ X**2)] * X.shape[1]]
    X = linalg.block_diag(*blocks)
    values, maps = linalg.eigh(X.T @ W @ X, (X.T * m) @ X + gamma * np.diag(ridge))
    y = X @ maps[:, ::-1][:, 1 : count + 1]  # the first solution is constant
    return values[::-1][1 : count + 1], y / np.sqrt(m @ y**2)


def compute_error(y, W):
    return np.sum(W * ((y[:, None] - y) ** 2).sum(axis=2)) / 2
