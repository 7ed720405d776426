"""Server-side uses of private attributes of Panel and Bokeh."""

from collections.abc import Callable
from typing import Any

import panel as pn
import panel_material_ui as pmui

MessageHandler = Callable[[dict[str, Any]], None]


def intercept_messages(widget: pn.viewable.Viewable, handler: MessageHandler) -> MessageHandler:
    """Send the widget's browser messages to ``handler``. Return the widget's own handler."""
    original: MessageHandler = widget._handle_msg
    widget._handle_msg = handler
    return original


def prepend_routes(server: Any, routes: list[Any]) -> None:
    """As ``extra_patterns``, routes would follow Panel's route for /static and never match."""
    server._tornado.add_handlers(".*", routes)


def unlink_busy_flag(page: pmui.Page) -> None:
    """Its link to the process-wide flag would keep a page and its user's data alive for ever."""
    with pn.util.edit_readonly(page):
        page.busy = False
