"""The state of a lab that analyses a table: an example, a simulation or the user's own."""

from collections.abc import Generator
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, ClassVar, TypeVar

import pandas as pd
import param

import statscope_data
from statscope import suggest_preparation
from statscope.checks import MissingValueError, Table, as_frame
from statscope.preprocessing import get_transposed_names
from statscope_dashboard.frame.data.data_settings import PREPARATION, DataSettings, TableSource
from statscope_dashboard.frame.data.upload import OWN, Upload, UserTable
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.model.lab_model import LabModel

DataSettingsT = TypeVar("DataSettingsT", bound=DataSettings)
BYTES_PER_CELL = 40  # five copies of a table of floats
MAX_SQUARED_COLUMNS = 5000  # the methods that hold p × p matrices refuse more
MAX_EXCLUDED = 200  # columns; a longer guess would overload its control and the link


@cache
def _load_example(name: str) -> pd.DataFrame:
    return statscope_data.load(name).copy()  # the copy consolidates the columns into one block


@dataclass(frozen=True)
class Example:
    """An entry in a lab's menu of data. Its key is a name in `statscope_data` unless simulated.

    ``settings`` are applied when it is selected: its response, for instance.
    """

    label: str
    settings: dict[str, Any] = field(default_factory=dict)
    simulated: bool = False


class DataLabModel(LabModel[DataSettingsT]):
    examples: ClassVar[dict[str, Example]]
    """The first is shown on opening."""
    needs_response: ClassVar[bool] = False
    """Whether to guess a response for a user's table, and offer its control."""
    response_has_two_classes: ClassVar[bool] = False
    bytes_per_column_pair: ClassVar[int] = 0
    """The peak memory of a method that holds p × p matrices, divided by p²."""
    takes_several_files: ClassVar[bool] = False
    column_settings: ClassVar[tuple[str, ...]] = ("row_labels", "response", "variables", "exclude")
    """Settings that hold a column's name, or a list of them. Links hold positions instead."""
    private_settings: ClassVar[tuple[str, ...]] = ()
    """Other settings that can quote a table, such as a class label. Links omit an upload's."""

    def __init__(
        self, data: Table | None = None, *, upload: Upload | None = None, **settings: Any
    ) -> None:
        super().__init__(**{k: v for k, v in settings.items() if k not in self.param})
        self.upload = upload or Upload(None if data is None else as_frame(data))
        self.upload.guess_settings = self.guess_settings
        self.pending_columns: dict[str, list[int]] = {}
        """A link's column positions, until its file is uploaded."""
        self._saved_own_settings: tuple[UserTable, dict[str, Any]] | None = None
        self._source = TableSource()
        choices = {example.label: key for key, example in self.examples.items()}
        self.param.dataset.objects = choices | {"Your data": OWN}
        self.param.dataset.check_on_set = True
        self._is_resetting = False
        self.reset(**{"dataset": OWN} | settings if data is not None else settings)
        self.param.watch(self._on_dataset_changed, "dataset")
        self.param.watch(self._on_transpose_changed, "transpose")
        self.param.watch(self._save_own_settings, list({*PREPARATION, *self.column_settings}))
        self.upload.param.watch(self._on_user_table_changed, "data")

    @classmethod
    def guess_settings(cls, table: pd.DataFrame) -> dict[str, Any]:
        """The initial settings for a user's table. Override it to guess a lab's own columns."""
        guess = suggest_preparation(
            table, needs_response=cls.needs_response, two_classes=cls.response_has_two_classes
        )
        if len(guess["exclude"]) <= MAX_EXCLUDED:
            return guess
        # If no variable remains, the method's error then names a cell that is not a number.
        used = table.columns[~table.columns.isin([*guess["exclude"], guess["row_labels"]])]
        is_shorter = len(used) < len(guess["exclude"])
        return guess | {"exclude": [], "variables": used.tolist()} if is_shorter else guess

    def get_initial_settings(self, dataset: str) -> dict[str, Any]:
        """The settings that selecting this data set applies."""
        if dataset in self.examples:
            return self._get_cleared_settings() | self.examples[dataset].settings
        data = self.upload.data
        if data.table is None or data.table.empty:
            return self._get_cleared_settings()
        guess = self.guess_settings(data.table) if data.guess is None else data.guess
        return self._get_cleared_settings() | guess

    def reset(self, **settings: Any) -> None:
        dataset = settings.get("dataset", next(iter(self.examples)))
        self._is_resetting = True
        try:
            super().reset(**self.get_initial_settings(dataset) | {"dataset": dataset} | settings)
        finally:
            self._is_resetting = False
        self._save_own_settings()

    def get_table(self, dataset: str) -> pd.DataFrame | None:
        """A data set before preparation; None for a simulation or a missing upload."""
        if dataset == OWN:
            return self.upload.data.table
        example = self.examples.get(dataset)
        return _load_example(dataset) if example and not example.simulated else None

    @property
    def raw_table(self) -> pd.DataFrame | None:
        return self.get_table(self.dataset)

    def get_settings(self) -> DataSettingsT:
        is_own = self.dataset == OWN
        source = TableSource(
            self.raw_table,
            self.upload.data if is_own else UserTable(),
            is_simulated=not is_own and self.examples[self.dataset].simulated,
        )
        settings = replace(super().get_settings(), table_source=source)
        source.steps, last = settings.get_preparation_steps(), self._source
        is_same_table = source.table is not None and last.table is source.table
        is_same_upload = not is_own or last.user_table is source.user_table
        if is_same_table and is_same_upload and last.steps == source.steps:
            return replace(settings, table_source=last)
        self._source = source
        return settings

    def get_cache_key(self, settings: DataSettingsT) -> str | None:
        return None if settings.dataset == OWN else super().get_cache_key(settings)

    def estimate_bytes(self, settings: DataSettingsT) -> int:
        """Only an upload counts: the examples are small."""
        if (table := settings.user_table.table) is None:
            return 0
        column_count = min(table.shape[0 if settings.transpose else 1], MAX_SQUARED_COLUMNS)
        return BYTES_PER_CELL * table.size + self.bytes_per_column_pair * column_count**2

    def stream_results(self, settings: DataSettingsT) -> Generator[Any, None, None]:
        results = super().stream_results(settings)
        return (
            results if settings.is_simulated or settings.drop_gaps else _suggest_dropping(results)
        )

    def get_column_choices(self, setting: str) -> pd.Index:
        """The names from which one of `column_settings` chooses."""
        table = self.raw_table
        if table is None:
            return pd.Index([])
        if setting == "row_labels":
            return table.columns
        has_labels = self.row_labels in table.columns
        if self.transpose:
            return get_transposed_names(
                pd.Index(table[self.row_labels]) if has_labels else table.index
            )
        return table.columns.drop(self.row_labels) if has_labels else table.columns

    def set_columns(self, positions: dict[str, list[int]]) -> list[str]:
        """Set column settings by position, now or on upload. Returns the rejected ones."""
        self.pending_columns = positions if self.dataset == OWN and self.raw_table is None else {}
        rejected = []
        for name in self.column_settings:
            if self.pending_columns or name not in positions:
                continue
            columns = self.get_column_choices(name)
            if all(0 <= position < len(columns) for position in positions[name]):
                names = columns[positions[name]].tolist()
                is_list = isinstance(self.param[name], param.List | param.ListSelector)
                setattr(self, name, names if is_list else next(iter(names), None))
            else:
                rejected.append(name)
        return rejected

    async def receive_files(self, files: dict[str, bytes]) -> None:
        """Read what was uploaded or pasted: one file, unless the lab `takes_several_files`."""
        await self.upload.receive_file(*next(iter(files.items())))

    async def open_entry(self, name: str) -> None:
        """Analyse an entry of the visitor's history of uploads."""
        self.upload.entry_name = name
        await self.receive_files(self.upload.history.entries[name].files)
        self.dataset = OWN

    def _can_reuse(self, previous: View[DataSettingsT, Any], settings: DataSettingsT) -> bool:
        """A shared run must not hold a reference to a visitor's own table."""
        earlier = previous.settings
        return earlier.dataset == settings.dataset and earlier.raw_table is settings.raw_table

    def _get_cleared_settings(self) -> dict[str, Any]:
        return {name: type(self).param[name].default for name in self.column_settings} | PREPARATION

    def _update_atomically(self, settings: dict[str, Any]) -> None:
        """Set a consistent group of settings, with no watcher correcting one for another."""
        self._is_resetting = True
        try:
            self.param.update(settings)
        finally:
            self._is_resetting = False
        self._save_own_settings()

    def _save_own_settings(self, *_: object) -> None:
        """Keep the table's preparation for a return from an example."""
        if self.dataset == OWN and not self._is_resetting:
            names = [*PREPARATION, *self.column_settings]
            self._saved_own_settings = self.upload.data, self._get_values(names)

    def _on_dataset_changed(self, _: object) -> None:
        if self._is_resetting:
            return
        saved_data, saved = self._saved_own_settings or (None, {})
        is_return = self.dataset == OWN and saved_data is self.upload.data
        self._update_atomically(
            self.get_initial_settings(self.dataset) | (saved if is_return else {})
        )

    def _on_transpose_changed(self, _: object) -> None:
        """Replace the choices that name columns of the other orientation."""
        if self._is_resetting or self.raw_table is None:
            return
        fallback = self._get_cleared_settings()
        fallback |= {} if self.transpose else self.get_initial_settings(self.dataset)
        columns, changes = self.get_column_choices("variables"), {}
        for name in set(self.column_settings) - {"row_labels"}:
            selected = as_column_list(getattr(self, name))
            if not selected or not all(column in columns for column in selected):
                changes[name] = fallback[name]
        self.param.update(changes)

    def _on_user_table_changed(self, event: param.parameterized.Event) -> None:
        self._source = TableSource()
        if self.dataset != OWN:
            return
        old, new = event.old.table, event.new.table
        if new is not None and (old is None or not old.columns.equals(new.columns)):
            initial = self.get_initial_settings(OWN)
            if self.pending_columns:  # a link has set the other settings
                initial = {name: initial[name] for name in self.column_settings}
            self._update_atomically(initial)
            self.set_columns(self.pending_columns)
        self._save_own_settings()
        self.invalidate(["dataset"])


def as_column_list(value: Any) -> list[Any]:
    """The value of a column setting, which is a list, one name or None."""
    return value if isinstance(value, list) else [] if value is None else [value]


def _suggest_dropping(results: Generator[Any, None, None]) -> Generator[Any, None, None]:
    try:
        yield from results
    except MissingValueError as error:
        error.args = (f'{error} "Drop rows with missing values" leaves out all such rows.',)
        raise
