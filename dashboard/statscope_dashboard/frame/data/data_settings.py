"""The settings of a lab that analyses a table, and the prepared table that they select."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd
import param

from statscope import InputError, Prepared, prepare_table
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.data.upload import OWN, UNUSED_TABLE, UserTable
from statscope_dashboard.frame.model.settings import Settings, declare_setting

PREPARATION: dict[str, Any] = {
    "row_labels": None,
    "transpose": False,
    "response": None,
    "variables": [],
    "exclude": [],
    "drop_gaps": False,
    "log": False,
    "standardize": False,
}
"""The options of `prepare_table`, with their defaults."""


@dataclass(eq=False)
class TableSource:
    """A raw table and its preparation steps. It is prepared once, by the first worker to ask.

    Snapshots with the same table and steps share one source, so their ``X`` is the same object.
    """

    table: pd.DataFrame | None = None
    user_table: UserTable = field(default_factory=UserTable)
    is_simulated: bool = False
    steps: dict[str, Any] = field(default_factory=dict)
    _prepared: Prepared | None = field(default=None, init=False)

    def prepare(self) -> Prepared:
        if self.table is None:
            raise InputError(self.user_table.error_message)
        if self._prepared is None:
            self._prepared = prepare_table(self.table, **self.steps)
        return self._prepared


@dataclass(frozen=True, kw_only=True, eq=False)
class DataSettings(Settings):
    """Unless `is_simulated`, an analysis finds its input in `X` and `y`, in its code too."""

    table_source: TableSource = field(default_factory=TableSource)
    dataset: str = declare_setting(
        param.Selector(label="Data", doc="An example, a simulation, or your own table.")
    )
    row_labels: Any = declare_setting(
        param.Parameter(
            None, label="Row names", doc="The column that names the rows.", precedence=-1
        )
    )
    transpose: bool = declare_setting(
        param.Boolean(False, label="Transpose", doc="Swap rows and columns.", precedence=-1)
    )
    response: Any = declare_setting(
        param.Parameter(None, label="Response", doc="The column to predict.", precedence=-1)
    )
    variables: list[Any] = declare_setting(
        param.List([], label="Use only", doc="The columns to analyse; all if empty.", precedence=-1)
    )
    exclude: list[Any] = declare_setting(
        param.List([], label="Leave out", doc="The columns not to analyse.", precedence=-1)
    )
    drop_gaps: bool = declare_setting(
        param.Boolean(
            False,
            label="Drop rows with missing values",
            doc="Keep only the rows that are complete in the columns used.",
            precedence=-1,
        )
    )
    log: bool = declare_setting(
        param.Boolean(
            False,
            label="Take logs",
            doc="Replace each variable by its natural logarithm.",
            precedence=-1,
        )
    )
    standardize: bool = declare_setting(
        param.Boolean(
            False,
            label="Standardise",
            doc="Give each variable mean 0 and standard deviation 1.",
            precedence=-1,
        )
    )

    @property
    def is_simulated(self) -> bool:
        """Whether the analysis generates its own data. Extend it for a view that always does."""
        return self.table_source.is_simulated

    @property
    def uses_response(self) -> bool:
        """Whether the analysis needs `y`. Override it in the labs that do."""
        return False

    @property
    def user_table(self) -> UserTable:
        """The upload that is analysed; an empty one for an example or a simulation."""
        return UserTable() if self.is_simulated else self.table_source.user_table

    @property
    def prepared(self) -> Prepared:
        if self.table_source.table is not None and self.uses_response and self.response is None:
            raise InputError("Choose the response column.")
        return self.table_source.prepare()

    @property
    def X(self) -> pd.DataFrame:
        return self.prepared.X

    @property
    def y(self) -> pd.Series:
        y = self.prepared.y
        assert y is not None, "y needs uses_response"
        return y

    @property
    def raw_table(self) -> pd.DataFrame | None:
        return self.table_source.table

    def has_same_table(self, other: "DataSettings") -> bool:
        """Whether both have the same `X`, or both simulate."""
        return self.is_simulated == other.is_simulated and (
            self.is_simulated or self.table_source is other.table_source
        )

    def get_preparation_steps(self) -> dict[str, Any]:
        """The options of `prepare_table` that differ from their defaults."""
        steps = {name: getattr(self, name) for name in PREPARATION}
        steps["response"] = self.response if self.uses_response else None
        return {name: value for name, value in steps.items() if value != PREPARATION[name]}

    def get_values_in_force(self) -> dict[str, Any]:
        steps = {} if self.is_simulated else self.get_preparation_steps()
        values = super().get_values_in_force().items()
        return {name: value for name, value in values if name not in PREPARATION or name in steps}

    def get_data_notes(self) -> list[str]:
        if self.is_simulated:
            return [UNUSED_TABLE] if self.dataset == OWN else []
        return [*self.user_table.notes, *self.prepared.notes]

    def generate_data_code(self) -> list[str]:
        if self.is_simulated:
            return []
        if self.dataset == OWN:
            lines = list(self.user_table.code)
        else:
            lines = [format_call("data = statscope_data.load", self.dataset)]
        if not (steps := self.get_preparation_steps()):
            return [*lines, "X = data"]
        return [
            *lines,
            format_call("prepared = statscope.prepare_table", Code("data"), **steps),
            "X, y = prepared.X, prepared.y" if "response" in steps else "X = prepared.X",
        ]


def get_user_table(settings: Settings) -> UserTable:
    """The upload that any lab's settings analyse, or an empty one."""
    return settings.user_table if isinstance(settings, DataSettings) else UserTable()
