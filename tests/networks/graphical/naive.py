"""The graphical lasso by ADMM, which shares no step with the kernel."""

import numpy as np


def graphical_lasso(correlation, penalty):
    penalty = penalty * (1 - np.eye(len(correlation)))
    sparse, dual, rho = np.eye(len(correlation)), np.zeros_like(correlation), 0.3
    for _ in range(50_000):
        values, vectors = np.linalg.eigh(rho * (sparse - dual) - correlation)
        smooth = vectors * (values + np.sqrt(values**2 + 4 * rho)) / (2 * rho) @ vectors.T
        before, shifted = sparse, smooth + dual
        sparse = np.sign(shifted) * np.maximum(np.abs(shifted) - penalty / rho, 0)
        dual = shifted - sparse
        if max(np.abs(smooth - sparse).max(), np.abs(sparse - before).max()) < 1e-10:
            return sparse
    raise AssertionError("ADMM did not converge")
