"""A control for each parameter, with a slot for an error message."""

from collections.abc import Iterable
from typing import Any

import panel as pn
import panel_material_ui as pmui
import param

from statscope_dashboard.frame.components.column_picker import ColumnPicker
from statscope_dashboard.frame.components.text import ERROR_STYLE, Text

MAX_SLIDER_STEPS = 2000
MAX_RADIO_CHARACTERS = 16  # choices this short become radio buttons
SMALL_LABEL = ".MuiFormLabel-root { font-size: 13px !important; }"
FIELD = {"size": "small", "margin": (7, 10), "sizing_mode": "stretch_width"}
SLIDER = FIELD | {"margin": (0, 16), "stylesheets": [SMALL_LABEL]}
_ADVANCED_LABELS = {False: "More settings", True: "Fewer settings"}
# The field's own + and − have no names for a screen reader. The arrow keys do their work.
_NO_STEPPERS = {"& .MuiInputAdornment-root": {"display": "none"}, "& input": {"pl": 1}}


def create_widget(parameter: param.Parameter) -> pn.viewable.Viewable:
    """The widget that suits a parameter's type and bounds."""
    field: dict[str, Any] = FIELD | {"description": ""}
    match parameter:
        case param.Boolean():
            return pmui.Switch.from_param(parameter, **field | {"margin": (2, 14)})
        case param.Selector():
            names = list(parameter.get_range())
            if 1 < len(names) <= 3 and sum(map(len, names)) <= MAX_RADIO_CHARACTERS:
                return pmui.RadioButtonGroup.from_param(
                    parameter, stylesheets=[SMALL_LABEL], **field
                )
            return pmui.Select.from_param(parameter, **field)
        case param.Range():
            return pmui.RangeSlider.from_param(parameter, description="", **SLIDER)
        case param.Integer() if _get_range_size(parameter) > MAX_SLIDER_STEPS:
            return _create_integer_input(parameter)
        case param.Integer():
            return pmui.IntSlider.from_param(parameter, description="", **SLIDER)
        case param.Number():
            return pmui.FloatSlider.from_param(
                parameter, description="", format="0[.][000]", **SLIDER
            )
    raise TypeError(f"No control suits {parameter.name}. Give it precedence=-1.")


def _create_integer_input(parameter: param.Integer) -> pmui.IntInput:
    """An integer input that clamps typed values to the bounds."""
    owner, name, (low, high) = parameter.owner, parameter.name, parameter.bounds
    widget = pmui.IntInput(
        value=getattr(owner, name),
        label=parameter.label,
        step=parameter.step or 1,
        sx=_NO_STEPPERS,
        **FIELD,
    )

    def on_input(event: param.parameterized.Event) -> None:
        widget.value = getattr(owner, name) if event.new is None else min(max(event.new, low), high)
        setattr(owner, name, widget.value)

    widget.param.watch(on_input, "value")
    owner.param.watch(lambda event: widget.param.update(value=event.new), name)
    return widget


def _get_range_size(parameter: param.Integer) -> int:
    low, high = parameter.get_soft_bounds()
    return int(high - low)


class Controls:
    """The main controls, and a collapsed section of the others. Negative precedence hides one."""

    def __init__(
        self, owner: param.Parameterized, names: Iterable[str], main: tuple[str, ...]
    ) -> None:
        shown = [name for name in names if (owner.param[name].precedence or 0) >= 0]
        self._owner = owner
        self._advanced_names = [name for name in shown if name not in main]
        self._hidden: set[str] = set()
        self._widgets: dict[str, pn.viewable.Viewable] = {}
        self._error = Text(styles=ERROR_STYLE, css_classes=["lab-error"])
        self._main = pn.Column(*map(self._add_widget, main), sizing_mode="stretch_width")
        self._advanced = pn.Column(visible=False, sizing_mode="stretch_width")
        self._advanced_button = pmui.Button(
            label=_ADVANCED_LABELS[False], variant="text", visible=bool(self._advanced_names),
            margin=(2, 10), on_click=self._toggle_advanced,
            sx={"textTransform": "none", "fontSize": "15px"},
        )  # fmt: skip
        self.layout = pn.Column(
            self._main, self._advanced_button, self._advanced, sizing_mode="stretch_width"
        )

    def _add_widget(self, name: str) -> pn.viewable.Viewable:
        if name in getattr(self._owner, "column_settings", ()):
            widget = ColumnPicker(self._owner, name, **FIELD).widget
        else:
            widget = create_widget(self._owner.param[name])
        widget.visible = name not in self._hidden
        self._widgets[name] = widget
        return widget

    def _toggle_advanced(self, _: object = None) -> None:
        # Most visitors never expand the section, and each widget costs the server some time.
        if not self._advanced.objects:
            self._advanced.objects = list(map(self._add_widget, self._advanced_names))
        self._advanced.visible = not self._advanced.visible
        self._advanced_button.label = _ADVANCED_LABELS[self._advanced.visible]

    def redraw(self) -> None:
        """Resend the widgets, to a page that has missed some of their changes."""
        widgets, self._main.objects = self._main.objects, []
        self._main.objects = widgets

    def show_only_main(self, only_main: bool) -> None:
        if only_main and self._advanced.visible:
            self._toggle_advanced()
        self._advanced_button.visible = bool(self._advanced_names) and not only_main

    def hide(self, names: set[str]) -> None:
        self._hidden = names
        for name, widget in self._widgets.items():
            widget.visible = name not in names

    def show_error(self, name: str, message: str) -> None:
        """Put the message under that control, or on top if the control is hidden."""
        self.clear_error()
        widget = self._widgets.get(name)
        columns = [self._main, self._advanced] if self._advanced.visible else [self._main]
        parent = next((column for column in columns if widget in column.objects), None)
        self._error.set(message)
        if parent is None:
            self._main.insert(0, self._error)
        else:
            parent.insert(parent.objects.index(widget) + 1, self._error)

    def clear_error(self) -> None:
        for column in (self._main, self._advanced):
            if self._error in column.objects:
                column.remove(self._error)
