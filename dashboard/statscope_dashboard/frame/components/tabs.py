"""Tabs whose contents are built on their first visit, and kept on the server."""

from collections.abc import Callable

import panel as pn
import panel_material_ui as pmui

from statscope_dashboard.frame.components.layout import STRETCH_WIDTH
from statscope_dashboard.frame.plotting.theme import TABS_STYLE

MAX_MOUNTED_TABS = 4  # even a hidden tab slows each change of style in the browser


class LazyTabs:
    """pmui.Tabs would make two components for every tab, visited or not.

    The least recently used tabs are removed from the page, except while ``in_use`` is true.
    """

    def __init__(
        self,
        titles: list[str],
        build: Callable[[int], pn.viewable.Viewable],
        on_open: Callable[[int], None],
        active: int = 0,
        in_use: Callable[[], bool] = lambda: False,
    ) -> None:
        self._build, self._on_open, self._in_use = build, on_open, in_use
        self._built: dict[int, pn.viewable.Viewable] = {}  # the latest opened comes last
        self.menu = pmui.TabMenu(
            items=titles,
            active=active,
            variant="scrollable",
            sx=TABS_STYLE,
            margin=0,
            **STRETCH_WIDTH,
        )
        self._pages = pn.Column(**STRETCH_WIDTH)
        self.layout = pn.Column(self.menu, self._pages, margin=(0, 8), **STRETCH_WIDTH)
        # A click can arrive while the page is loading, when Panel would drop the update.
        self.menu.param.watch(lambda _: run_when_loaded(self._show), "active")
        self._show()

    def _show(self) -> None:
        active = self.menu.active
        shown = self._built.pop(active) if active in self._built else self._build(active)
        self._built[active] = shown
        self._on_open(active)
        recent = list(self._built.values())[-MAX_MOUNTED_TABS:]
        # Those that stay keep their order: one that is moved loses its widgets' styles.
        pages = [page for page in self._pages if page in recent or self._in_use()]
        if shown not in pages:
            pages.append(shown)
        for page in pages:
            page.visible = page is shown
        if pages != self._pages.objects:
            self._pages.objects = pages


def run_when_loaded(action: Callable[[], None]) -> None:
    """Run an action once the served page has loaded, or at once in a notebook."""
    if pn.state.curdoc and pn.state.curdoc.session_context:
        pn.state.onload(action)
    else:
        action()
