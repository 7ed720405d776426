"""Which combination of markers separates cases from controls best?"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd
import param

import statscope
from statscope import CrossValidation, DirectionStudy, DiscriminantPath, DiscriminantResult
from statscope.checks import Table
from statscope.discriminant.generators import LEARNT
from statscope.discriminant.groups import suggest_labels
from statscope.discriminant.simulation.designs import SHAPES
from statscope_dashboard.frame.data_lab import DataLab, Example
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.script import Code, call
from statscope_dashboard.frame.view import Settings
from statscope_dashboard.labs.auc import cloud_figures, figures, sentences
from statscope_dashboard.labs.auc.names import GENERATORS
from statscope_dashboard.labs.model_export import (
    INTERCEPT,
    THRESHOLD,
    build_model_table,
    format_equation,
)
from statscope_dashboard.labs.settings import picked, seed_parameter

SIMULATION_ONLY = {"control_share", "case_share", "broken", "n"}
ONE_SAMPLE_ONLY = {"generator", "width", "select", "swap", "n_folds", "threshold"}
# On the t design probit and logistic U have H near 0, and their clouds would fill the figure.
T_GENERATORS = ("linear", "kullback-leibler", "optimal")
SECONDS_PER_STEP = 0.06
USUAL = {"statistic": "auc", "control_share": 0.1}


class Fitted(NamedTuple):
    fit: DiscriminantResult | DiscriminantPath
    validation: CrossValidation
    resampled: float
    """The share done of the work behind the coefficients' intervals."""

    @property
    def progress(self) -> float:
        return (self.validation.progress + self.resampled) / 2


Outcome = Fitted | DirectionStudy


class AucLab(DataLab):
    """Combine markers into one score, and see what the generator U changes."""

    slug = "auc"
    title = "AUC"
    question = "Which combination of markers separates cases from controls best?"
    summary = "Go beyond Fisher's discriminant when the groups are not normal, and test it fairly."
    citations = (
        "Komori, Eguchi and Copas (2015). Generalized t-statistic for two-group classification. "
        "Biometrics 71, 404-416.",
        "DeLong, DeLong and Clarke-Pearson (1988). Comparing the areas under two or more "
        "correlated receiver operating characteristic curves. Biometrics 44, 837-845.",
    )
    examples = {
        "subgroups": Example("Simulated: subgroups", USUAL, simulated=True),
        "hidden": Example(
            "Simulated: hidden cases", {"statistic": "t", "control_share": 0.0}, simulated=True
        ),
        "breast_cancer": Example("Wisconsin breast cancer", USUAL | {"response": "diagnosis"}),
        "asah": Example("Haemorrhage (aSAH)", USUAL | {"response": "outcome"}),
    }
    needs_response = True
    response_has_two_classes = True
    bytes_per_column_pair = 64
    main_controls = (
        "topic",
        "dataset",
        "statistic",
        "generator",
        "width",
        "threshold",
        "control_share",
        "case_share",
        "broken",
        "swap",
        "select",
    )
    display_settings = ("threshold",)

    topic = param.Selector(objects={"Fit": "fit", "ROC": "roc", "Cloud": "cloud"}, label="View")
    statistic = param.Selector(
        objects={"Generalized AUC": "auc", "Generalized t": "t"}, label="Statistic"
    )
    generator = param.Selector(objects={v: k for k, v in GENERATORS.items()}, label="Generator U")
    width = param.Number(0.25, bounds=(0.02, 1), step=0.01, label="Sigmoid's width h")
    threshold = param.Number(0.5, bounds=(0, 1), step=0.01, label="Share below the threshold")
    control_share = param.Number(0.1, bounds=(0, 0.5), step=0.01, label="Controls in a subgroup")
    case_share = param.Number(0.3, bounds=(0, 1), step=0.01, label="Cases in a subgroup")
    broken = param.Boolean(False, label="Break the assumptions")
    swap = param.Boolean(False, label="Swap case and control")
    select = param.Boolean(False, label="Select markers (L1)")
    n = param.Integer(100, bounds=(20, 2000), step=20, label="Subjects per group")
    n_folds = param.Integer(5, bounds=(2, 20), label="Folds")
    n_resamples = param.Integer(300, bounds=(20, 20_000), step=100, label="Replicates")
    seed = seed_parameter()

    def __init__(self, data: Table | None = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        self.param.watch(self._follow_control, ["dataset", "select"])

    def _follow_control(self, event: param.parameterized.Event, *others: object) -> None:
        if self._resetting:
            return
        if event.name == "dataset":
            self.swap = False
            if self.topic == "cloud" and self.dataset not in SHAPES:
                self.topic = "fit"
        elif self.select and self.generator in (*LEARNT, "quadratic"):
            self.generator = "probit"

    @property
    def simulated(self) -> bool:
        return self.topic == "cloud" or super().simulated

    def idle_controls(self) -> set[str]:
        if self.topic == "cloud":
            return ONE_SAMPLE_ONLY | (set() if self.dataset in SHAPES else {"dataset"})
        idle = {"n_resamples"} | ({"swap", "select"} if self.simulated else SIMULATION_ONLY)
        if self.generator != "sigmoid":
            idle.add("width")
        if self.topic != "roc":
            idle.add("threshold")
        return idle

    def compute(self, settings: Settings) -> Iterator[Outcome]:
        if settings.topic == "cloud":
            options = _study_options(settings)
            yield from statscope.stream_direction_study(**options, n_resamples=settings.n_resamples)
            return
        X, y = settings.X, settings.y
        if settings.simulated:
            X, y = statscope.simulate_markers(**_design(settings), n_markers=2)
        case = 1 if settings.simulated else suggest_labels(y)[not settings.swap]
        name, options = _fit_call(settings, case)
        fit = getattr(statscope, name)(X, y, **options)
        for validation in statscope.stream_cross_validated_auc(X, y, **_folds(settings, case)):
            yield Fitted(fit, validation, 0.0)
        # A learnt U's intervals take many refits, which a drag should not wait for.
        bootstrap = fit.bootstrap if isinstance(fit, DiscriminantResult) else None
        while bootstrap and (share := bootstrap.advance(SECONDS_PER_STEP)) < 1:
            yield Fitted(fit, validation, share)
        yield Fitted(fit, validation, 1.0)

    def library_result(self, outcome: Outcome) -> Any:
        return outcome.fit if isinstance(outcome, Fitted) else outcome

    def table(self, outcome: Outcome, settings: Settings) -> pd.DataFrame:
        if isinstance(outcome, Fitted) and settings.topic == "roc":
            return outcome.validation.table
        if isinstance(outcome, DirectionStudy):
            return outcome.table
        fit = outcome.fit
        if isinstance(fit, DiscriminantResult) and outcome.progress < 1:
            table = pd.DataFrame({"coef": fit.coef}, fit.sample.table.columns)
        else:
            table = fit.table
        table.loc[INTERCEPT, "coef"] = fit.intercept
        return table

    def figures(self, outcome: Outcome, settings: Settings) -> dict[str, Figure]:
        if isinstance(outcome, DirectionStudy):
            return {
                "cloud": cloud_figures.cloud(outcome),
                "variances": cloud_figures.variances(outcome),
                "aucs": cloud_figures.true_aucs(outcome),
            }
        fit, validation, resampled = outcome
        coefficients = {"coefficients": figures.coefficients_plot(fit, resampled == 1)}
        if settings.topic == "roc":
            return {
                "roc": figures.roc_plot(validation, settings.threshold),
                "threshold": figures.scores_plot(validation, settings.threshold),
            } | coefficients
        shown = {}
        if isinstance(fit, DiscriminantPath):
            shown = {"path": figures.path_plot(fit), "selection": figures.selection_plot(fit)}
        elif fit.plane is not None:
            shown = {
                "groups": figures.groups_plot(fit),
                "generator": figures.generator_plot(fit),
                "objective": figures.objective_plot(fit),
            }
        return shown | {"scores": figures.scores_plot(validation)} | coefficients

    def drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        self.tap(figure, x, y)

    def tap(self, figure: str, x: float, y: float) -> None:
        if figure == "threshold" and isinstance(outcome := self.view.outcome, Fitted):
            self.threshold = round(outcome.validation.curves["generalized"].share_below(x), 4)

    def sentence(self, outcome: Outcome, settings: Settings) -> str:
        if isinstance(outcome, DirectionStudy):
            return sentences.about_study(outcome)
        if settings.topic == "roc":
            return sentences.about_threshold(outcome.validation, settings.threshold)
        return sentences.about_fit(outcome.fit, outcome.validation)

    def notes(self, outcome: Outcome, settings: Settings) -> list[str]:
        if isinstance(outcome, DirectionStudy):
            return list(outcome.notes)
        fit, validation, resampled = outcome
        notes = (
            fit.fit_notes if isinstance(fit, DiscriminantResult) and resampled < 1 else fit.notes
        )
        model = [format_equation(_build_model(outcome, settings))]
        if settings.topic == "roc":
            model.append(sentences.format_rule(fit, _get_threshold(outcome, settings)))
        return [*sentences.about_folds(validation), *model, *notes]

    def code(self, outcome: Outcome, settings: Settings) -> list[str]:
        if isinstance(outcome, DirectionStudy):
            options = _study_options(settings) | {"n_resamples": outcome.n_resamples}
            return [call("result = statscope.direction_study", **options), "table = result.table"]
        data, case, lines = (Code("X"), Code("y")), outcome.validation.groups.case, []
        if settings.simulated:
            lines += [call("X, y = statscope.simulate_markers", **_design(settings), n_markers=2)]
        name, options = _fit_call(settings, case)
        lines += [
            call(f"result = statscope.{name}", *data, **options),
            call("validation = statscope.cross_validated_auc", *data, **_folds(settings, case)),
        ]
        if settings.topic == "roc":
            point = call(
                'point = validation.curves["generalized"].round_threshold', settings.threshold
            )
            return [*lines, point, "table = validation.table"]
        intercept = f'table.loc["{INTERCEPT}", "coef"] = result.intercept'
        return [*lines, "table = result.table", intercept]

    def extra_downloads(self, outcome: Outcome, settings: Settings) -> Files:
        if isinstance(outcome, DirectionStudy):
            return {}
        return {
            "model.csv": lambda: _build_classifier(outcome, settings),
            "held-out-scores.csv": lambda: outcome.validation.scores,
            "roc.csv": lambda: outcome.validation.curves["generalized"].table,
        }


def _get_threshold(outcome: Fitted, settings: Settings) -> float:
    """The threshold of the ROC view. Held-out scores have the scale of the fitted one."""
    return outcome.validation.curves["generalized"].round_threshold(settings.threshold).threshold


def _build_model(outcome: Fitted, settings: Settings) -> pd.DataFrame:
    fit = outcome.fit
    coef = fit.best_coef if isinstance(fit, DiscriminantPath) else fit.coef
    predicts = f"score for '{fit.sample.groups.case}'"
    return build_model_table(
        pd.Series(coef, fit.sample.table.columns), fit.intercept, settings, predicts
    )


def _build_classifier(outcome: Fitted, settings: Settings) -> pd.DataFrame:
    """The model, and in the ROC view the threshold that it shows."""
    model = _build_model(outcome, settings)
    if settings.topic == "roc":
        rule = f"'{outcome.fit.sample.groups.case}' if score >= threshold"
        model.loc[THRESHOLD] = [_get_threshold(outcome, settings), "none", rule]
    return model


def _design(settings: Settings) -> dict[str, Any]:
    shape = settings.dataset if settings.dataset in SHAPES else "subgroups"
    chosen = picked(settings, sorted(SIMULATION_ONLY))
    return {"shape": shape, **chosen, "rng": settings.seed}


def _study_options(settings: Settings) -> dict[str, Any]:
    for_t = {"statistic": "t", "generators": T_GENERATORS}
    return _design(settings) | (for_t if settings.statistic == "t" else {})


def _selects(settings: Settings) -> bool:
    return settings.select and not settings.simulated


def _generator(settings: Settings, case: object) -> dict[str, Any]:
    width = {"width": settings.width} if settings.generator == "sigmoid" else {}
    return {"case": case, "generator": settings.generator, **width}


def _folds(settings: Settings, case: object) -> dict[str, Any]:
    options = {"statistic": settings.statistic, "n_folds": settings.n_folds, "rng": settings.seed}
    return _generator(settings, case) | options | ({"select": True} if _selects(settings) else {})


def _fit_call(settings: Settings, case: object) -> tuple[str, dict[str, Any]]:
    """The name of the library's function for the whole sample, and its options."""
    if _selects(settings):
        options = _folds(settings, case)
        return "generalized_path", {k: v for k, v in options.items() if k != "select"}
    return f"generalized_{settings.statistic}", _generator(settings, case)
