"""A control that chooses one column, or several, of a lab's current table."""

from typing import Any

import panel_material_ui as pmui
import param

from statscope_dashboard.frame.data.data_model import DataLabModel

LISTED_FROM_EACH_END = 500  # a menu of more would freeze the page
NONE = "(none)"
_COMPACT_STYLE = """
.MuiSelect-select { padding-block: 6px !important; }
.MuiInputLabel-root:not(.MuiInputLabel-shrink) { margin-top: -10px; }
"""


class ColumnPicker:
    """The widget holds names as text, since a table's own may be numbers or dates."""

    def __init__(self, lab: DataLabModel, setting: str, **options: Any) -> None:
        self._lab, self._setting = lab, setting
        self._is_multiple = isinstance(lab.param[setting], param.List | param.ListSelector)
        self._names: dict[str, Any] = {}
        self._refreshing = False
        if self._is_multiple:
            options.pop("size", None)  # there it counts rows
            options["stylesheets"] = [_COMPACT_STYLE]
        widget_class = pmui.MultiChoice if self._is_multiple else pmui.Select
        self.widget = widget_class(label=lab.param[setting].label, searchable=True, **options)
        self.widget.param.watch(self._on_selection, "value")
        lab.param.watch(self._refresh, list({"dataset", "transpose", "row_labels", setting}))
        lab.upload.param.watch(self._refresh, "data")
        self._refresh()

    def _refresh(self, *_: object) -> None:
        columns, value = (
            self._lab.get_column_choices(self._setting),
            getattr(self._lab, self._setting),
        )
        chosen = list(value) if self._is_multiple else [] if value is None else [value]
        listed = [*columns[:LISTED_FROM_EACH_END], *columns[-LISTED_FROM_EACH_END:], *chosen]
        self._names = ({} if self._is_multiple else {NONE: None}) | {
            str(name): name for name in listed
        }
        texts = [str(name) for name in chosen]
        self._refreshing = True
        try:
            self.widget.param.update(
                options=list(self._names),
                value=texts if self._is_multiple else next(iter(texts), NONE),
            )
        finally:
            self._refreshing = False

    def _on_selection(self, event: param.parameterized.Event) -> None:
        if not self._refreshing:
            value = (
                [self._names[text] for text in event.new]
                if self._is_multiple
                else self._names[event.new]
            )
            setattr(self._lab, self._setting, value)
