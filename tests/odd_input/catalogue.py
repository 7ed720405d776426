"""How to call each public function on ordinary input of any size. The benchmarks use it too."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import statscope as ss
from statscope import estimators

RESOLUTION = 2**-10  # values are multiples of this, so float32 and an offset of 1e9 round nothing
TREES = b"((a,b),c,d);((a,c),b,d);((a,d),b,c);"
_TEMPORARY_DIRECTORY = tempfile.TemporaryDirectory()


@dataclass(frozen=True)
class Call:
    """A function, its input at a size, and the numbers to read from its result.

    Attributes
    ----------
    build : function
        From a size to the positional arguments. Those that are pandas objects are the data.
    sizes : tuple
        A small and a usual size, counted in ``unit``. Empty if the work has no size.
    size_option : str
        The option that takes the size, in a function with no data.
    unit_free : tuple
        The arguments whose columns may take any origin and unit without changing ``answer``.
    printed : bool
        False where printing the result resamples, which is too slow for every example.
    """

    function: Callable[..., Any]
    build: Callable[[int], tuple] = lambda size: ()
    answer: Callable[[Any], Any] = lambda result: result.table
    options: dict[str, Any] = field(default_factory=dict)
    sizes: tuple[int, ...] = (60, 5000)
    unit: str = "rows"
    size_option: str = ""
    unit_free: tuple[int, ...] = ()
    printed: bool = True

    def get_options(self, size: int) -> dict[str, Any]:
        return self.options | ({self.size_option: size} if self.size_option else {})

    def bind_input(self, size: int) -> Callable[[], Any]:
        """The call, with its input already built."""
        return partial(self.function, *self.build(size), **self.get_options(size))


def _round_values(values: Any) -> Any:
    return (values / RESOLUTION).round() * RESOLUTION


def generate_table(n: int, p: int = 4) -> pd.DataFrame:
    """A chain of correlated columns with uniform errors."""
    values = np.random.default_rng(p).uniform(-2, 2, (n, p))
    for j in range(1, p):
        values[:, j] += 0.6 * values[:, j - 1]
    return pd.DataFrame(_round_values(values), columns=[f"x{j + 1}" for j in range(p)])


def generate_regression(n: int) -> tuple[pd.DataFrame, pd.Series]:
    X = generate_table(n)
    noise = np.random.default_rng(0).normal(size=n)
    return X, _round_values(X["x1"] + X["x3"] / 2 + noise / 2).rename("y")


def generate_two_classes(n: int) -> tuple[pd.DataFrame, pd.Series]:
    X = generate_table(n)
    noise = np.random.default_rng(0).logistic(size=n)
    return X, (X["x1"] + noise > 0).astype(float).rename("y")


def _generate_scores(count: int, n: int) -> tuple[pd.Series, ...]:
    X, y = generate_two_classes(n)
    return *(X.iloc[:, j] for j in range(count)), y


def _generate_spins(n: int) -> pd.DataFrame:
    return (generate_table(n, 3) > 0).astype(float)


def _generate_site_loglik(n: int) -> pd.DataFrame:
    return generate_table(n) / 8 - 5


def _generate_edges(n: int) -> pd.DataFrame:
    """A ring in which each node is tied to three of its next five."""
    source = np.arange(n) // 3
    steps = np.random.default_rng(0).integers(1, 6, n)
    return pd.DataFrame({"source": source, "target": (source + steps) % (n // 3)}, dtype=float)


def _wrap_two_domains(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(first: Any, second: Any, **options: Any) -> Any:
        rows = np.arange(len(second))
        links = pd.DataFrame({"a": 0, "row_a": rows, "b": 1, "row_b": rows})
        return function([first, second], links, **options)

    return call


def _generate_halves(n: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    X = generate_table(n, 6)
    return X.iloc[:, ::2], X.iloc[:, 1::2]


def _wrap_estimator(estimator: type, method: str) -> Callable[..., Any]:
    def call(X: Any, y: Any = None, **options: Any) -> Any:
        return getattr(estimator(**options).fit(X, y), method)(X)

    return call


def write_file(contents: bytes, name: str = "input") -> Path:
    (path := Path(_TEMPORARY_DIRECTORY.name, name)).write_bytes(contents)
    return path


def _write_csv(n: int) -> tuple[Path]:
    return (write_file(generate_table(n).to_csv().encode(), "table.csv"),)


def _write_sitelh(n: int) -> tuple[Path]:
    lines = [
        f"{tree} {' '.join(map(str, sites))}" for tree, sites in _generate_site_loglik(n).items()
    ]
    return (write_file("\n".join([f"{len(lines)} {n}", *lines, ""]).encode(), "trees.sitelh"),)


def _write_saved_run(p: int) -> tuple[Path, pd.DataFrame]:
    X, path = generate_table(30, p), Path(_TEMPORARY_DIRECTORY.name, f"run{p}.json")
    path.unlink(missing_ok=True)
    ss.cluster_bootstrap(X, n_resamples=20, rng=1, save=path)
    return path, X


def _generate_counts(n: int) -> tuple[pd.DataFrame]:
    counts = np.random.default_rng(0).binomial(100, [0.5, 0.6, 0.65, 0.7], (n, 4))
    return (pd.DataFrame(counts, dtype=float),)


def _is_first_larger(rows: Any) -> bool:
    values = np.asarray(rows, float).reshape(len(rows), np.size(rows) // len(rows))
    return bool(values[:, :1].sum() > values[:, -1:].sum())


def _return_input(result: Any) -> Any:
    return result


def _get_bp(result: Any) -> Any:
    return result.table["bp"]


def _standardize(values: Any) -> Any:
    centred = np.asarray(values, float) - np.mean(values, axis=0)
    return centred / np.maximum(np.abs(centred).max(axis=0), 1e-300)


def _get_scaled_coefficients(path: ss.SparsePath) -> Any:
    return path.coef * path.design.scale / path.design.y_scale


def _get_scaled_errors(result: ss.SparseCV) -> Any:
    return result.fold_errors / result.paths[0].design.y_scale ** 2


def _pass_first(build: Callable[..., Any], *others: Any) -> Callable[[int], tuple]:
    return lambda size: (build(size), *others)


def _pass_fixed(*arguments: Any) -> Callable[[int], tuple]:
    return lambda size: arguments


def _append_arguments(build: Callable[[int], tuple], *others: Any) -> Callable[[int], tuple]:
    return lambda size: (*build(size), *others)


X_FREE, BOTH_FREE = {"unit_free": (0,)}, {"unit_free": (0, 1)}
SEEDED = {"rng": 1}
ONE_THREAD = {"rng": 1, "workers": 1}
RESAMPLED = ONE_THREAD | {"n_resamples": 20}
SHORT_CV = ONE_THREAD | {"folds": 3, "n_lambdas": 8}

ANALYSES = {
    "cluster_bootstrap": Call(
        ss.cluster_bootstrap, _pass_first(generate_table), _get_bp, RESAMPLED, **X_FREE
    ),
    "tree_test": Call(
        ss.tree_test, _pass_first(_generate_site_loglik), _get_bp, RESAMPLED, unit="sites"
    ),
    "multiscale_bootstrap": Call(
        ss.multiscale_bootstrap,
        _pass_first(generate_table, _is_first_larger),
        _get_bp,
        ONE_THREAD | {"n_resamples": 5, "relative_sizes": (0.5, 1, 1.5)},
    ),
    "fit_scaling": Call(
        ss.fit_scaling,
        _generate_counts,
        _get_bp,
        {"n_resamples": 100, "relative_sizes": (0.5, 1, 1.5, 2)},
        (10, 1000),
        "hypotheses",
    ),
    "region_test": Call(
        ss.region_test,
        lambda p: (generate_table(p, 1)["x1"], ss.Sphere(p**0.5)),
        lambda r: [r.bp, r.dbp, r.dau, r.distance],
        sizes=(3, 20),
        unit="dimensions",
    ),
    "roc": Call(ss.roc, partial(_generate_scores, 1), lambda r: [r.area, *r.interval], **X_FREE),
    "compare_roc": Call(
        ss.compare_roc, partial(_generate_scores, 2), lambda r: r.p_value, **BOTH_FREE
    ),
    "generalized_auc": Call(
        ss.generalized_auc,
        generate_two_classes,
        lambda r: r.sample.compute_scores(r.coef),
        printed=False,
        **X_FREE,
    ),
    "generalized_t": Call(
        ss.generalized_t,
        generate_two_classes,
        lambda r: r.sample.compute_scores(r.coef),
        {"generator": "probit"},
        **X_FREE,
    ),
    "generalized_path": Call(
        ss.generalized_path,
        generate_two_classes,
        lambda r: r.best_coef != 0,
        SEEDED | {"n_folds": 2},
        **X_FREE,
    ),
    "cross_validated_auc": Call(
        ss.cross_validated_auc, generate_two_classes, options=SEEDED | {"n_folds": 2}, **X_FREE
    ),
    "asymptotic_variance": Call(
        ss.asymptotic_variance,
        lambda n: (generate_table(n)["x1"], generate_table(n)["x4"] + 1),
        _return_input,
    ),
    "matching_correlation": Call(
        _wrap_two_domains(ss.matching_correlation), _generate_halves, **BOTH_FREE
    ),
    "matching_validation": Call(
        _wrap_two_domains(ss.matching_validation),
        _generate_halves,
        options=ONE_THREAD | {"n_resamples": 3, "regularizations": (0.1, 1)},
        **BOTH_FREE,
    ),
    "table_domains": Call(
        ss.table_domains,
        lambda n: (generate_table(n).set_axis(range(4), axis=1),),
        lambda r: r.domains["features"],
        SEEDED | {"views": {"first": [0]}},
    ),
    "attachment_function": Call(
        ss.attachment_function,
        lambda n: (ss.grow_network(0.5, n_steps=n // 2, edges_per_step=2, rng=1).astype(float),),
        lambda r: r.table[["attachment", "se_log"]],
        {"n_bins": 10},
        (120, 10_000),
        "edges",
    ),
    "graph_bootstrap": Call(
        ss.graph_bootstrap,
        _pass_first(_generate_edges),
        lambda r: [r.estimate, r.se],
        RESAMPLED | {"scheme": "all"},
        (60, 10_000),
        "edges",
    ),
    "lingam": Call(ss.lingam, _pass_first(generate_table), lambda r: r.adjacency != 0, **X_FREE),
    "parce_lingam": Call(
        ss.parce_lingam, _pass_first(generate_table), lambda r: r.adjacency != 0, **X_FREE
    ),
    "bayesian_direction": Call(
        ss.bayesian_direction,
        _pass_first(partial(generate_table, p=2)),
        lambda r: r.table["log_evidence"],
        **X_FREE,
    ),
    "causal_bootstrap": Call(
        ss.causal_bootstrap, _pass_first(generate_table), _get_bp, RESAMPLED, **X_FREE
    ),
    "graphical_model": Call(ss.graphical_model, _pass_first(generate_table), **X_FREE),
    "graphical_path": Call(
        ss.graphical_path, _pass_first(generate_table), lambda r: r.plain_ebic, **X_FREE
    ),
    "sir": Call(ss.sir, generate_regression, lambda r: r.eigenvalues, **BOTH_FREE),
    "ma_zhu": Call(ss.ma_zhu, generate_regression, lambda r: _standardize(r.index), **BOTH_FREE),
    "slice_count_errors": Call(
        ss.slice_count_errors,
        _append_arguments(generate_regression, [1, 0, 0.5, 0], [2, 4]),
        _return_input,
        unit_free=(1,),
    ),
    "subspace_distance": Call(
        ss.subspace_distance, _generate_halves, _return_input, unit="variables"
    ),
    "robust_normal": Call(
        ss.robust_normal, _pass_first(generate_table), lambda r: r.distances, **X_FREE
    ),
    "robust_regression": Call(
        ss.robust_regression, generate_regression, lambda r: r.distances, **BOTH_FREE
    ),
    "boltzmann_machine": Call(ss.boltzmann_machine, _pass_first(_generate_spins), **X_FREE),
    "empirical_localization": Call(
        ss.empirical_localization, _pass_first(_generate_spins, _return_input)
    ),
    "move_row": Call(ss.move_row, _pass_first(generate_table, 1, [2.0, -1.0]), _return_input),
    "shear": Call(ss.shear, _pass_first(generate_table, 0.5), _return_input, {"in_sd": True}),
    "sparse_path": Call(
        ss.sparse_path,
        _append_arguments(generate_regression, ss.MCP()),
        _get_scaled_coefficients,
        {"n_lambdas": 20},
        **BOTH_FREE,
    ),
    "iilasso_path": Call(
        ss.iilasso_path,
        generate_regression,
        _get_scaled_coefficients,
        {"n_lambdas": 20},
        **BOTH_FREE,
    ),
    "sparse_cv": Call(
        ss.sparse_cv,
        _append_arguments(generate_regression, ss.Lasso()),
        _get_scaled_errors,
        SHORT_CV,
        **BOTH_FREE,
    ),
    "iilasso_cv": Call(
        ss.iilasso_cv,
        generate_two_classes,
        _get_scaled_errors,
        SHORT_CV | {"correlation_penalties": (0, 1), "family": "binomial"},
        **X_FREE,
    ),
    "sparse_comparison": Call(
        ss.sparse_comparison,
        generate_regression,
        options=SHORT_CV | {"folds": 2, "inner_folds": 2, "methods": ["Lasso"]},
        **X_FREE,
    ),
    "incoherence": Call(ss.incoherence, _pass_first(generate_table, [1, 0, -1, 0]), _return_input),
    "prepare_table": Call(
        ss.prepare_table,
        _pass_first(generate_table),
        lambda r: r.X.dropna(),
        {"standardize": True},
        **X_FREE,
    ),
    "infer_roles": Call(ss.infer_roles, _pass_first(generate_table), lambda roles: [len(roles)]),
    "suggest_preparation": Call(
        ss.suggest_preparation, _pass_first(generate_table), lambda steps: [len(steps["exclude"])]
    ),
}

ESTIMATORS = {
    name: Call(_wrap_estimator(getattr(estimators, name), method), build, answer, options, **free)
    for name, method, build, answer, options, free in [
        (
            "GeneralizedAucClassifier",
            "decision_function",
            generate_two_classes,
            _return_input,
            {},
            X_FREE,
        ),
        ("SlicedInverseRegression", "transform", generate_regression, np.abs, {}, BOTH_FREE),
        (
            "RobustOutlierDetector",
            "score_samples",
            _pass_first(generate_table),
            _return_input,
            {},
            X_FREE,
        ),
        ("RobustRegressor", "predict", generate_regression, _standardize, {}, BOTH_FREE),
        ("IILassoRegressor", "predict", generate_regression, _standardize, {}, BOTH_FREE),
        ("IILassoClassifier", "predict_proba", generate_two_classes, _return_input, {}, X_FREE),
        (
            "IILassoRegressorCV",
            "predict",
            generate_regression,
            _standardize,
            {"cv": 2, "correlation_penalties": (1,)},
            BOTH_FREE,
        ),
        (
            "IILassoClassifierCV",
            "predict_proba",
            generate_two_classes,
            _return_input,
            {"cv": 2, "correlation_penalties": (1,)},
            X_FREE,
        ),
    ]
}

SIMULATORS = {
    "accuracy_orders": Call(ss.accuracy_orders, sizes=()),
    "rejection_study": Call(ss.rejection_study, _pass_fixed(ss.Sphere(2.0)), sizes=()),
    "gamma_for_efficiency": Call(
        ss.gamma_for_efficiency, answer=_return_input, options={"efficiency": 0.9}, sizes=()
    ),
    "two_variables": Call(ss.two_variables, options={"correlation": 0.5}, sizes=()),
    "simulate_matching": Call(
        ss.simulate_matching, answer=lambda r: r.domains["A"], options=SEEDED, sizes=()
    ),
    "block_data": Call(ss.block_data, answer=lambda r: r.y, options=SEEDED, size_option="n"),
    "contaminated_sample": Call(
        ss.contaminated_sample, answer=_return_input, options=SEEDED, size_option="n"
    ),
    "simulate_index": Call(
        ss.simulate_index, answer=lambda r: r.y, options=SEEDED, size_option="n"
    ),
    "simulate_markers": Call(
        ss.simulate_markers,
        answer=lambda r: r[0],
        size_option="n",
        options=SEEDED | {"n_markers": 5, "case_share": 0.3, "shape": "hidden", "broken": True},
    ),
    "simulate_causal": Call(
        ss.simulate_causal,
        answer=lambda r: r.X,
        options=SEEDED | {"autocorrelation": 0.5},
        size_option="n_rows",
    ),
    "simulate_graph": Call(
        ss.simulate_graph,
        answer=lambda r: r.X,
        options=SEEDED,
        sizes=(10, 100),
        unit="variables",
        size_option="n_variables",
    ),
    "grow_network": Call(
        ss.grow_network,
        answer=_return_input,
        options=SEEDED | {"exponent": 1.0},
        unit="steps",
        size_option="n_steps",
    ),
    "boltzmann_study": Call(
        ss.boltzmann_study,
        answer=lambda r: r.table["zero"],
        options=SEEDED | {"dimensions": [3]},
        sizes=(200, 20_000),
        size_option="n",
    ),
    "direction_study": Call(
        ss.direction_study,
        options=SEEDED | {"n_resamples": 4, "generators": ["linear", "probit"]},
        sizes=(30, 100),
        size_option="n",
    ),
    "graph_coverage": Call(
        ss.graph_coverage,
        lambda n: (ss.RandomGraph(n, 0.9, 0.3),),
        options=SEEDED | {"n_graphs": 10, "n_resamples": 10},
        sizes=(20, 40),
        unit="nodes",
    ),
    "paradox": Call(
        ss.paradox, options=ONE_THREAD | {"n_resamples": 10}, sizes=(60, 200), size_option="n"
    ),
    "sparse_study": Call(
        ss.sparse_study,
        sizes=(20, 50),
        size_option="n",
        options=ONE_THREAD | {"n_blocks": 2, "n_replicates": 2, "methods": ["Lasso"]},
    ),
}

READERS = {
    "read_table": Call(ss.read_table, _write_csv, _return_input, sizes=(12, 10_000)),
    "inspect_table": Call(ss.inspect_table, _write_csv, sizes=(12, 10_000)),
    "read_site_loglik": Call(
        ss.read_site_loglik, _write_sitelh, _return_input, sizes=(12, 10_000), unit="sites"
    ),
    "pair_trees": Call(
        lambda path: ss.pair_trees(_generate_site_loglik(60).iloc[:, :3], path),
        lambda n: (write_file(TREES, "trees.nwk"),),
        lambda trees: [len(trees)],
        unit="sites",
    ),
    "load_run": Call(
        ss.load_run,
        lambda p: _write_saved_run(p)[:1],
        lambda r: r.tally.hits,
        sizes=(4, 30),
        unit="columns",
    ),
    "reopen": Call(ss.reopen, _write_saved_run, _get_bp, sizes=(4, 30), unit="columns"),
}

_GENERATORS = ("linear", "probit", "logistic", "sigmoid", "quadratic", "kullback-leibler")
_ROBUST = {
    "gamma": (0, 0.5, 3),
    "score": ("pseudo-spherical", "density-power", "holder"),
    "refit": (True,),
    "flag": ("quantile", "count"),
    "errors": ("sandwich",),
}
# Other routes through a function, by the options that lead to them.
CHOICES: dict[str, dict[str, tuple]] = {
    "cluster_bootstrap": {
        "distance": ("abscor", "uncentered", "euclidean", "manhattan", "canberra", "binary"),
        "linkage": ("single", "ward", "centroid"),
        "missing": ("complete",),
        "fit": ("binomial",),
    },
    "generalized_auc": {"generator": _GENERATORS},
    "generalized_t": {"generator": _GENERATORS},
    "generalized_path": {"statistic": ("t",), "generator": ("logistic", "quadratic")},
    "cross_validated_auc": {"statistic": ("t",), "generator": ("linear", "probit")},
    "asymptotic_variance": {"statistic": ("t",), "generator": _GENERATORS},
    "matching_correlation": {"regularization": (0,), "robustness": (1,), "standardize": (False,)},
    "matching_validation": {"resampling": ("node",), "n_components": (1,)},
    "attachment_function": {"directed": (False,), "smoothing": (0, 1)},
    "graphical_model": {"strength": (0.01, 0.3), "hub_preference": (0, 1)},
    "sir": {"method": ("save", "directional", "phd", "phdy"), "ridge": (0.1,), "n_slices": (3,)},
    "ma_zhu": {"conditional_mean": ("plug-in",), "centring": ("single",), "n_directions": (2,)},
    "robust_normal": _ROBUST,
    "robust_regression": _ROBUST,
    "boltzmann_machine": {"method": ("likelihood", "localization")},
    "iilasso_path": {
        "standardize": (False,),
        "similarity": ("absolute", "squared"),
        "start": ("previous",),
    },
    "prepare_table": {"log": (True,), "drop_gaps": (True,), "transpose": (True,)},
}

CATALOGUE = ANALYSES | ESTIMATORS | SIMULATORS | READERS
