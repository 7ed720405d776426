"""`fit_scaling` on counts that follow the scaling law ψ = v + cσ² exactly."""

import numpy as np
from scipy.special import ndtr

from benchmarks.accuracy.study import Study, count_covered, count_rejections, count_wald_covered
from statscope import fit_scaling
from statscope.bootstrap.resampling import NARROW_SIZES, WIDE_SIZES

N_HYPOTHESES = 50
CURVATURE = 0.3


def fit_simulated_counts(fit, distances, count, rng):
    sizes = np.array(WIDE_SIZES if fit == "wide" else NARROW_SIZES)
    probabilities = ndtr(-(distances[:, None] + CURVATURE / sizes) * np.sqrt(sizes))
    counts = rng.binomial(count, probabilities)
    return fit_scaling(counts, n_resamples=count, relative_sizes=sizes, fit=fit)


def run_scaling_trial(count, seed):
    rng, outcomes = np.random.default_rng(seed), {}
    for fit in ("narrow", "binomial", "wide"):
        distances = rng.uniform(-1.5, 1.5, N_HYPOTHESES)
        result = fit_simulated_counts(fit, distances, count, rng)
        outcomes[f"`pchi` rejects the {fit} fit"] = count_rejections(result.pchi)
        outcomes[f"`se_au` of the {fit} fit"] = count_wald_covered(
            result.au, result.se_au, ndtr(CURVATURE - distances)
        )
    distances = rng.uniform(2, 5, N_HYPOTHESES)
    rare = fit_simulated_counts("narrow", distances, count, rng)
    bounded = np.isfinite(rare.bound)
    truth = ndtr(-distances[bounded] - CURVATURE)
    return outcomes | {"`bound` covers a rare BP": count_covered(0, rare.bound[bounded], truth)}


STUDIES = [Study("50 hypotheses, {} replicates", (200, 1000), 100, run_scaling_trial)]
