"""The Home tab: a card for each lab, all in one component, since each costs the server time."""

from collections.abc import Callable
from pathlib import Path

import param
from panel.custom import JSComponent
from tornado.web import StaticFileHandler

from statscope_dashboard.frame.components.layout import STRETCH_WIDTH
from statscope_dashboard.frame.lab import Lab

ROUTES = [
    (r"/cards/(\w+/card\.png)", StaticFileHandler, {"path": Path(__file__).parents[1] / "labs"})
]


class Home(JSComponent):
    cards = param.List()

    _esm = "home.js"
    _stylesheets = [Path(__file__).with_suffix(".css").read_text("utf-8")]

    def __init__(self, labs: list[type[Lab]], open_lab: Callable[[int], None]) -> None:
        cards = [[lab.title, lab.question, lab.summary, lab.get_directory().name] for lab in labs]
        super().__init__(cards=cards, **STRETCH_WIDTH)
        self._open_lab = open_lab

    def _handle_msg(self, position: int) -> None:
        self._open_lab(position)
