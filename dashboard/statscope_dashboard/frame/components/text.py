"""Text on the page. All user-supplied strings go through `Text`, which escapes them."""

import html
from typing import Any

import panel as pn
import param

ERROR_STYLE = {"color": "var(--mui-palette-error-main, #d32f2f)", "font-size": "13px"}
SMALL_STYLE = {"font-size": "12px", "opacity": "0.8"}


class Text(pn.pane.HTML):
    """Plain text that wraps, and takes no space while it is empty."""

    priority = False
    disable_math = param.Boolean(default=True)

    def __init__(self, text: str = "", **layout: Any) -> None:
        styles = {"overflow-wrap": "anywhere"} | layout.pop("styles", {})
        layout = {"margin": (2, 10), "sizing_mode": "stretch_width"} | layout
        super().__init__(**_get_pane_values(text, styles), **layout)

    def set(self, text: str) -> None:
        if (values := _get_pane_values(text, self.styles))["object"] != self.object:
            self.param.update(values)


def _get_pane_values(text: str, styles: dict[str, str]) -> dict[str, Any]:
    # Setting `visible` on a pane that is still being drawn makes the browser drop the update.
    styles = styles | {"display": "block" if text else "none"}
    return {"object": html.escape(text).replace("\n", "<br>"), "styles": styles}
