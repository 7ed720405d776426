"""Intervals for the clustering coefficient, whose truth is its mean over the model's graphs."""

from functools import cache

from benchmarks.accuracy.study import LEVEL, Study, count_events
from statscope import RandomGraph, graph_coverage
from statscope.networks.graph_bootstrap.schemes import SCHEMES
from statscope.networks.graph_bootstrap.study import BOOTSTRAPS

N_GRAPHS = 200


def study(design, sizes, **model):
    @cache
    def covered(n):
        graphs = graph_coverage(RandomGraph(n, **model), n_graphs=N_GRAPHS, rng=1, progress=False)
        normal = {name: graphs.intervals(scheme)[2] for scheme, name in SCHEMES.items()}
        return normal | {
            f"{SCHEMES[scheme]}, percentile": graphs.intervals(scheme, interval="percentile")[2]
            for scheme in BOOTSTRAPS
        }

    def trial(n, seed):
        return {
            name: count_events(hits[seed % N_GRAPHS], 1 - LEVEL)
            for name, hits in covered(n).items()
        }

    return Study(design, sizes, N_GRAPHS, trial)


STUDIES = [
    study("Linked by nearness, {} nodes", (100, 600)),
    study("Linked with chance 0.02, {} nodes", (100, 600), link_chance=0.02, latent_range=None),
]
