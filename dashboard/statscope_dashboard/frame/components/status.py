"""The progress bar, the status text and the Stop/Continue button."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui

from statscope_dashboard.frame.components.layout import STRETCH_WIDTH
from statscope_dashboard.frame.components.text import SMALL_STYLE, Text
from statscope_dashboard.frame.plotting.theme import BLUE


class Status:
    def __init__(self, stop_or_continue: Callable[[], None]) -> None:
        self._unfinished = False
        self._bar = pn.pane.HTML(
            _render_bar(0), margin=(8, 10, 0, 10), disable_math=True, **STRETCH_WIDTH
        )
        self._status_text = Text(
            "Starting…", styles=SMALL_STYLE, css_classes=["lab-status"], align="center"
        )
        self._button = pmui.Button(
            label="Stop", variant="text", size="small", margin=(0, 6), disabled=True,
            on_click=lambda _: stop_or_continue(),
        )  # fmt: skip
        self.parts = [self._bar, pn.Row(self._status_text, self._button, **STRETCH_WIDTH)]

    def show(self, progress: float, *, running: bool) -> None:
        self._unfinished = progress < 1
        stopped = self._unfinished and not running
        self._bar.object = _render_bar(progress)
        self._button.param.update(label="Continue" if stopped else "Stop", disabled=progress >= 1)
        text = "Stopped at {}%" if stopped else "Running: {}%" if self._unfinished else "Done"
        self._status_text.set(text.format(int(100 * progress)))

    def show_waiting(self, text: str) -> None:
        self._status_text.set(text)
        self._button.param.update(label="Stop", disabled=False)
        if not self._unfinished:
            self._bar.object = _render_bar(None)

    def show_failed(self, text: str) -> None:
        self._status_text.set(text)
        self._button.disabled = True
        self._bar.object = _render_bar(0)


def _render_bar(share: float | None) -> str:
    """HTML for a progress bar, which is indeterminate if ``share`` is None."""
    value = "" if share is None else f'aria-valuenow="{100 * share:.0f}"'
    end = f"{share or 0:.1%}"
    look = f"height: 4px; background: linear-gradient(90deg, {BLUE} {end}, {BLUE}44 {end})"
    return f'<div role="progressbar" aria-label="Progress" {value} style="{look}"></div>'
