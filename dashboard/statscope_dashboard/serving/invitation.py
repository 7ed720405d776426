"""The dialog for joining a class: address, class code, QR code and connection count."""

from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

import panel as pn
import panel_material_ui as pmui
import segno

from statscope_dashboard.frame.components.layout import (
    STRETCH_WIDTH,
    make_flex_styles,
    make_wrapping_row,
)
from statscope_dashboard.frame.components.text import Text
from statscope_dashboard.serving.classroom import Classroom


def count_connections(session_context: Any) -> int:
    """How many pages are open on this server."""
    return sum(bool(s.connection_count) for s in session_context.server_context.sessions)


def rank_addresses(classroom: Classroom) -> list[str]:
    """The class's addresses. The one in this request's Host header works, so it is first."""
    host = pn.state.headers.get("Host", "")
    return sorted(
        classroom.list_addresses(), key=lambda a: "//127." in a or urlsplit(a).netloc != host
    )


class Invitation:
    """``view`` gives the query that opens what the teacher is looking at."""

    def __init__(self, classroom: Classroom, view: Callable[[], str]) -> None:
        self._classroom, self._view = classroom, view
        self._context = pn.state.curdoc.session_context
        self._qr_code = pn.pane.HTML(
            styles=make_flex_styles(0, 400), css_classes=["class-qr"], **STRETCH_WIDTH
        )
        self._address_text = Text(styles={"font-size": "34px"}, css_classes=["class-address"])
        self._count = Text(styles={"font-size": "22px"}, css_classes=["class-count"])
        self.network = pmui.Select(label="This computer's address", size="small", **STRETCH_WIDTH)
        self.network.param.watch(self._update_address, "value")
        instructions = pn.Column(
            Text("Scan the picture, or go to", styles={"font-size": "20px"}),
            self._address_text,
            Text("and type the class code", styles={"font-size": "20px"}),
            Text(classroom.spaced_code, styles={"font": "600 48px monospace"}),
            self._count,
            self.network,
            styles=make_flex_styles(1, 300),
            align="center",
            **STRETCH_WIDTH,
        )
        self.dialog = pmui.Dialog(
            make_wrapping_row(self._qr_code, instructions),
            title="Join this class",
            width_option="md",
            show_close_button=True,
            close_on_click=True,
            **STRETCH_WIDTH,
        )
        self._count_timer = pn.state.add_periodic_callback(self._update_count, 1000, start=False)
        self.dialog.param.watch(self._on_dialog_toggled, "open")

    def _on_dialog_toggled(self, _: object) -> None:
        self._count_timer.running = self.dialog.open
        if self.dialog.open:
            addresses = rank_addresses(self._classroom)
            chosen = self.network.value if self.network.value in addresses else addresses[0]
            self.network.param.update(options=addresses, value=chosen, visible=len(addresses) > 2)
            self._update_address()
            self._update_count()

    def _update_address(self, _: object = None) -> None:
        self._address_text.set(self.network.value)
        link = self._classroom.build_invitation_url(self.network.value, self._view())
        data_uri = segno.make(link, error="l").svg_data_uri(light="white", border=3, omitsize=True)
        self._qr_code.object = f'<img src="{data_uri}" alt="QR code of this view" width="100%">'

    def _update_count(self) -> None:
        self._count.set(f"{count_connections(self._context)} connected, you included")
