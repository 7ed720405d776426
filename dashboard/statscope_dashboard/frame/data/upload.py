"""A visitor's own tables. Each lab has its own, and they live in memory only."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import pandas as pd
import param

from statscope import infer_roles, inspect_table
from statscope.io import (
    MAX_BYTES,
    SAMPLE_ROWS,
    SEPARATORS,
    SIMILAR_LABEL_CHOICES,
    list_encodings,
    list_sheets,
    load_bytes,
)
from statscope_dashboard.frame.code_generation import format_call
from statscope_dashboard.frame.execution.live_run import format_user_error
from statscope_dashboard.frame.execution.scheduler import SCHEDULER

OWN = "own"  # the value of a lab's `dataset` that stands for this table
PASTED = "pasted.txt"
NEEDS_FILE = "This view needs a file. Upload or paste a table, or choose an uploaded one."
UNUSED_TABLE = "This view is a simulation, and does not use your table."
AUTOMATIC = {"Automatic": "auto"}
COMMON_ENCODINGS = {"UTF-8": "utf_8", "UTF-16": "utf_16", "Windows": "cp1252", "Shift-JIS": "cp932"}
MAX_HISTORY_LENGTH = 20


@dataclass(frozen=True, eq=False)
class UserTable:
    """A table with the code that loads it, or the reason that there is none."""

    table: pd.DataFrame | None = None
    error_message: str = NEEDS_FILE
    description: str = ""
    notes: tuple[str, ...] = ()
    code: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()
    pasted_bytes: bytes = b""
    companion_text: str = ""  # text that came with the table, such as its Newick trees
    companion_files: dict[str, bytes] = field(default_factory=dict)  # for a later upload to join
    roles: pd.Series | None = None
    guess: dict[str, Any] | None = None  # the lab's starting settings for this table


@dataclass(frozen=True, eq=False)
class UploadedFiles:
    """The files of one upload, and the options with which it was last read."""

    files: dict[str, bytes]
    options: dict[str, Any] = field(default_factory=dict)


class UploadHistory(param.Parameterized):
    """The latest uploads of one visitor, by name, from which any of their labs can choose."""

    entries = param.Dict({})

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        super().__init__()
        self.max_bytes = max_bytes
        self._uploads: list[Upload] = []

    def create_upload(self) -> "Upload":
        self._uploads.append(upload := Upload(max_bytes=self.max_bytes, history=self))
        return upload

    @property
    def is_receiving(self) -> bool:
        return any(upload.is_receiving for upload in self._uploads)

    def add_entry(self, received: dict[str, bytes]) -> str:
        """Return the new entry's name. Older ones are dropped beyond twice the upload limit."""
        name = ", ".join(received)
        entries = {k: v for k, v in self.entries.items() if k != name}
        entries[name] = UploadedFiles(received)
        while len(entries) > MAX_HISTORY_LENGTH or (
            len(entries) > 1
            and sum(len(raw) for entry in entries.values() for raw in entry.files.values())
            > 2 * self.max_bytes
        ):
            del entries[next(iter(entries))]
        self.entries = entries
        return name

    def clear(self) -> None:
        with param.discard_events(self):
            self.entries = {}
        for upload in self._uploads:
            upload.clear()


class Upload(param.Parameterized):
    """One lab's file, its reading options, and the result in ``data``."""

    data = param.ClassSelector(class_=UserTable, default=UserTable(), instantiate=False)

    sheet = param.Integer(0, bounds=(0, 1000), label="Sheet")  # from 1; 0 finds it
    header_row = param.Selector(
        objects=AUTOMATIC | {"No header": "none"} | {str(k): k for k in range(1, SAMPLE_ROWS // 2)},
        label="Header row",
    )
    decimal = param.Selector(objects=AUTOMATIC | {"Point": ".", "Comma": ","}, label="Decimal mark")
    separator = param.Selector(
        objects=AUTOMATIC | {name.capitalize(): mark for mark, name in SEPARATORS.items()},
        label="Separator",
    )
    encoding = param.Selector(
        objects=AUTOMATIC | COMMON_ENCODINGS | {name: name for name in list_encodings()},
        label="Encoding",
    )
    similar_labels = param.Selector(
        objects=AUTOMATIC | {choice.capitalize(): choice for choice in SIMILAR_LABEL_CHOICES},
        label="Similar labels",
    )
    skip_rows = param.String("", regex=r"^(\[\s*\]|\[?[\d,\s]*\]?)$", label="Skip rows")
    missing = param.String("", label="Missing")
    text_columns = param.String("", label="Text columns")

    MENUS = ("header_row", "decimal", "separator", "encoding", "similar_labels")
    LINKED = ("sheet", *MENUS, "skip_rows")
    """The options that a link keeps. The other two quote the file's contents."""
    OPTIONS = (*LINKED, "missing", "text_columns")

    def __init__(
        self,
        table: pd.DataFrame | None = None,
        max_bytes: int = MAX_BYTES,
        history: UploadHistory | None = None,
    ) -> None:
        super().__init__()
        self.max_bytes = max_bytes
        self.history = history or UploadHistory(max_bytes)
        self.entry_name = ""  # in the history
        self.guess_settings: Callable[[pd.DataFrame], dict[str, Any]] = lambda table: {}
        self.is_receiving = False  # whether a browser is sending a file
        self._file: tuple[str, bytes] | None = None
        self._request_token = object()
        self.param.watch(self._reload_file, list(self.OPTIONS))
        if table is not None:
            shape = "{:,} rows and {:,} columns.".format(*table.shape)
            self.data = UserTable(
                table, "", shape, code=("# `data` is the table given to the lab.",)
            )

    async def receive_file(self, name: str, raw: bytes) -> None:
        """Read a file. Its name is only shown, and never opened."""
        entry = self.history.entries.get(self.entry_name)
        defaults = {key: type(self).param[key].default for key in self.OPTIONS}
        had_file, self._file = self.has_options, None
        if entry and entry.options:
            self.param.update(entry.options)
        elif had_file:  # options that came with a link are meant for the first file
            self.param.update(defaults)
        self._file = name, raw
        await self._reload_file()

    async def receive_parsed(self, read: Callable[[], UserTable]) -> None:
        """Take files that a lab reads in its own way, and to which no options apply."""
        self._file = None
        await self._load_data(read)

    @property
    def has_options(self) -> bool:
        return self._file is not None

    def clear(self) -> None:
        self._file, self._request_token = None, object()
        with param.discard_events(self):
            self.data = UserTable()

    async def _reload_file(self, *_: object) -> None:
        if self._file:
            options = {key: getattr(self, key) for key in self.OPTIONS}
            if entry := self.history.entries.get(self.entry_name):
                entry.options.update(options)
            await self._load_data(partial(_read_upload, *self._file, options, self.max_bytes))

    async def _load_data(self, read: Callable[[], UserTable]) -> None:
        """All that takes time in proportion to the table runs on a worker thread."""

        def read_and_guess() -> UserTable:
            if (table := (data := read()).table) is None:
                return data
            return replace(data, roles=infer_roles(table), guess=self.guess_settings(table))

        self._request_token = token = object()
        try:
            data = await asyncio.wrap_future(SCHEDULER.submit(read_and_guess))
        except Exception as error:
            data = UserTable(error_message=format_user_error(error))
        if self._request_token is token:
            self.data = data


def _read_upload(name: str, raw: bytes, choices: dict[str, Any], max_bytes: int) -> UserTable:
    sheets: list[str] = []
    try:
        raw = load_bytes(raw, max_bytes)
        sheets = list_sheets(raw, max_bytes)
        options = {key: value for key, value in choices.items() if value not in ("auto", "", 0)}
        if 0 < (position := options.pop("sheet", 0)) <= len(sheets):
            options["sheet"] = sheets[position - 1]
        if "skip_rows" in options:
            options["skip_rows"] = [
                int(row) for row in options["skip_rows"].strip("[]").replace(",", " ").split()
            ]
        for key in options.keys() & {"missing", "text_columns"}:
            options[key] = [word.strip() for word in options[key].split(";")]
        reading = inspect_table(raw, max_bytes=max_bytes, **options)
    except Exception as error:
        return UserTable(error_message=f"{name}: {format_user_error(error)}", sheets=tuple(sheets))
    hint = [f"# Save {PASTED} from the Download tab beside this script."] if name == PASTED else []
    table, code = (
        reading.table,
        [*hint, format_call("data = statscope.read_table", name, **options)],
    )
    if table.index.equals(pd.RangeIndex(len(table))) and table.index.name is None:
        table = table.set_axis(table.index + 1)
        code.append("data.index += 1  # rows are counted from 1")
    return UserTable(
        table,
        error_message="",
        description=f"{name}: {reading.description}",
        notes=reading.notes,
        code=tuple(code),
        sheets=tuple(sheets),
        pasted_bytes=raw if name == PASTED else b"",
    )
