"""The Robust lab: its example datasets, view selection and drag handling."""

from typing import Any

import pandas as pd
import param

from statscope.checks import Table
from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.data.upload import OWN
from statscope_dashboard.frame.lab import DataLab
from statscope_dashboard.frame.model.analysis import Analysis
from statscope_dashboard.labs.robust import analyses, dragging
from statscope_dashboard.labs.robust.settings import RobustLabSettings

SIMULATED = "simulated"
ANALYSES: dict[str, Analysis[RobustLabSettings, Any]] = {
    "one": analyses.UNIVARIATE,
    "several": analyses.MULTIVARIATE,
    "regression": analyses.REGRESSION,
    "discrete": analyses.DISCRETE,
}


def _make_example(label: str, model: str, response: str, gamma: float) -> Example:
    settings = {"model": model, "response": response, "gamma": gamma}
    return Example(label, settings | {"automatic": False, "moved_row": 0})


class RobustLab(DataLab[RobustLabSettings]):
    """Drag outliers about, and watch likelihood break while a robust score holds."""

    slug = "robust"
    title = "Robust"
    question = "How many bad points can an estimate survive?"
    summary = "Drag outliers about. Least squares breaks; the robust fit holds, and counts them."
    citations = (
        "Kanamori and Fujisawa (2015). Robust estimation under heavy contamination using "
        "unnormalized models. Biometrika 102, 559-572.",
        "Kanamori and Fujisawa (2014). Affine invariant divergences associated with proper "
        "composite scoring rules and their applications. Bernoulli 20, 2278-2304.",
        "Takenouchi and Kanamori (2015). Empirical localization of homogeneous divergences on "
        "discrete sample spaces. Advances in Neural Information Processing Systems 28.",
    )
    examples = {
        SIMULATED: Example("Simulated", {"moved_row": 0}, simulated=True),
        "newcomb": _make_example("Newcomb's light times", "one", "time", 0.25),
        "stars": _make_example("CYG OB1 stars", "regression", "log.light", 0.5),
        "stackloss": _make_example("Stack loss", "regression", "stack.loss", 0.5),
        "bushfire": _make_example("Bushfire scars", "several", "V5", 0.1),
    }
    needs_response = True
    main_controls = (
        "dataset", "model", "gamma", "automatic", "share", "distance", "shear", "discrete_n",
        "score",
    )  # fmt: skip

    def __init__(self, data: Table | None = None, **settings: Any) -> None:
        super().__init__(data, **settings)
        if data is not None and self.dataset == OWN:
            model = self._select_model("regression" if "response" in settings else "several")
            self.model = settings.get("model", model)
            self.automatic = settings.get("automatic", "gamma" not in settings)
        self._drag_state: dragging.DragState | None = None
        self._keep_discrete_simulated()
        self.param.watch(self._keep_discrete_simulated, "model")
        self.param.watch(self._on_dataset_change, "dataset")
        self.upload.param.watch(self._on_upload_change, "data")

    def _keep_discrete_simulated(self, *_: object) -> None:
        if self.model == "discrete":
            self.dataset = SIMULATED

    def _on_dataset_change(self, _: object) -> None:
        if self.dataset == OWN and not self._is_resetting:
            model = "several" if self.model == "discrete" else self.model
            self.param.update(model=self._select_model(model), automatic=True, moved_row=0)

    def _on_upload_change(self, event: param.parameterized.Event) -> None:
        if self.dataset == OWN:
            # The first upload keeps a moved_row that was restored from the URL.
            moved_row = self.moved_row if event.old.table is None else 0
            self.param.update(model=self._select_model(self.model), moved_row=moved_row)

    def _select_model(self, preferred: str) -> str:
        table = self.raw_table
        return (
            "one"
            if table is not None and table.select_dtypes("number").shape[1] == 1
            else preferred
        )

    @classmethod
    def guess_settings(cls, table: pd.DataFrame) -> dict[str, Any]:
        """Guess the settings for a table, with a numeric response."""
        guess = super().guess_settings(table)
        if guess["response"] in guess["exclude"]:
            usable = table.columns.difference([*guess["exclude"], guess["row_labels"]], sort=False)
            guess["response"] = next(reversed(usable.tolist()), None)
        return guess

    def select_analysis(self, settings: RobustLabSettings) -> Analysis[RobustLabSettings, Any]:
        return ANALYSES[settings.model]

    def on_drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        settings, position = self.get_settings(), complex(x, y)
        if figure in ("curves", "ellipses"):
            self.param.update(dragging.move_cluster(figure, settings, position))
        elif figure == "lines" and (view := self.get_view_of(analyses.REGRESSION)):
            sample = view.result.sample
            if start:
                self._drag_state = dragging.start_drag(sample, settings, position)
            if self._drag_state:
                self.param.update(
                    dragging.continue_drag(self._drag_state, sample, settings, position)
                )
