"""Can different kinds of data share one space?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import param

from statscope import (
    MatchingData,
    MatchingResult,
    MatchingValidation,
    matching_correlation,
    simulate_matching,
    stream_matching_validation,
    table_domains,
)
from statscope.matching.problem import MAX_COLUMNS
from statscope.results import some
from statscope_dashboard.frame.data_lab import DataLab, Example
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.script import Code, call
from statscope_dashboard.frame.view import Settings
from statscope_dashboard.labs.matching import figures
from statscope_dashboard.labs.matching.scene import Layout, Scene
from statscope_dashboard.labs.settings import find_label_columns, picked, seed_parameter

REGULARIZATIONS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
MAX_GUESSED_TAGS = 50
SIMULATION_ONLY = {"observed", "wrong", "noise", "sampling"}
TABLE_ONLY = {"tags", "second", "third", "test_share"}
SCHEMES = {"Link": "link", "Node": "node"}


class MatchingLab(DataLab):
    """Map several kinds of item into one space, and retrieve one kind from another."""

    slug = "matching"
    title = "Matching"
    question = "Can different kinds of data share one space?"
    summary = "A few links put images, tags and measurements on one map. Click to find matches."
    citations = (
        "Shimodaira (2016). Cross-validation of matching correlation analysis by resampling "
        "matching weights. Neural Networks 75, 126-140.",
    )
    examples = {
        "grid": Example("Simulated grid", simulated=True),
        "digits": Example("Digit images and tags", {"tags": ["digit"], "rescale": False}),
    }
    bytes_per_column_pair = 88
    main_controls = (
        "dataset", "tags", "second", "log_gamma", "observed", "wrong", "robust", "resampling",
    )  # fmt: skip
    column_settings = (*DataLab.column_settings, "tags", "second", "third")
    display_settings = ("item",)

    tags = param.List([], label="Tag columns")
    second = param.List([], label="Second domain")
    third = param.List([], label="Third domain")
    log_gamma = param.Number(-1.0, bounds=(-3, 0), step=0.1, label="Regularisation, log₁₀ γ")
    observed = param.Number(0.04, bounds=(0.01, 0.3), step=0.01, label="Share of links seen ε")
    wrong = param.Number(0.0, bounds=(0, 0.6), step=0.05, label="Share of wrong links")
    robust = param.Boolean(False, label="Robust fit")
    resampling = param.Selector(objects=SCHEMES, label="Cross-validate by")
    sampling = param.Selector(objects=SCHEMES, label="Links were sampled by")
    noise = param.Number(0.5, bounds=(0.1, 2), step=0.1, label="Noise sd")
    n_components = param.Integer(0, bounds=(0, 20), label="Components (0: automatic)")
    rescale = param.Boolean(True, label="Give columns equal scales")
    test_share = param.Number(0.25, bounds=(0, 0.5), step=0.05, label="Share of rows held out")
    n_resamples = param.Integer(30, bounds=(5, 200), step=5, label="Splits")
    seed = seed_parameter()
    item = param.Integer(-1, bounds=(-1, 10**9), label="Query item", precedence=-1)

    # These outlive a run, so that dragging γ repeats only the fit.
    _data: tuple[object, dict[str, Any], MatchingData] | None = None
    _validation: tuple[MatchingData, dict[str, Any], MatchingValidation] | None = None

    def starting_settings(self, dataset: str) -> dict[str, Any]:
        return {"rescale": True, "item": -1} | super().starting_settings(dataset)

    def guess_settings(self, table: pd.DataFrame) -> dict[str, Any]:
        """Domains by the stems of the columns' names, or else by tags, or else by halves."""
        guess = super().guess_settings(table)
        text = guess["exclude"]
        numbers = table.columns.difference([*text, guess["row_labels"]], sort=False).tolist()
        groups = _group_by_stem(numbers)
        tags = [] if groups else find_label_columns(table, text, MAX_GUESSED_TAGS)[:1]
        if not (groups or tags) and len(numbers) <= MAX_COLUMNS:
            groups = [numbers[: len(numbers) // 2], numbers[len(numbers) // 2 :]]
        return (
            guess
            | dict(zip(("second", "third"), groups[1:], strict=False))
            | {
                "tags": tags,
                "drop_gaps": bool(table[numbers].isna().any(axis=None)),
                "exclude": [name for name in text if name not in tags],
            }
        )

    def get_finished_settings(self, outcome: Scene) -> dict[str, Any]:
        return {"n_resamples": outcome.validation.n_resamples}

    def idle_controls(self) -> set[str]:
        return TABLE_ONLY if self.simulated else SIMULATION_ONLY

    def compute(self, settings: Settings) -> Iterator[Scene]:
        data = self._matching_data(settings)
        fit = matching_correlation(data.domains, data.links, **_fit_options(settings))
        precision = fit.precision(data.test_domains, data.test_links)
        layout, options = Layout.of(data, fit), _validation_options(fit, settings)
        known = self._validation
        if known and known[0] is data and known[1] == options:
            yield Scene(fit, precision, known[2], layout)
            return
        truth = data.test_links if settings.simulated else None
        for validation in stream_matching_validation(
            data.domains, data.links, true_links=truth, workers=1, **options
        ):
            if validation.progress == 1:
                self._validation = data, options, validation
            yield Scene(fit, precision, validation, layout)

    def _matching_data(self, settings: Settings) -> MatchingData:
        known, X, options = self._data, settings.X, _data_options(settings)
        if not (known and known[0] is X and known[1] == options):
            data = simulate_matching(**options) if X is None else table_domains(X, **options)
            known = self._data = X, options, data
        return known[2]

    def library_result(self, outcome: Scene) -> MatchingResult:
        return outcome.fit

    def table(self, outcome: Scene, settings: Settings) -> pd.DataFrame:
        return outcome.validation.table

    def figures(self, outcome: Scene, settings: Settings) -> dict[str, Figure]:
        query = outcome.layout.query(settings.item)
        pictured = settings.dataset == "digits" and outcome.layout.has_pictures
        return {
            "space": figures.space(outcome.layout, query),
            "errors": figures.errors(outcome.validation, outcome.fit.regularization),
            "matches": (figures.gallery if pictured else figures.matches)(outcome.layout, query),
            "correlations": figures.correlations(outcome.fit),
            "precision": figures.precision(outcome.precision),
        }

    def tap(self, figure: str, x: float, y: float) -> None:
        if figure == "space":
            plane = self.view.outcome.layout.plane
            offsets = (plane - [x, y]) / np.ptp(plane, axis=0)
            self.item = int(np.argmin(np.hypot(*offsets.T)))

    def sentence(self, outcome: Scene, settings: Settings) -> str:
        fit, scores = outcome.fit, outcome.precision
        space = f"{fit.n_links:,} links give a {fit.n_components}-dimensional common space."
        if settings.simulated:
            found = (
                f"{scores['precision'].mean():.0%} of the items retrieved across domains are "
                f"true matches, against {scores['chance'].mean():.0%} by chance."
            )
        else:
            rows = "held-out" if settings.test_share else "the fitted"
            shares = [f"{p:.0%} from {a} to {b}" for (a, b), p in scores["precision"][:2].items()]
            found = (
                f"On {rows} rows, precision is {' and '.join(shares)}, against "
                f"{scores['chance'].iloc[0]:.0%} by chance."
            )
        return (
            f"{space} {found} Cross-validation prefers γ = {outcome.validation.regularization:g}."
        )

    def notes(self, outcome: Scene, settings: Settings) -> list[str]:
        notes = [] if settings.simulated else _describe_domains(outcome.layout.data)
        notes += [*outcome.fit.notes, *outcome.validation.notes]
        if settings.robust:
            notes.append("The error curves are those of the plain fit.")
        if settings.simulated and settings.wrong:
            notes.append("The true error counts right links only; the others count wrong ones too.")
        if outcome.fit.n_components > 2:
            notes.append("The map shows two components; retrieval uses them all.")
        return notes

    def code(self, outcome: Scene, settings: Settings) -> list[str]:
        options = _data_options(settings)
        given = Code("parts.domains"), Code("parts.links")
        checks = _validation_options(outcome.fit, settings)
        checks["n_resamples"] = outcome.validation.n_resamples
        if settings.simulated:
            source = call("parts = statscope.simulate_matching", **options)
            checks["true_links"] = Code("parts.test_links")
        else:
            source = call("parts = statscope.table_domains", Code("X"), **options)
        return [
            source,
            call("result = statscope.matching_correlation", *given, **_fit_options(settings)),
            "print(result.precision(parts.test_domains, parts.test_links))",
            call("validation = statscope.matching_validation", *given, **checks),
            "table = validation.table",
        ]

    def extra_downloads(self, outcome: Scene, settings: Settings) -> Files:
        return {
            "embeddings.csv": lambda: _embed_all_items(outcome),
            "precision.csv": lambda: outcome.precision,
        }


def _group_by_stem(names: list[Any]) -> list[list[Any]]:
    """Two or three groups of several columns each, such as img1, img2 and txt1, txt2; or none."""
    groups = defaultdict(list)
    for name in names:
        groups[re.split(r"[\W\d_]", str(name), maxsplit=1)[0].lower()].append(name)
    is_usable = 2 <= len(groups) <= 3 and min(map(len, groups.values())) > 1
    return list(groups.values()) if is_usable else []


def _describe_domains(data: MatchingData) -> list[str]:
    domains = [f"{name}: {some(table.columns, 4)}" for name, table in data.domains.items()]
    return [f"The domains are {'; '.join(domains)}. The controls can change them."]


def _embed_all_items(outcome: Scene) -> pd.DataFrame:
    """The fitted items, and the held-out ones that the map shows."""
    parts = {}
    for name, fitted in outcome.fit.embeddings.items():
        tested = outcome.layout.data.test_domains[name]
        held_out = outcome.fit.embed(name, tested)[~tested.index.isin(fitted.index)]
        parts[name] = pd.concat([fitted.assign(held_out=False), held_out.assign(held_out=True)])
    return pd.concat(parts, names=["domain", "item"])


def _data_options(settings: Settings) -> dict[str, Any]:
    if settings.simulated:
        chosen = picked(settings, sorted(SIMULATION_ONLY))
        return chosen | {"rng": settings.seed}
    views = {name: list(getattr(settings, name)) for name in ("second", "third")}
    return {
        "views": {name: columns for name, columns in views.items() if columns},
        "tags": list(settings.tags),
        "rest": "images" if settings.dataset == "digits" else "first",
        "test_share": settings.test_share,
        "rng": settings.seed,
    }


def _fit_options(settings: Settings) -> dict[str, Any]:
    return {
        "regularization": float(f"{10**settings.log_gamma:.3g}"),
        "n_components": settings.n_components or None,
        "robustness": float(settings.robust),
        "standardize": settings.rescale,
    }


def _validation_options(fit: MatchingResult, settings: Settings) -> dict[str, Any]:
    return {
        "regularizations": REGULARIZATIONS,
        "n_components": fit.n_components,
        "resampling": settings.resampling,
        "n_resamples": settings.n_resamples,
        "standardize": settings.rescale,
        "rng": settings.seed,
    }
