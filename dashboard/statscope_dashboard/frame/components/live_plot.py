"""A component whose plot exists only in the browser, and receives only changed data."""

from collections.abc import Callable
from typing import Any

import param
from panel.custom import JSComponent

from statscope_dashboard.frame.plotting.description import describe_figure
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.frame.plotting.template import get_template, get_template_values

Listener = Callable[[str, str, float, float], None]
"""(event, figure's name, x, y), where the event is "drawn", "tap", "panstart" or "pan"."""


class LivePlot(JSComponent):
    """``changes`` holds all that has changed since ``drawing``, so an update may be dropped."""

    drawing = param.Dict({})
    changes = param.Dict({})
    awaited = param.Boolean(False, doc="Whether to notify the listener after rendering.")

    _esm = "live_plot.js"
    _render_policy = "manual"

    def __init__(self, name: str, listener: Listener, **layout: Any) -> None:
        super().__init__(css_classes=[f"figure-{name}"], **layout)
        self._figure_name, self._listener = name, listener
        self._figure: Figure | None = None

    def show(self, figure: Figure, text_scale: float) -> None:
        old, self._figure = self._figure, figure
        revision = self.drawing.get("revision", 0)
        if not old or old.structure != figure.structure or text_scale != self.drawing["text_scale"]:
            drawing = {
                "template": get_template(figure.structure, text_scale),
                "text_scale": text_scale,
                "keys": "drag" if figure.draggable else "tap" if figure.hint else "",
            }
            drawing |= _build_message(figure, revision + 1, get_template_values(figure))
            self.param.update(drawing=drawing, changes={})
        elif (
            parts := get_template_values(figure, since=old)
        ) or old.screen_title != figure.screen_title:
            self.changes = _build_message(figure, revision, self.changes.get("parts", {}) | parts)

    def _handle_msg(self, message: dict[str, Any]) -> None:
        self._listener(message["event"], self._figure_name, message["x"], message["y"])


def _build_message(figure: Figure, revision: int, parts: dict[str, Any]) -> dict[str, Any]:
    texts = {"title": figure.screen_title, "description": describe_figure(figure)}
    return {"revision": revision, "parts": parts, **texts}
