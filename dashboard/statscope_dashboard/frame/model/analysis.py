"""One view of a lab: a computation, and all that is derived from its results."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import pandas as pd

from statscope_dashboard.frame.code_generation import assemble_script
from statscope_dashboard.frame.model.settings import Settings
from statscope_dashboard.frame.plotting.figure import Figure

SettingsT = TypeVar("SettingsT", bound=Settings)
ResultT = TypeVar("ResultT")
Files = dict[str, Callable[[], pd.DataFrame | str]]
"""Factories by file name. A CSV file is given as a table, so that its formulas get escaped."""


class Analysis(ABC, Generic[SettingsT, ResultT]):
    """Stateless: its methods run on worker threads, and one instance serves every visitor.

    Results on example data are shared between visitors, so they must never be mutated.
    """

    @abstractmethod
    def compute(
        self, settings: SettingsT, previous: "View[SettingsT, ResultT] | None"
    ) -> Iterator[ResultT]:
        """Yield improving results, about ten a second. The last has a progress of 1.

        ``previous`` is the lab's last view of this analysis on the same data. It may save work,
        and must not change the final result.
        """

    @abstractmethod
    def build_figures(self, result: ResultT, settings: SettingsT) -> dict[str, Figure]:
        """The main figure, two beside it, and any others, which go under the summary."""

    @abstractmethod
    def format_summary(self, result: ResultT, settings: SettingsT) -> str:
        """A sentence or two of plain text that interpret the numbers."""

    @abstractmethod
    def build_table(self, result: ResultT, settings: SettingsT) -> pd.DataFrame:
        """The numbers behind the figures."""

    @abstractmethod
    def generate_code(self, result: ResultT, settings: SettingsT) -> list[str]:
        """Lines of Python that end with ``table`` equal to `build_table`'s."""

    def format_notes(self, result: ResultT, settings: SettingsT) -> list[str]:
        """Caveats to print under the summary."""
        return []

    def get_downloads(self, result: ResultT, settings: SettingsT) -> Files:
        """Files to offer beside the report, the table, the script and the figures."""
        return {}

    def get_library_result(self, result: ResultT) -> object:
        """The part of a composite result that ``Lab.result`` returns."""
        return result

    def get_progress(self, result: ResultT) -> float:
        """The completed share of the run: the result's ``progress``, if it has one."""
        return float(getattr(result, "progress", 1.0))

    def get_completed_counts(self, result: ResultT) -> dict[str, int]:
        """The settings, such as ``n_resamples``, with which a run would end at this result."""
        return {}

    def get_fitted_settings(self, result: ResultT) -> dict[str, Any]:
        """The values of settings that the run chose or changed, for the report."""
        return {}

    def build_view(self, result: ResultT, settings: SettingsT) -> "View[SettingsT, ResultT]":
        return View(
            analysis=self,
            settings=settings,
            result=result,
            figures=self.build_figures(result, settings),
            summary=self.format_summary(result, settings),
            notes=[*settings.get_data_notes(), *self.format_notes(result, settings)],
            progress=self.get_progress(result),
        )


@dataclass(frozen=True, eq=False)
class View(Generic[SettingsT, ResultT]):
    """A result, the settings that produced it, and its presentation."""

    analysis: Analysis[SettingsT, ResultT]
    settings: SettingsT
    result: ResultT
    figures: dict[str, Figure]
    summary: str
    notes: list[str]
    progress: float

    def build_table(self) -> pd.DataFrame:
        return self.analysis.build_table(self.result, self.settings)

    def get_downloads(self) -> Files:
        return self.analysis.get_downloads(self.result, self.settings)

    def generate_script(self) -> str:
        """A program that reproduces the table."""
        code = self.analysis.generate_code(self.result, self.settings)
        return assemble_script([*self.settings.generate_data_code(), *code])

    def get_completed_counts(self) -> dict[str, int]:
        """`Analysis.get_completed_counts` of a partial result; empty for a final one."""
        return self.analysis.get_completed_counts(self.result) if self.progress < 1 else {}

    def get_settings_in_force(self) -> dict[str, Any]:
        fitted = self.analysis.get_fitted_settings(self.result)
        return self.settings.get_values_in_force() | fitted | self.get_completed_counts()
