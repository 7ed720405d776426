"""The Python peers of `iilasso.py`, which runs this file in an environment of their own.

It reads cases from a directory, and prints each peer's time as JSON.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

STATIONARITY = 1e-3
Fits = Iterator[tuple[float, np.ndarray]]


def compute_lasso_violation(Z, y, logistic: bool, lam: float, intercept: float, coef) -> float:
    """The largest violation of the Lasso's optimality conditions, as a fraction of λ."""
    active = np.flatnonzero(coef)
    link = intercept + Z[:, active] @ coef[active]
    residual = y - ((1 + np.tanh(link / 2)) / 2 if logistic else link)
    gradient = residual @ Z / len(y)
    excess = np.where(coef, np.abs(gradient - lam * np.sign(coef)), np.abs(gradient) - lam)
    return max(excess.max(), abs(residual.mean())) / lam


def fit_adelie(Z, y, logistic: bool, lambdas, tolerance: float) -> Fits:
    import adelie

    loss = adelie.glm.binomial(y) if logistic else adelie.glm.gaussian(y)
    state = adelie.grpnet(
        Z, loss, lmda_path=lambdas, tol=tolerance**2, irls_tol=tolerance**2, early_exit=False,
        adev_tol=1, ddev_tol=0, progress_bar=False, max_iters=10**7,
    )  # fmt: skip
    yield from zip(state.intercepts, state.betas.toarray(), strict=True)


def fit_celer(Z, y, logistic: bool, lambdas, tolerance: float) -> Fits:
    from celer import celer_path

    coefs = celer_path(Z, y - y.mean(), "lasso", alphas=lambdas, tol=tolerance / 10, prune=True)[1]
    yield from ((y.mean(), coef) for coef in coefs.T)


def fit_skglm(Z, y, logistic: bool, lambdas, tolerance: float) -> Fits:
    from skglm import Lasso, SparseLogisticRegression

    if logistic:
        model = SparseLogisticRegression(warm_start=True, tol=tolerance * lambdas[-1])
        for lam in lambdas:
            model.set_params(alpha=lam).fit(Z, y)
            yield float(np.ravel(model.intercept_)[0]), model.coef_[0].copy()
    else:
        model = Lasso(fit_intercept=False, tol=tolerance * lambdas[-1])
        yield from ((y.mean(), coef) for coef in model.path(Z, y - y.mean(), lambdas)[1].T)


def time_until_stationary(
    fits: Callable[..., Fits], Z, y, logistic: bool, lambdas, limit: float
) -> list:
    """[seconds, is_stationary], lowering the tolerance until stationary or past ``limit``."""
    list(fits(np.asfortranarray(Z[:, :50]), y, logistic, lambdas[:20], 1e-3))  # compiles
    for tolerance in 10 ** -np.arange(3, 10, 0.5):
        started, solutions = time.process_time(), []
        for fit in fits(Z, y, logistic, lambdas, tolerance):
            solutions.append(fit)
            if time.process_time() - started > 3 * limit:
                return [time.process_time() - started, False]
        seconds = time.process_time() - started
        if len(solutions) == len(lambdas) and all(
            compute_lasso_violation(Z, y, logistic, lam, *fit) <= STATIONARITY
            for lam, fit in zip(lambdas[::-1], solutions[::-1], strict=True)
        ):
            for _ in range(3 if seconds < 0.3 else 0):
                started = time.process_time()
                list(fits(Z, y, logistic, lambdas, tolerance))
                seconds = min(seconds, time.process_time() - started)
            return [seconds, True]
        if seconds > 1.5 * limit:
            break
    return [seconds, False]


if __name__ == "__main__":
    times = {}
    for file in Path(sys.argv[1]).glob("*.npz"):
        case = np.load(file)
        logistic = bool(case["logistic"])
        inputs = np.asfortranarray(case["Z"]), case["y"], logistic, case["lambdas"]
        peers = {"adelie": fit_adelie, "skglm": fit_skglm}
        if not logistic:  # celer's logistic model has no intercept
            peers["celer"] = fit_celer
        times[file.stem] = {
            name: time_until_stationary(fits, *inputs, float(case["limit"]))
            for name, fits in peers.items()
        }
    print(json.dumps(times))
