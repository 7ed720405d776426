"""The Matching lab's analysis: the fit, its cross-validation and their presentation."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from statscope import (
    MatchingData,
    MatchingResult,
    matching_correlation,
    simulate_matching,
    stream_matching_validation,
    table_domains,
)
from statscope.results import format_truncated_list
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.model.analysis import Analysis, Files, View
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.matching import figures
from statscope_dashboard.labs.matching.layout import Layout, MatchingLabResult
from statscope_dashboard.labs.matching.settings import MatchingLabSettings

REGULARIZATIONS = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0]


class MatchingAnalysis(Analysis[MatchingLabSettings, MatchingLabResult]):
    def get_completed_counts(self, result: MatchingLabResult) -> dict[str, int]:
        return {"n_resamples": result.validation.n_resamples}

    def compute(
        self,
        settings: MatchingLabSettings,
        previous: View[MatchingLabSettings, MatchingLabResult] | None,
    ) -> Iterator[MatchingLabResult]:
        """While only γ changes, the data and the cross-validation are reused."""
        data_options, reusable_view = _get_data_options(settings), None
        if (
            previous
            and _get_data_options(previous.settings) == data_options
            and settings.has_same_table(previous.settings)
        ):
            data, reusable_view = previous.result.layout.data, previous
        elif settings.is_simulated:
            data = simulate_matching(**data_options)
        else:
            data = table_domains(settings.X, **data_options)
        fit = matching_correlation(data.domains, data.links, **_get_fit_options(settings))
        precision = fit.precision(data.test_domains, data.test_links)
        layout, options = Layout.from_fit(data, fit), _get_validation_options(fit, settings)
        if (
            reusable_view
            and reusable_view.progress == 1
            and _get_validation_options(reusable_view.result.fit, reusable_view.settings) == options
        ):
            yield MatchingLabResult(fit, precision, reusable_view.result.validation, layout)
            return
        truth = data.test_links if settings.is_simulated else None
        for validation in stream_matching_validation(
            data.domains, data.links, true_links=truth, workers=1, **options
        ):
            yield MatchingLabResult(fit, precision, validation, layout)

    def get_library_result(self, result: MatchingLabResult) -> MatchingResult:
        return result.fit

    def build_table(self, result: MatchingLabResult, settings: MatchingLabSettings) -> pd.DataFrame:
        return result.validation.table

    def build_figures(
        self, result: MatchingLabResult, settings: MatchingLabSettings
    ) -> dict[str, Figure]:
        query = result.layout.run_query(settings.item)
        shows_images = settings.dataset == "digits" and result.layout.has_images
        return {
            "space": figures.build_space_figure(result.layout, query),
            "errors": figures.build_errors_figure(result.validation, result.fit.regularization),
            "matches": (
                figures.build_images_figure if shows_images else figures.build_matches_figure
            )(result.layout, query),
            "correlations": figures.build_correlations_figure(result.fit),
            "precision": figures.build_precision_figure(result.precision),
        }

    def format_summary(self, result: MatchingLabResult, settings: MatchingLabSettings) -> str:
        fit, scores = result.fit, result.precision
        space_text = f"{fit.n_links:,} links give a {fit.n_components}-dimensional common space."
        if settings.is_simulated:
            retrieval_text = (
                f"{scores['precision'].mean():.0%} of the items retrieved across domains are "
                f"true matches, against {scores['chance'].mean():.0%} by chance."
            )
        else:
            rows = "held-out" if settings.test_share else "the fitted"
            shares = [f"{p:.0%} from {a} to {b}" for (a, b), p in scores["precision"][:2].items()]
            retrieval_text = (
                f"On {rows} rows, precision is {' and '.join(shares)}, against "
                f"{scores['chance'].iloc[0]:.0%} by chance."
            )
        return (
            f"{space_text} {retrieval_text} "
            f"Cross-validation prefers γ = {result.validation.regularization:g}."
        )

    def format_notes(self, result: MatchingLabResult, settings: MatchingLabSettings) -> list[str]:
        notes = [] if settings.is_simulated else _describe_domains(result.layout.data)
        notes += [*result.fit.notes, *result.validation.notes]
        if settings.robust:
            notes.append("The error curves are those of the plain fit.")
        if settings.is_simulated and settings.wrong:
            notes.append("The true error counts right links only; the others count wrong ones too.")
        if result.fit.n_components > 2:
            notes.append("The map shows two components; retrieval uses them all.")
        return notes

    def generate_code(self, result: MatchingLabResult, settings: MatchingLabSettings) -> list[str]:
        options = _get_data_options(settings)
        arguments = Code("parts.domains"), Code("parts.links")
        validation_options = _get_validation_options(result.fit, settings)
        validation_options["n_resamples"] = result.validation.n_resamples
        if settings.is_simulated:
            source = format_call("parts = statscope.simulate_matching", **options)
            validation_options["true_links"] = Code("parts.test_links")
        else:
            source = format_call("parts = statscope.table_domains", Code("X"), **options)
        return [
            source,
            format_call(
                "result = statscope.matching_correlation", *arguments, **_get_fit_options(settings)
            ),
            "print(result.precision(parts.test_domains, parts.test_links))",
            format_call(
                "validation = statscope.matching_validation", *arguments, **validation_options
            ),
            "table = validation.table",
        ]

    def get_downloads(self, result: MatchingLabResult, settings: MatchingLabSettings) -> Files:
        return {
            "embeddings.csv": lambda: _embed_all_items(result),
            "precision.csv": lambda: result.precision,
        }


ANALYSIS = MatchingAnalysis()


def _describe_domains(data: MatchingData) -> list[str]:
    domains = [
        f"{name}: {format_truncated_list(table.columns, 4)}" for name, table in data.domains.items()
    ]
    return [f"The domains are {'; '.join(domains)}. The controls can change them."]


def _embed_all_items(result: MatchingLabResult) -> pd.DataFrame:
    """Embed the training items and the held-out items."""
    parts = {}
    for name, fitted in result.fit.embeddings.items():
        tested = result.layout.data.test_domains[name]
        held_out = result.fit.embed(name, tested)[~tested.index.isin(fitted.index)]
        parts[name] = pd.concat([fitted.assign(held_out=False), held_out.assign(held_out=True)])
    return pd.concat(parts, names=["domain", "item"])


def _get_data_options(settings: MatchingLabSettings) -> dict[str, Any]:
    if settings.is_simulated:
        return {
            "noise": settings.noise,
            "observed": settings.observed,
            "sampling": settings.sampling,
            "wrong": settings.wrong,
            "rng": settings.seed,
        }
    views = {"second": list(settings.second), "third": list(settings.third)}
    return {
        "views": {name: columns for name, columns in views.items() if columns},
        "tags": list(settings.tags),
        "rest": "images" if settings.dataset == "digits" else "first",
        "test_share": settings.test_share,
        "rng": settings.seed,
    }


def _get_fit_options(settings: MatchingLabSettings) -> dict[str, Any]:
    return {
        "regularization": float(f"{10**settings.log_gamma:.3g}"),
        "n_components": settings.n_components or None,
        "robustness": float(settings.robust),
        "standardize": settings.rescale,
    }


def _get_validation_options(fit: MatchingResult, settings: MatchingLabSettings) -> dict[str, Any]:
    return {
        "regularizations": REGULARIZATIONS,
        "n_components": fit.n_components,
        "resampling": settings.resampling,
        "n_resamples": settings.n_resamples,
        "standardize": settings.rescale,
        "rng": settings.seed,
    }
