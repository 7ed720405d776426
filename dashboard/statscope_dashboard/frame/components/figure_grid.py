"""The layout of a lab's figures: a large one, two beside it, and the others in a row below."""

import panel as pn

from statscope_dashboard.frame.components.layout import (
    STRETCH_WIDTH,
    make_flex_styles,
    make_wrapping_row,
)
from statscope_dashboard.frame.components.live_plot import Listener, LivePlot
from statscope_dashboard.frame.plotting.figure import Figure

MAIN_HEIGHT, BESIDE_WIDTH, BELOW_WIDTH = 500, 345, 320


class FigureGrid:
    """While ``awaited``, the listener is notified when a new plot has been drawn."""

    def __init__(self, listener: Listener, *, awaited: bool) -> None:
        self.awaited = awaited
        self.text_scale = 1.0
        self._listener = listener
        self._plots: dict[str, LivePlot] = {}
        self._main = pn.Column(
            min_height=MAIN_HEIGHT, styles=make_flex_styles(4, 520), **STRETCH_WIDTH
        )
        self._beside = pn.Column(styles=make_flex_styles(1, BESIDE_WIDTH), **STRETCH_WIDTH)
        self.top = make_wrapping_row(self._main, self._beside)
        self.below = make_wrapping_row()

    def show(self, figures: dict[str, Figure]) -> None:
        is_layout_changed = list(figures) != list(self._plots)
        if is_layout_changed:
            # A plot with unchanged name and index is reused.
            reusable = {(k, name): plot for k, (name, plot) in enumerate(self._plots.items())}
            self._plots = {
                name: reusable.get((k, name)) or self._create_plot(k, name)
                for k, name in enumerate(figures)
            }
        for name, figure in figures.items():
            self._plots[name].show(figure, self.text_scale)
        if is_layout_changed:
            plots = list(self._plots.values())
            self._main.objects, self._beside.objects = plots[:1], plots[1:3]
            self.below.objects = plots[3:]
            self._beside.visible = len(plots) > 1
        self.set_stale(False)

    def set_stale(self, is_stale: bool) -> None:
        for row in (self.top, self.below):
            row.styles = row.styles | {"--plot-opacity": "0.35" if is_stale else "1"}

    def set_text_scale(self, text_scale: float) -> None:
        """Resize the plots now. Their text is rescaled at the next `show`."""
        self.text_scale = text_scale
        self._beside.styles = make_flex_styles(1, round(BESIDE_WIDTH * text_scale))
        for position, plot in enumerate(self._plots.values()):
            plot.styles = self._get_plot_styles(position)

    def _create_plot(self, position: int, name: str) -> LivePlot:
        options = {"margin": (0, 4), "styles": self._get_plot_styles(position)} | STRETCH_WIDTH
        return LivePlot(name, self._listener, awaited=self.awaited, **options)

    def _get_plot_styles(self, position: int) -> dict[str, str]:
        main = f"{MAIN_HEIGHT}px"
        if self.text_scale > 1:
            main = f"max({main}, 100vh - 240px)"
        share = 1 if position == 0 else 0.5 if position < 3 else 0.58
        # Without containment a drawn plot holds its row open when the window narrows.
        styles = {"contain": "inline-size", "height": f"calc({share} * {main})", "flex": "none"}
        return styles | (
            make_flex_styles(1, round(BELOW_WIDTH * self.text_scale)) if position >= 3 else {}
        )
