"""The tabs under the figures. Each is built when first opened, and kept current only while open."""

from collections.abc import Callable
from typing import Protocol

import panel as pn

from statscope_dashboard.frame.components.downloads import OUT_OF_DATE, Downloads
from statscope_dashboard.frame.components.lesson import Lesson, read_lesson
from statscope_dashboard.frame.components.table_view import TableView
from statscope_dashboard.frame.components.tabs import LazyTabs
from statscope_dashboard.frame.components.text import ERROR_STYLE, Text
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.model.lab_model import LabModel

CODE_STYLE = """
pre { font-size: 13px; padding: 12px; border-radius: 6px; background: #8882; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
"""


class Detail(Protocol):
    layout: pn.viewable.Viewable

    def show(self, view: View) -> None: ...


class _Lesson:
    def __init__(self, lab: LabModel) -> None:
        self.layout = Lesson(read_lesson(lab.get_directory()), lab.reset).layout

    def show(self, view: View) -> None:
        """A lesson does not depend on the result."""


class _Table:
    def __init__(self, lab: LabModel) -> None:
        self._lab, self._table = lab, TableView(lab.on_row_click)
        self.layout = self._table.layout

    def show(self, view: View) -> None:
        self._table.show(view.build_table())


class _Code:
    def __init__(self, lab: LabModel) -> None:
        self._lab = lab
        self._code = pn.pane.Str(
            sizing_mode="stretch_width", stylesheets=[CODE_STYLE], css_classes=["lab-code"]
        )
        self.layout = pn.Column(self._code, sizing_mode="stretch_width")

    def show(self, view: View) -> None:
        self._code.object = view.generate_script()


class Details:
    def __init__(self, lab: LabModel, is_current: Callable[[], bool]) -> None:
        self._lab, self._is_current = lab, is_current
        self._warning = Text(styles=ERROR_STYLE, css_classes=["lab-stale"])
        self._factories: dict[str, Callable[[LabModel], Detail]] = {
            "Lesson": _Lesson,
            "Table": _Table,
            "Code": _Code,
            "Download": lambda lab: Downloads(lab, is_current),
        }
        self._built: dict[int, Detail] = {}
        self._view: View | None = None
        self._active = 0
        self.layout = LazyTabs(list(self._factories), self._build, self._on_tab_opened).layout
        self.layout.insert(1, self._warning)
        self.layout.min_height = 320

    def show(self, view: View) -> None:
        self._view = view
        self._built[self._active].show(view)
        self.show_validity()

    def show_validity(self) -> None:
        """Mark the table, the code and the downloads while they belong to earlier settings."""
        detail = self._built[self._active]
        is_stale = not (isinstance(detail, _Lesson) or self._is_current())
        self._warning.set(OUT_OF_DATE if is_stale else "")
        styles = {"opacity": "0.35", "pointer-events": "none"} if is_stale else {}
        if detail.layout.styles != styles:
            detail.layout.styles = styles

    def _build(self, position: int) -> pn.viewable.Viewable:
        self._built[position] = list(self._factories.values())[position](self._lab)
        return self._built[position].layout

    def _on_tab_opened(self, position: int) -> None:
        self._active = position
        if self._view:
            self.show(self._view)
        elif self._active:
            self.show_validity()
