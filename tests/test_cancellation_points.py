"""Each method stops at a cancellation, also in the middle of a kernel."""

import threading

import numpy as np
import pandas as pd
import pytest

import statscope as ss
from statscope.compute.cancellation import Cancelled, cancel_on
from statscope.networks.causal import fitting
from statscope.robust import problem
from statscope.sparse import solver

X = np.random.default_rng(0).uniform(size=(200, 4))
y = X[:, 0] + X[:, 1] ** 2
PARTS = ss.table_domains(pd.DataFrame(X), views={"second": [2, 3]}, rng=1)
METHODS = {
    "sparse": lambda: ss.iilasso_path(X, y),
    "robust": lambda: ss.robust_regression(X, y),
    "sir": lambda: ss.sir(X, y),
    "ma_zhu": lambda: ss.ma_zhu(X, y),
    "auc": lambda: ss.generalized_auc(X, y > 1),
    "matching": lambda: ss.matching_correlation(PARTS.domains, PARTS.links),
    "lingam": lambda: ss.lingam(X),
}


@pytest.mark.parametrize("method", METHODS)
def test_a_cancelled_method_raises(method):
    (event := threading.Event()).set()
    with cancel_on(event), pytest.raises(Cancelled):
        METHODS[method]()


@pytest.mark.parametrize(
    ("module", "method"), [(solver, "sparse"), (problem, "robust"), (fitting, "lingam")]
)
def test_a_kernel_obeys_its_stop_flag(module, method, monkeypatch):
    calls = []

    def run_stopped(function, is_long):
        outcome = function(np.ones(1, np.uint8))
        calls.append((function.args, outcome))
        raise Cancelled

    monkeypatch.setattr(module, "run_interruptibly", run_stopped)
    with pytest.raises(Cancelled):
        METHODS[method]()
    [(arguments, outcome)] = calls
    if method == "sparse":
        assert np.isinf(arguments[-1].violation).all() and not arguments[-1].coef[:, 1:].any()
    elif method == "robust":
        assert outcome[0] == problem.kernels.UNFINISHED and not arguments[8].any()
    else:
        assert arguments[5].tolist() == [[0, 1, 2, 3]]
