"""Attachment by plain loops, with a bin for each degree."""

import numpy as np


def counts(rows, directed, size):
    """Nodes, and their gains, by step and degree."""
    degree, present, gains = {}, [], []
    rows = [row for row in rows if row[0] != row[1]]
    for now in sorted({time for *_, time in rows}):
        before = dict(degree)
        present.append(np.bincount(np.array(list(before.values()), int), minlength=size))
        gains.append(np.zeros(size))
        for source, target, _ in (row for row in rows if row[2] == now):
            degree.setdefault(source, 0)
            for node in [target] if directed else [source, target]:
                degree[node] = degree.get(node, 0) + 1
                if node in before:
                    gains[-1][before[node]] += 1
    return np.array(present), np.array(gains)


def minorise_maximise(present, gains):
    present, gains, A = present[1:], gains[1:], np.ones(present.shape[1])
    for _ in range(3000):
        exposure = (gains.sum(axis=1) / (present @ A)) @ present
        A = gains.sum(axis=0) / np.where(exposure > 0, exposure, 1)
    return A


def targets(exponent, draws):
    degree, chosen = [1, 0], [0]
    for row in draws:
        weights = np.cumsum(np.maximum(degree, 1) ** exponent)
        for node in np.searchsorted(weights, row * weights[-1], side="right"):
            degree[node] += 1
            chosen.append(node)
        degree.append(0)
    return chosen
