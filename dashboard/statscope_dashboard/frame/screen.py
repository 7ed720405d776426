"""A lab on the page: question, controls, figures, sentence and details, joined to its run."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import panel as pn

from statscope import ConvergenceError, InputError
from statscope_dashboard.frame import IN_NOTEBOOK
from statscope_dashboard.frame.controls import Controls
from statscope_dashboard.frame.details import Details
from statscope_dashboard.frame.gallery import Gallery
from statscope_dashboard.frame.layout import WIDE, flex, wrapping_row
from statscope_dashboard.frame.live_run import LiveRun, explain
from statscope_dashboard.frame.runs import finished_run
from statscope_dashboard.frame.status import Status
from statscope_dashboard.frame.template import draw_templates
from statscope_dashboard.frame.text import SMALL_STYLE, Text
from statscope_dashboard.frame.view import View

if TYPE_CHECKING:
    from statscope_dashboard.frame.lab import Lab

PRESENTING_TEXT_SCALE = 1.4
NOTEBOOK_WAIT_SECONDS = 3  # a cell's output is made once, so it waits a little for a whole result


class Screen:
    def __init__(self, lab: "Lab") -> None:
        self.view: View | None = None
        self._lab = lab
        self.update_callbacks: list[Callable[[], None]] = []
        """Called after a result or an error has been shown."""
        self._last_changed = ""
        self._run = LiveRun(lab, self)
        in_cell = IN_NOTEBOOK and not self._run.served
        self._gallery = Gallery(self._heard, awaited=in_cell)
        self._controls = Controls(lab, lab.setting_names(), lab.main_controls)
        self._controls.hide(lab.idle_controls())
        self._details = Details(lab, lambda: self.is_current)
        self._status = Status(self._run.stop_or_continue)
        self._question = Text(
            lab.question, styles={"font-size": "20px"} | flex(1, 340), margin=(4, 10, 6, 10)
        )
        self._sentence = Text(
            styles={"font-size": "16px"}, css_classes=["lab-sentence"], margin=(6, 10, 2, 10)
        )
        self._notes = Text(styles=SMALL_STYLE, css_classes=["lab-notes"])
        self._heading, self._tool_panel = wrapping_row(self._question), pn.Column(**WIDE)
        side = pn.Column(self._controls.layout, *self._status.parts, styles=flex(1, 250))
        results = pn.Column(
            self._tool_panel,
            self._gallery.top,
            self._sentence,
            self._notes,
            self._gallery.below,
            self._details.layout,
            styles=flex(100, 560),
        )
        self.layout = pn.Column(self._heading, wrapping_row(side, results), **WIDE)

    def add_tools(self, buttons: list[pn.viewable.Viewable], panel: pn.viewable.Viewable) -> None:
        """Put buttons beside the question, and the panel that they open above the figures."""
        self._heading.extend(buttons)
        self._tool_panel.append(panel)

    def start(self) -> None:
        """Begin the first run."""
        if self._run.served:
            if run := finished_run(self._lab):  # it can come with the page
                settings = self._lab.restyled(run.settings)
                self.show(self._lab.describe(run.outcome, settings), running=False)
            pn.state.onload(partial(self._run.start, answered=run is not None))
            return
        try:
            self.show(self._lab.computed_view(NOTEBOOK_WAIT_SECONDS), running=True)
        except (InputError, ConvergenceError) as error:
            self.show_error(explain(error))
        if not (self._gallery.awaited and self.view):
            self._cell_drawn()

    def _cell_drawn(self) -> None:
        """A cell misses the updates that come before this, as they do in Run All."""
        self._gallery.awaited = False
        if self._last_changed:
            self._controls.redraw()
        self._run.start(answered=not self.view or self.view.progress >= 1)

    @property
    def is_current(self) -> bool:
        """Whether the view comes from the lab's present settings."""
        return self.view is not None and self._run.is_current

    def present(self, presenting: bool) -> None:
        """For the back of a room: larger text and figures, and only the main controls."""
        text_scale = PRESENTING_TEXT_SCALE if presenting else 1.0
        for text, size in ((self._question, 20), (self._sentence, 16)):
            text.styles = text.styles | {"font-size": f"{round(size * text_scale)}px"}
        for part in (*self._heading[1:], self._tool_panel, self._details.layout):
            part.visible = not presenting
        self._controls.show_only_main(presenting)
        self._gallery.scale(text_scale)
        self._run.request(recompute=False)

    def follow(self, changed: list[str]) -> None:
        """React to settings that have just changed."""
        self._last_changed = changed[-1]
        self._controls.hide(self._lab.idle_controls())
        self._run.request(recompute=not set(changed) <= set(self._lab.display_settings))
        self._details.show_validity()

    def resume(self) -> None:
        """Call after a lost connection has come back."""
        self._run.resume()

    def prepare(self, view: View) -> None:
        """On a worker thread: do what `show` would have to wait for."""
        draw_templates(view, self._gallery.text_scale)

    def show(self, view: View, *, running: bool) -> None:
        self.view = view
        self._gallery.show(view.figures)
        self._sentence.set(view.sentence)
        self._notes.set(" ".join(view.notes))
        self._details.show(view)
        self._controls.clear_error()
        self._status.show(view.progress, running=running)
        self._lab.record_stop(
            view if view.progress < 1 and not running and self.is_current else None
        )
        self._notify_update()

    def _notify_update(self) -> None:
        for callback in self.update_callbacks:
            callback()

    def show_waiting(self, status: str) -> None:
        self._status.show_waiting(status)
        self._gallery.fade(not self.is_current)

    def show_stopped(self) -> None:
        """The run was stopped before its first result."""
        self._status.show(0, running=False)
        self._mark_out_of_date()

    def show_error(self, message: str) -> None:
        self._controls.show_error(self._last_changed, message)
        self._status.show_failed("Out of date" if self.view else "No result")
        self._mark_out_of_date()

    def _mark_out_of_date(self) -> None:
        self._details.show_validity()
        self._notes.set("")
        self._notify_update()
        self._gallery.fade(True)
        if self.view:
            self._sentence.set(f"Out of date, from earlier settings: {self.view.sentence}")

    def _heard(self, event: str, figure: str, x: float, y: float) -> None:
        if event == "tap":
            self._lab.tap(figure, x, y)
        elif event in ("panstart", "pan"):
            self._lab.drag(figure, x, y, start=event == "panstart")
        elif self._gallery.awaited:
            self._cell_drawn()
