"""The Download tab: what is on screen, as files."""

import asyncio
from collections.abc import Callable
from functools import partial
from io import BytesIO
from pathlib import PurePath

import panel as pn
import panel_material_ui as pmui

from statscope import InputError
from statscope.io import to_csv
from statscope_dashboard.frame.components.layout import STRETCH_WIDTH, make_wrapping_row
from statscope_dashboard.frame.data.data_settings import get_user_table
from statscope_dashboard.frame.data.upload import PASTED
from statscope_dashboard.frame.execution.scheduler import SCHEDULER
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.model.lab_model import LabModel

OUT_OF_DATE = "Out of date: there is no result for the present data and settings."


class Downloads:
    def __init__(self, lab: LabModel, is_current: Callable[[], bool]) -> None:
        self._lab, self._is_current = lab, is_current
        self._view: View | None = None
        self._file_names: list[str] = []
        self._files, self._figures = make_wrapping_row(), make_wrapping_row()
        self.layout = pn.Column(self._files, self._figures, margin=(10, 0), **STRETCH_WIDTH)

    def show(self, view: View) -> None:
        # Matplotlib loads only for those who come here.
        from statscope_dashboard.frame.export.matplotlib_backend import render_figure
        from statscope_dashboard.frame.export.report import render_report

        self._view, lab = view, self._lab
        files: dict[str, Callable[[View], bytes]] = {
            "report.html": lambda view: render_report(lab, view).encode(),
            "table.csv": lambda view: to_csv(view.build_table()),
            "script.py": lambda view: view.generate_script().encode(),
        }
        for name in view.get_downloads():
            files[name] = partial(self._render_extra_file, name)
        if get_user_table(view.settings).pasted_bytes:
            files[PASTED] = lambda view: get_user_table(view.settings).pasted_bytes
        figures = {
            f"{name}.{kind}": partial(
                lambda name, kind, view: render_figure(view.figures[name], kind), name, kind
            )
            for name in view.figures
            for kind in ("svg", "png")
        }
        if self._file_names != [*files, *figures]:
            self._file_names = [*files, *figures]
            self._files.objects = [
                self._create_button(*item, "contained") for item in files.items()
            ]
            self._figures.objects = [
                self._create_button(*item, "outlined") for item in figures.items()
            ]

    def _render_extra_file(self, name: str, view: View) -> bytes:
        contents = view.get_downloads()[name]()
        return contents.encode() if isinstance(contents, str) else to_csv(contents)

    def _create_button(
        self, name: str, render: Callable[[View], bytes], variant: str
    ) -> pmui.FileDownload:
        async def contents() -> BytesIO:
            if self._view is None or not self._is_current():
                raise InputError(OUT_OF_DATE)
            partial_suffix = "-partial" if self._view.progress < 1 else ""
            path = PurePath(name)
            if name != PASTED:
                button.filename = f"{self._lab.slug}-{path.stem}{partial_suffix}{path.suffix}"
            button.data = None  # the browser saves only when this changes
            return BytesIO(await asyncio.wrap_future(SCHEDULER.submit(partial(render, self._view))))

        button = pmui.FileDownload(
            callback=contents,
            filename=name if name == PASTED else f"{self._lab.slug}-{name}",
            label=name,
            variant=variant,
            size="small",
            margin=6,
            sx={"textTransform": "none"},
        )
        return button
