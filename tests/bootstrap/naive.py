"""A naive reference implementation of the cluster bootstrap, on SciPy's linkage."""

from itertools import combinations

import numpy as np
from scipy.cluster import hierarchy

from statscope.compute.rng import draw_row_counts


def compute_pair_distance(x, y, name, power=3):
    shared = ~np.isnan(x + y)
    a, b = x[shared], y[shared]
    if name == "canberra":
        a, b = a[(a != 0) | (b != 0)], b[(a != 0) | (b != 0)]
    if not len(a):
        return np.nan
    if name in ("correlation", "abscor"):
        if np.ptp(a) == 0 or np.ptp(b) == 0:
            return np.nan
        r = np.corrcoef(a, b)[0, 1]
        return 1 - (abs(r) if name == "abscor" else r)
    differences = np.abs(a - b)
    return {
        "uncentered": lambda: 1 - a @ b / np.sqrt((a @ a) * (b @ b)),
        "euclidean": lambda: np.sqrt(len(x) * np.mean(differences**2)),
        "minkowski": lambda: (len(x) * np.mean(differences**power)) ** (1 / power),
        "manhattan": lambda: len(x) * np.mean(differences),
        "canberra": lambda: len(x) * np.mean(differences / (np.abs(a) + np.abs(b))),
        "maximum": differences.max,
        "binary": lambda: np.sum((a != 0) != (b != 0)) / max(np.sum((a != 0) | (b != 0)), 1),
    }[name]()


def compute_distances(rows, name):
    return np.array([compute_pair_distance(x, y, name) for x, y in combinations(rows.T, 2)])


def find_clusters(condensed, linkage):
    method, _, unsquared = linkage.partition(".")
    merges = hierarchy.linkage(np.sqrt(condensed) if unsquared else condensed, method)
    nodes = [frozenset([leaf]) for leaf in range(len(merges) + 1)]
    for left, right in merges[:, :2].astype(int):
        nodes.append(nodes[left] | nodes[right])
    return nodes[len(merges) + 1 :]


def count_hits(X, name, linkage, sizes, n_resamples, seed):
    observed = find_clusters(compute_distances(X, name), linkage)
    hits, valid = np.zeros((len(observed), len(sizes)), int), np.zeros(len(sizes), int)
    counts = np.empty(len(X))
    for scale, size in enumerate(sizes):
        for index in range(n_resamples):
            draw_row_counts(seed, size, index, counts)
            condensed = compute_distances(np.repeat(X, counts.astype(int), axis=0), name)
            if np.isfinite(condensed).all():
                replicate_clusters = set(find_clusters(condensed, linkage))
                hits[:, scale] += [cluster in replicate_clusters for cluster in observed]
                valid[scale] += 1
    return hits, valid
