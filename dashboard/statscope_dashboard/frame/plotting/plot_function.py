"""Makes the public ``plot_*`` functions from figure builders."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, ParamSpec

from statscope_dashboard.frame.plotting.figure import Figure

if TYPE_CHECKING:
    from holoviews import Overlay

Arguments = ParamSpec("Arguments")


def make_plot_function(build_figure: Callable[Arguments, Figure]) -> Callable[Arguments, "Overlay"]:
    """The public form of a figure function: the same arguments, giving a HoloViews object."""

    @wraps(build_figure)
    def plot(*args: Arguments.args, **kwargs: Arguments.kwargs) -> "Overlay":
        from statscope_dashboard.frame.plotting.holoviews_backend import to_holoviews

        return to_holoviews(build_figure(*args, **kwargs))

    return plot
