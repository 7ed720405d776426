"""A lab's state, without its screen: parameters, the active analysis and pointer events."""

import inspect
import math
import time
from collections.abc import Callable, Generator
from contextlib import closing
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, TypeVar, get_args

import panel as pn
import param

from statscope import InputError
from statscope.compute import limit_blas_threads
from statscope_dashboard.frame.model.analysis import Analysis, ResultT, SettingsT, View


class Display(Protocol):
    """What a lab needs from its screen."""

    view: View | None

    @property
    def is_current(self) -> bool: ...
    def on_settings_changed(self, names: list[str]) -> None: ...


class _LabMetaclass(type(pn.viewable.Viewer)):  # type: ignore[misc]
    """Gives ``class MyLab(Lab[MySettings])`` a parameter for each setting that is new in it."""

    def __new__(cls, name: str, bases: tuple[type, ...], namespace: dict[str, Any]) -> Any:
        for argument in (a for base in namespace.get("__orig_bases__", ()) for a in get_args(base)):
            settings_type: Any = argument.__bound__ if isinstance(argument, TypeVar) else argument
            inherited = [
                field
                for base in bases
                if hasattr(base, "settings_type")
                for field in base.settings_type.get_declared_fields()
            ]
            namespace["settings_type"] = settings_type
            for field in settings_type.get_declared_fields():
                if field not in inherited:
                    namespace[field.name] = copy(field.metadata["parameter"])
        return super().__new__(cls, name, bases, namespace)


class LabModel(pn.viewable.Viewer, Generic[SettingsT], metaclass=_LabMetaclass):
    """Only the event loop, or a script's own thread, reads and writes this state."""

    settings_type: type[SettingsT]
    slug: ClassVar[str]
    title: ClassVar[str]
    question: ClassVar[str]
    summary: ClassVar[str]
    citations: ClassVar[tuple[str, ...]]
    main_controls: ClassVar[tuple[str, ...]]
    """The controls that are always visible. The others are collapsed."""
    display_settings: ClassVar[tuple[str, ...]] = ()
    """Settings that change only the presentation of a result, and so need no new run."""

    def __init__(self, **settings: Any) -> None:
        for name in settings.keys() - set(self.param):
            raise InputError(
                f"{type(self).__name__} has no setting {name!r}: it has {self.get_setting_names()}."
            )
        super().__init__(**settings)
        self.stopped_settings: dict[str, int] = {}
        """While a run is stopped, the settings with which it would have ended there."""
        self._display: Display | None = None
        self._computed_view: View | None = None
        self._is_computed_view_current = False
        self._stop_callbacks: list[Callable[[], None]] = []
        self.param.watch(self._on_parameters_changed, self.get_setting_names())

    def select_analysis(self, settings: SettingsT) -> Analysis[SettingsT, Any]:
        """The analysis that these settings make active."""
        raise NotImplementedError

    def on_tap(self, figure: str, x: float, y: float) -> None:
        """Handle a click in a figure."""

    def on_drag(self, figure: str, x: float, y: float, *, start: bool) -> None:
        """Handle the pointer going down (``start``) or moving, in a draggable figure."""

    def on_row_click(self, label: Any) -> None:
        """Handle a click on a row of the table."""

    @property
    def result(self) -> Any:
        """The library's result for the present settings: the one on screen, or else a new one."""
        is_shown = self._display is not None and self._display.is_current
        view = self.view if is_shown else self._get_computed_view()
        return view.analysis.get_library_result(view.result)

    @property
    def view(self) -> View[SettingsT, Any]:
        """What is on screen, or else the finished run of the present settings."""
        return (self._display and self._display.view) or self._get_computed_view()

    def get_view_of(
        self, analysis: Analysis[SettingsT, ResultT]
    ) -> View[SettingsT, ResultT] | None:
        """`view` with its result type, or None if it belongs to another analysis."""
        return view if (view := self.view).analysis is analysis else None

    def script(self) -> str:
        """A program that reproduces the table."""
        return self.view.generate_script()

    @classmethod
    def get_setting_names(cls) -> list[str]:
        return [name for name in cls.param if name != "name"]

    @classmethod
    def get_directory(cls) -> Path:
        """The directory that holds the lab's lesson.md and card.png."""
        return Path(inspect.getfile(cls)).parent

    def get_settings(self) -> SettingsT:
        """A typed snapshot of the parameters."""
        return self.settings_type(**self._get_values(self.get_setting_names()))

    def get_idle_controls(self) -> set[str]:
        return self.get_settings().get_idle_controls()

    def get_cache_key(self, settings: SettingsT) -> str | None:
        """The key under which other visitors may share this run, or None if it is private."""
        names = [name for name in self.get_setting_names() if name not in self.display_settings]
        return repr([self.slug, *(getattr(settings, name) for name in names)])

    def estimate_bytes(self, settings: SettingsT) -> int:
        """The peak memory of a run, for the server's budget."""
        return 0

    def with_display_settings(self, settings: SettingsT) -> SettingsT:
        """A run's settings, with the display settings at their present values."""
        return replace(settings, **self._get_values(self.display_settings))

    def reset(self, **settings: Any) -> None:
        """Restore the defaults, except for these settings."""
        defaults = {name: type(self).param[name].default for name in self.get_setting_names()}
        self.param.update(defaults | settings)

    def stream_results(self, settings: SettingsT) -> Generator[Any, None, None]:
        """A generator that holds no reference to the lab, for any thread to advance."""
        analysis = self.select_analysis(settings)
        previous = (self._display and self._display.view) or self._computed_view
        if previous and not (previous.analysis is analysis and self._can_reuse(previous, settings)):
            previous = None
        return _compute_lazily(analysis, settings, previous)

    def compute_view(self, timeout: float = math.inf) -> View[SettingsT, Any]:
        """Run on this thread: to the end, or for ``timeout`` seconds after the first result."""
        settings, deadline = self.get_settings(), None
        with limit_blas_threads(), closing(self.stream_results(settings)) as results:
            for result in results:  # noqa: B007  (the last one is used)
                deadline = deadline or time.monotonic() + timeout
                if time.monotonic() > deadline:
                    break
            return self.select_analysis(settings).build_view(result, settings)

    def on_stop(self, callback: Callable[[], None]) -> None:
        """Call ``callback`` whenever `stopped_settings` changes."""
        self._stop_callbacks.append(callback)

    def record_stop(self, view: View | None) -> None:
        """Record that the run has stopped at ``view``, or with None that it has not."""
        counts = view.get_completed_counts() if view else {}
        settings = {name: max(count, self.param[name].bounds[0]) for name, count in counts.items()}
        if settings != self.stopped_settings:
            self.stopped_settings = settings
            for callback in self._stop_callbacks:
                callback()

    def invalidate(self, changed_names: list[str]) -> None:
        """Mark the result as out of date, and notify the screen."""
        self._is_computed_view_current = False
        if not set(changed_names) <= set(self.display_settings):
            self.record_stop(None)
        if self._display:
            self._display.on_settings_changed(changed_names)

    def _can_reuse(self, previous: View[SettingsT, Any], settings: SettingsT) -> bool:
        return True

    def _get_values(self, names: list[str] | tuple[str, ...]) -> dict[str, Any]:
        return {name: getattr(self, name) for name in names}

    def _get_computed_view(self) -> View[SettingsT, Any]:
        if self._computed_view is None or not self._is_computed_view_current:
            self._computed_view, self._is_computed_view_current = self.compute_view(), True
        return self._computed_view

    def _on_parameters_changed(self, *events: param.parameterized.Event) -> None:
        self.invalidate([event.name for event in events])


def _compute_lazily(
    analysis: Analysis[SettingsT, ResultT],
    settings: SettingsT,
    previous: View[SettingsT, ResultT] | None,
) -> Generator[ResultT, None, None]:
    """Defer all of ``compute``, which need not be a generator, to the first step."""
    yield from analysis.compute(settings, previous)
