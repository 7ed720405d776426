"""The panel for uploading or pasting a table, and for its reading and preparation options."""

import asyncio
import html
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import panel as pn
import panel_material_ui as pmui
import param

import statscope_data
from statscope import infer_roles
from statscope_dashboard.compat.private_apis import intercept_messages
from statscope_dashboard.frame.components.column_picker import ColumnPicker
from statscope_dashboard.frame.components.layout import (
    STRETCH_WIDTH,
    make_flex_styles,
    make_wrapping_row,
)
from statscope_dashboard.frame.components.tabs import run_when_loaded
from statscope_dashboard.frame.components.text import ERROR_STYLE, SMALL_STYLE, Text
from statscope_dashboard.frame.data.data_model import DataLabModel
from statscope_dashboard.frame.data.upload import OWN, PASTED, UNUSED_TABLE, Upload

NO_ENTRY = "(choose one)"
MAX_PASTED = 3_000_000  # characters; more would not fit in one message to the server
PREVIEW_ROWS, PREVIEW_COLUMNS = 3, 6  # from each end
FIELD: dict[str, Any] = {
    "size": "small",
    "styles": make_flex_styles(1, 118),
    "margin": (8, 6),
    "max_width": 400,
} | STRETCH_WIDTH
BUTTON: dict[str, Any] = {
    "size": "small",
    "variant": "outlined",
    "margin": (2, 4),
    "align": "center",
    "sx": {"textTransform": "none", "height": "30px", "minHeight": 0},
}
PREVIEW_STYLE = """
:host { contain: inline-size; }
section { overflow-x: auto; }
table { border-collapse: collapse; font-size: 12px; border: none; }
th, td { padding: 2px 10px; text-align: right; white-space: nowrap; }
tr { border-bottom: 1px solid #8884; }
"""
PLAIN_CODE = "code { color: inherit !important; }"  # the theme's is too pale to read on white
TYPED_OPTIONS = {"skip_rows": "2, 31", "missing": "-999; n.d.", "text_columns": "id; code"}


class DataPanel:
    """Two buttons, and the panel that they open above the figures."""

    def __init__(self, lab: DataLabModel) -> None:
        self._lab = lab
        self._file = pmui.FileInput(
            label="Upload",
            uploaded_label="Upload",
            max_file_size=lab.upload.max_bytes,
            max_total_file_size=2 * lab.upload.max_bytes,  # the widget counts each file twice
            multiple=lab.takes_several_files,
            css_classes=["lab-upload"],
            **BUTTON,
        )
        self._forward_chunk = intercept_messages(self._file, self._check_chunk)
        self._file.param.watch(self._on_upload, "value")
        self._toggle = pmui.Toggle(label="Paste or prepare", **BUTTON)
        self._toggle.param.watch(self._refresh, "value")
        self.buttons = [self._file, self._toggle]
        self.layout = pn.Column(visible=False, **STRETCH_WIDTH)
        self._was_simulated = lab.get_settings().is_simulated
        lab.param.watch(self._refresh, "dataset")
        lab.param.watch(self._on_settings_changed, lab.get_setting_names())
        lab.upload.history.param.watch(self._refresh, "entries")
        lab.upload.param.watch(self._refresh, "data")
        self._refresh()

    def _on_settings_changed(self, *_: object) -> None:
        if self._lab.get_settings().is_simulated != self._was_simulated:
            self._refresh()

    def _check_chunk(self, message: dict[str, Any]) -> None:
        """The widget checks sizes only in the browser, and does not report a refusal."""
        self._lab.upload.is_receiving = message["status"] not in ("finished", "error")
        limit = self._lab.upload.max_bytes
        declared = (message.get("total_chunks", 0) - 1) * self._file.chunk_size
        if message["status"] == "error" or declared >= limit:
            self._toggle.value = True
            self._error_text.set(
                f"The upload failed. It may have at most {limit // 10**6} MB: keep fewer rows, "
                "columns or digits."
            )
        else:
            self._forward_chunk(message)

    async def _on_upload(self, event: param.parameterized.Event) -> None:
        if event.new is not None:
            names, several = self._file.filename, self._file.multiple
            files = dict(zip(names, event.new, strict=True)) if several else {names: event.new}
            self._file.value = None  # so that the same file can be sent again, corrected
            await self._receive(files)

    async def _on_paste(self, _: object) -> None:
        text = self._paste.value_input
        if len(text) >= MAX_PASTED:
            self._error_text.set(f"At most {MAX_PASTED:,} characters can be pasted. Upload a file.")
        else:
            await self._receive({PASTED: text.encode("utf-8-sig")})

    async def _receive(self, files: dict[str, bytes]) -> None:
        await self._open_entry(self._lab.upload.history.add_entry(files))

    async def _open_entry(self, name: str) -> None:
        # Panel drops the changes to controls that are made before the page has loaded.
        loaded = asyncio.Event()
        run_when_loaded(loaded.set)
        await loaded.wait()
        self._toggle.value = True
        self._description.set(f"Reading {name}…")
        await self._lab.open_entry(name)

    async def _on_entry_selected(self, event: param.parameterized.Event) -> None:
        upload = self._lab.upload
        is_shown = event.new == upload.entry_name and self._lab.dataset == OWN
        if event.new in upload.history.entries and not is_shown:
            await self._open_entry(event.new)

    def _refresh(self, *_: object) -> None:
        lab, own = self._lab, self._lab.upload.data
        is_own, table = lab.dataset == OWN, lab.raw_table
        self._was_simulated = lab.get_settings().is_simulated
        if is_own and table is None and not lab.get_settings().is_simulated:
            self._toggle.value = True
        self.layout.visible = self._toggle.value
        if not self._toggle.value:
            return
        if not self.layout.objects:
            self._build()
        example = (
            "" if is_own or lab.get_settings().is_simulated else statscope_data.source(lab.dataset)
        )
        self._source.object = example.partition("\n")[2]
        if is_own and lab.get_settings().is_simulated:
            is_own, table = False, None
            self._description.set(UNUSED_TABLE)
        else:
            self._description.set(" ".join([own.description, *own.notes]).strip() if is_own else "")
        names = list(lab.upload.history.entries)
        self._entry.param.update(
            options=[NO_ENTRY, *names],
            value=lab.upload.entry_name if is_own and lab.upload.entry_name in names else NO_ENTRY,
            visible=bool(names),
        )
        self._error_text.set(own.error_message if is_own else "")
        self._reading.visible = is_own and lab.upload.has_options
        sheets = {name: k for k, name in enumerate(own.sheets, 1)}
        self._sheet.param.update(
            options={"Automatic ": 0} | sheets,
            value=lab.upload.sheet if lab.upload.sheet <= len(sheets) else 0,
            visible=bool(sheets),
        )
        self._preparing.visible = table is not None
        self._preview.object = (
            "" if table is None else render_preview(table, own.roles if is_own else None)
        )

    def _build(self) -> None:
        upload = self._lab.upload
        self._paste = pmui.TextAreaInput(
            label="Paste a table, with its header",
            rows=1,
            max_length=MAX_PASTED,
            size="small",
            **STRETCH_WIDTH,
        )
        use = pmui.Button(label="Use pasted table", on_click=self._on_paste, **BUTTON)
        self._entry = pmui.Select(label="Uploaded tables", options=[NO_ENTRY], **FIELD)
        self._entry.param.watch(self._on_entry_selected, "value")
        self._description = Text(css_classes=["lab-reading"])
        self._error_text = Text(styles=ERROR_STYLE)
        self._source = pn.pane.Markdown(
            styles=SMALL_STYLE, stylesheets=[PLAIN_CODE], margin=(0, 10), **STRETCH_WIDTH
        )
        self._sheet = pmui.Select(label="Sheet", options={"Automatic ": 0}, **FIELD)
        self._sheet.param.watch(lambda event: upload.param.update(sheet=event.new), "value")
        self._reading = make_wrapping_row(
            self._sheet,
            *(pmui.Select.from_param(upload.param[name], **FIELD) for name in upload.MENUS),
            *(self._create_option_input(upload, name) for name in TYPED_OPTIONS),
        )
        self._preparing = self._build_preparation_controls()
        self._preview = pn.pane.HTML(
            disable_math=True,
            stylesheets=[PREVIEW_STYLE],
            css_classes=["lab-preview"],
            **STRETCH_WIDTH,
        )
        contents = [
            pn.Row(self._paste, use, **STRETCH_WIDTH),
            make_wrapping_row(self._entry),
            self._source,
            self._description,
            self._error_text,
            self._reading,
            self._preview,
            self._preparing,
        ]
        border = {"border": "1px solid #8886", "border-radius": "6px"}
        self.layout.append(
            pn.Column(*contents, styles=border, margin=(0, 10, 10, 10), **STRETCH_WIDTH)
        )

    def _build_preparation_controls(self) -> pn.Column:
        lab = self._lab
        pickers = [
            ColumnPicker(lab, name, **FIELD | {"styles": make_flex_styles(1, 180)}).widget
            for name in ["row_labels", *["response"] * lab.needs_response, "variables", "exclude"]
        ]
        switch_options = {
            "size": "small",
            "margin": (4, 14),
            "styles": make_flex_styles(1, 180),
        } | STRETCH_WIDTH
        switches = [
            pmui.Switch.from_param(lab.param[name], description="", **switch_options)
            for name in ("transpose", "drop_gaps", "log", "standardize")
        ]
        hide = pmui.Button(
            label="Hide this panel",
            on_click=lambda _: self._toggle.param.update(value=False),
            **BUTTON | {"variant": "contained", "margin": (4, 6, 8, 6)},
        )
        return pn.Column(
            make_wrapping_row(*pickers), make_wrapping_row(*switches, hide), **STRETCH_WIDTH
        )

    def _create_option_input(self, upload: Upload, name: str) -> pmui.TextInput:
        field = pmui.TextInput(
            label=upload.param[name].label,
            value=getattr(upload, name),
            placeholder=TYPED_OPTIONS[name],
            **FIELD,
        )
        field.param.watch(partial(self._set_option, name), "value")
        upload.param.watch(lambda event: field.param.update(value=event.new), name)
        return field

    def _set_option(self, name: str, event: param.parameterized.Event) -> None:
        try:
            setattr(self._lab.upload, name, event.new)
        except ValueError:
            self._error_text.set(
                f"Write {event.obj.label.lower()} like this: {TYPED_OPTIONS[name]}"
            )


def render_preview(table: pd.DataFrame, roles: pd.Series | None = None) -> str:
    """The corners of a table and its columns' roles, as HTML."""

    def select_end_indices(length: int, count: int) -> list[int | None]:
        if length <= 2 * count + 1:
            return list(range(length))
        return [*range(count), None, *range(length - count, length)]

    def render_row(label: object, cells: list[object], tag: str = "td") -> str:
        texts = [f"{c:.6g}" if isinstance(c, float | np.floating) else str(c) for c in cells]
        inner = "".join(f"<{tag}>{html.escape(text[:60])}</{tag}>" for text in texts)
        return f"<tr><th>{html.escape(str(label)[:60])}</th>{inner}</tr>"

    columns = select_end_indices(table.shape[1], PREVIEW_COLUMNS)
    roles = infer_roles(table) if roles is None else roles
    kinds = ["" if j is None else roles.iloc[j] for j in columns]
    rows = [
        render_row("", ["…" if j is None else table.columns[j] for j in columns], "th"),
        render_row("", list(kinds)),
    ]
    for i in select_end_indices(len(table), PREVIEW_ROWS):
        cells = ["…" if i is None or j is None else table.iat[i, j] for j in columns]
        rows.append(
            render_row(
                "…" if i is None else table.index[i], ["" if pd.isna(c) else c for c in cells]
            )
        )
    return f"<section tabindex=0 aria-label=Preview><table>{''.join(rows)}</table></section>"
