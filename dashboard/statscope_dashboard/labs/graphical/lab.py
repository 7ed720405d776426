"""Which variables depend on each other directly?"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import param

from statscope import (
    GraphicalModel,
    graphical_model,
)
from statscope.compute.batches import Pace
from statscope_dashboard.frame.data_lab import DataLab, Example
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.script import Code, call
from statscope_dashboard.frame.view import Settings
from statscope_dashboard.labs.graphical import figures, sentences
from statscope_dashboard.labs.graphical.scene import Outcome, Scene, new_scene
from statscope_dashboard.labs.settings import picked, seed_parameter

SIMULATION = {"n_rows", "n_variables", "seed"}
METHOD = ("hub_preference", "hub_scale", "n_passes", "ebic_gamma")


class GraphicalLab(DataLab):
    """Estimate a sparse graph, with a penalty that can favour hubs, beside the true one."""

    slug = "graphical"
    title = "Graphical"
    question = "Which variables depend on each other directly?"
    summary = "From the graphical lasso to a penalty that seeks hubs: see when that pays."
    citations = (
        "Friedman, Hastie and Tibshirani (2008). Sparse inverse covariance estimation with the "
        "graphical lasso. Biostatistics 9, 432-441.",
        "Liu and Ihler (2011). Learning scale free networks by reweighted L1 regularization. "
        "AISTATS.",
        "Foygel and Drton (2010). Extended Bayesian information criteria for Gaussian graphical "
        "models. NIPS.",
    )
    examples = {
        "stars": Example("Simulated: stars", simulated=True),
        "tree": Example("Simulated: scale-free tree", simulated=True),
        "chain": Example("Simulated: chain", simulated=True),
        "sachs": Example("Sachs proteins", {"log": True}),
    }
    bytes_per_column_pair = 96
    main_controls = ("dataset", "hub_preference", "strength", "by_ebic", "n_rows")

    hub_preference = param.Number(0.5, bounds=(0, 1), step=0.05, label="Hub preference q")
    strength = param.Number(0.28, bounds=(0.01, 1), step=0.005, label="Strength λ")
    by_ebic = param.Boolean(False, label="Let EBIC choose λ")
    n_rows = param.Integer(200, bounds=(30, 1000), step=10, label="Rows")
    n_variables = param.Integer(100, bounds=(20, 300), step=20, label="Variables")
    hub_scale = param.Number(1.0, bounds=(0.1, 3), step=0.1, label="Hub scale ε")
    n_passes = param.Integer(3, bounds=(1, 10), label="Passes")
    ebic_gamma = param.Number(0.5, bounds=(0, 1), step=0.05, label="EBIC's γ")
    seed = seed_parameter()

    _scene: Scene | None = None

    def idle_controls(self) -> set[str]:
        idle = super().idle_controls() | (set() if self.simulated else SIMULATION)
        if self.by_ebic:
            idle |= {"strength"}
        if not self.hub_preference:
            idle |= {"hub_scale", "n_passes"}
        return idle | ({"hub_scale"} if self.n_passes == 1 else set())

    def guess_settings(self, table: pd.DataFrame) -> dict[str, Any]:
        """No one strength suits everyone's data."""
        return super().guess_settings(table) | {"by_ebic": True}

    def compute(self, settings: Settings) -> Iterator[Outcome]:
        pace = Pace()
        pace.due()  # a quick path is shown whole, since a stub of it would flash
        scene, options = self._scene_for(settings), _options(settings)
        model = lasso = None
        if not settings.by_ebic:
            model = graphical_model(scene.sample, strength=settings.strength, **options)
        if scene.reference is not None:
            *_, lasso = scene.stream("lasso", options | {"hub_preference": 0})
        for path in scene.stream("chosen", options):
            if path.progress == 1 or pace.due():
                shown = model or path.best
                _ = shown.edges  # refits here, where the run can be cancelled
                yield Outcome(scene, shown, path, lasso)

    def library_result(self, outcome: Outcome) -> GraphicalModel:
        return outcome.model

    def figures(self, outcome: Outcome, settings: Settings) -> dict[str, Figure]:
        scene, model, path = outcome.scene, outcome.model, outcome.path
        verdicts = figures.AGAINST_TRUTH if settings.simulated else figures.AGAINST_REFERENCE
        shown = {
            "graph": figures.graph(model, scene.reference, scene.places, verdicts),
            "beside": scene.known or figures.hubs(model),
            "ebic": figures.ebic(path, model.strength),
        }
        if outcome.lasso and scene.reference is not None:
            shown["accuracy"] = figures.accuracy(
                path, outcome.lasso, scene.reference, model.strength
            )
        return shown

    def sentence(self, outcome: Outcome, settings: Settings) -> str:
        return sentences.about_graph(outcome, settings)

    def notes(self, outcome: Outcome, settings: Settings) -> list[str]:
        notes = [*outcome.path.notes, *outcome.model.refit_notes]
        if settings.hub_preference and not settings.simulated:
            notes.append("This penalty favours hubs, so finding some is no evidence for them.")
        return notes

    def table(self, outcome: Outcome, settings: Settings) -> pd.DataFrame:
        return outcome.model.edges

    def extra_downloads(self, outcome: Outcome, settings: Settings) -> Files:
        model = outcome.model
        return {
            "variables.csv": lambda: model.table,
            "precision.csv": lambda: pd.DataFrame(model.precision, model.names, model.names),
            "path.csv": lambda: outcome.path.table,
        }

    def code(self, outcome: Outcome, settings: Settings) -> list[str]:
        strength = "ebic" if settings.by_ebic else settings.strength
        fit = [
            call(
                "result = statscope.graphical_model",
                Code("X"),
                strength=strength,
                **_options(settings),
            ),
            "table = result.edges",
        ]
        if simulation := outcome.scene.simulation:
            draw = call("data = statscope.simulate_graph", **simulation)
            return [draw, "X = data.X", *fit, "print(result.compare(data.edges))"]
        if outcome.scene.reference is None:
            return fit
        return [
            *fit,
            'reference = statscope_data.load("sachs_edges")',
            "reference = reference[reference.isin(list(X)).all(axis=1)]",
            "print(result.compare(reference))",
        ]

    def tap(self, figure: str, x: float, y: float) -> None:
        if figure in ("ebic", "accuracy"):
            strength = float(np.clip(round(x, 3), *self.param.strength.bounds))
            self.param.update(by_ebic=False, strength=strength)

    def _scene_for(self, settings: Settings) -> Scene:
        simulation = None
        if settings.simulated:
            sizes = {"n_variables": settings.n_variables, "n_rows": settings.n_rows}
            simulation = {"graph": settings.dataset, **sizes, "rng": settings.seed}
        scene = self._scene
        if not (scene and scene.X is settings.X and scene.simulation == simulation):
            scene = self._scene = new_scene(settings, simulation)
        return scene


def _options(settings: Settings) -> dict[str, Any]:
    return picked(settings, METHOD)
