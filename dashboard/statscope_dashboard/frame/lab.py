"""The base of every lab."""

import inspect
import math
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd
import panel as pn
import param

from statscope import InputError
from statscope.compute.blas import single_threaded_blas
from statscope_dashboard.frame.cell_output import CellOutput
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.screen import Screen
from statscope_dashboard.frame.script import assemble
from statscope_dashboard.frame.view import Settings, View


class Lab(pn.viewable.Viewer):
    """A method with controls: the same object in the dashboard and in a notebook.

    A lab declares its settings as parameters, each with a label and bounds, and implements
    `compute`, `figures`, `sentence` and `code`. Those run on worker threads, so they read
    ``settings`` and never the lab's own parameters. Its folder holds lesson.md and card.png.
    """

    slug: ClassVar[str]
    title: ClassVar[str]
    question: ClassVar[str]
    summary: ClassVar[str]
    citations: ClassVar[tuple[str, ...]]
    main_controls: ClassVar[tuple[str, ...]]
    """The controls that are always in sight. The others are folded away."""
    display_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that change how a result is shown, and so need no new run."""

    def __init__(self, **settings: Any) -> None:
        for name in settings.keys() - set(self.param):
            raise InputError(
                f"{type(self).__name__} has no setting {name!r}: it has {self.setting_names()}."
            )
        super().__init__(**settings)
        self._screen: Screen | None = None
        self._view: View | None = None
        self._stop_callbacks: list[Callable[[], None]] = []
        self.stopped_settings: dict[str, Any] = {}
        """While a run is stopped, the settings with which it would have ended there."""
        self.param.watch(self._changed, self.setting_names())

    def compute(self, settings: Settings) -> Iterator[Any]:
        """Yield ever better outcomes, about ten a second. The last has `progress` 1."""
        raise NotImplementedError

    def figures(self, outcome: Any, settings: Settings) -> dict[str, Figure]:
        """The main figure, two beside it, and any others, which go under the sentence."""
        raise NotImplementedError

    def sentence(self, outcome: Any, settings: Settings) -> str:
        """What the numbers mean, in plain words and plain text."""
        raise NotImplementedError

    def code(self, outcome: Any, settings: Settings) -> list[str]:
        """Lines of Python that end with ``table`` equal to this lab's `table`."""
        raise NotImplementedError

    def library_result(self, outcome: Any) -> Any:
        """The part of an outcome that `result` gives, for labs that compute several things."""
        return outcome

    def table(self, outcome: Any, settings: Settings) -> pd.DataFrame:
        """The numbers behind the figures."""
        return self.library_result(outcome).table

    def progress(self, outcome: Any) -> float:
        """The share of the run that an outcome holds."""
        return float(getattr(outcome, "progress", 1.0))

    def notes(self, outcome: Any, settings: Settings) -> list[str]:
        """Caveats to print under the sentence."""
        return list(getattr(self.library_result(outcome), "notes", ()))

    def extra_downloads(self, outcome: Any, settings: Settings) -> Files:
        """Further files to offer: for each name, a function that makes it when it is asked for."""
        return {}

    def idle_controls(self) -> set[str]:
        """The settings that have no effect just now; their controls are hidden."""
        return set()

    def estimate_bytes(self, settings: Settings) -> int:
        """The peak memory of a run, for the server's budget."""
        return 0

    def get_finished_settings(self, outcome: Any) -> dict[str, Any]:
        """The settings with which a run would end at this partial outcome."""
        count = getattr(self.library_result(outcome), "n_resamples", None)
        return {"n_resamples": count} if count and "n_resamples" in self.param else {}

    def get_settings_in_force(self, view: View) -> dict[str, Any]:
        """The settings that produced a current view, for its report."""
        idle = self.idle_controls()
        settings = {k: getattr(view.settings, k) for k in self.setting_names() if k not in idle}
        return settings | (self.get_finished_settings(view.outcome) if view.progress < 1 else {})

    def on_stop(self, callback: Callable[[], None]) -> None:
        """Call ``callback`` whenever `stopped_settings` changes."""
        self._stop_callbacks.append(callback)

    def record_stop(self, view: View | None) -> None:
        """Record that the run has stopped at ``view``, or with None that it has not."""
        counts = self.get_finished_settings(view.outcome) if view else {}
        settings = {k: max(int(count), self.param[k].bounds[0]) for k, count in counts.items()}
        if settings != self.stopped_settings:
            self.stopped_settings = settings
            for callback in self._stop_callbacks:
                callback()

    def tap(self, figure: str, x: float, y: float) -> None:
        """A click in a figure."""

    def drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        """The pointer going down (``start``) or moving, in a draggable figure."""

    def pick_row(self, label: Any) -> None:
        """A click on a row of the table."""

    @property
    def result(self) -> Any:
        """The library's result for the present settings: the one on screen, or else a new one."""
        shown = self._screen and self._screen.is_current
        return self.library_result((self.view if shown else self._finished_view()).outcome)

    @property
    def view(self) -> View:
        """What is on screen, or else the finished run of the current settings."""
        if self._screen and self._screen.view:
            return self._screen.view
        return self._finished_view()

    def _finished_view(self) -> View:
        if self._view is None:
            self._view = self.computed_view()
        return self._view

    def computed_view(self, patience: float = math.inf) -> View:
        """Run here and now: to the end, or for this many seconds after the first outcome."""
        settings, until = self.settings(), None
        with single_threaded_blas(), closing(self.outcomes(settings)) as outcomes:
            for outcome in outcomes:  # noqa: B007  (the last is described)
                until = until or time.monotonic() + patience
                if time.monotonic() > until:
                    break
            return self.describe(outcome, settings)

    def script(self, view: View | None = None) -> str:
        """A program that reproduces the table."""
        view = view or self.view
        return assemble([*self.data_code(view.settings), *self.code(view.outcome, view.settings)])

    @classmethod
    def setting_names(cls) -> list[str]:
        return [name for name in cls.param if name != "name"]

    @classmethod
    def folder(cls) -> Path:
        return Path(inspect.getfile(cls)).parent

    def settings(self) -> Settings:
        return Settings(**{name: getattr(self, name) for name in self.setting_names()})

    def sharing_key(self, settings: Settings) -> str | None:
        """What decides a run's outcome, if other visitors may be given it."""
        names = [name for name in self.setting_names() if name not in self.display_settings]
        return repr([self.slug, *(getattr(settings, name) for name in names)])

    def restyled(self, settings: Settings) -> Settings:
        """A run's settings, with the display settings as they are now."""
        return Settings(
            **vars(settings) | {name: getattr(self, name) for name in self.display_settings}
        )

    def reset(self, **settings: Any) -> None:
        """Go back to the defaults, but for these settings."""
        defaults = {name: type(self).param[name].default for name in self.setting_names()}
        self.param.update(defaults | settings)

    def outcomes(self, settings: Settings) -> Generator[Any, None, None]:
        yield from self.compute(settings)

    def describe(self, outcome: Any, settings: Settings) -> View:
        figures, sentence = self.figures(outcome, settings), self.sentence(outcome, settings)
        notes = [*getattr(settings, "data_notes", ()), *self.notes(outcome, settings)]
        return View(settings, outcome, figures, sentence, notes, self.progress(outcome))

    def data_code(self, settings: Settings) -> list[str]:
        return []

    def build_screen(self) -> Screen:
        return Screen(self)

    def _ipython_display_(self) -> None:
        CellOutput(self.screen)

    def __panel__(self) -> pn.viewable.Viewable:
        return self.screen.layout

    @property
    def screen(self) -> Screen:
        if self._screen is None:
            self._screen = self.build_screen()
            self._screen.start()
        return self._screen

    def _changed(self, *events: param.parameterized.Event) -> None:
        self.refresh([event.name for event in events])

    def refresh(self, changed: list[str]) -> None:
        self._view = None
        if not set(changed) <= set(self.display_settings):
            self.record_stop(None)
        if self._screen:
            self._screen.follow(changed)
