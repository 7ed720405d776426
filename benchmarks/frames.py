"""What a drag step or a streamed frame costs the server, beside replacing the changed panes."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import panel as pn
from bokeh.document import Document
from bokeh.protocol import Protocol

from benchmarks.measure import format_duration, measure_seconds, print_table
from statscope_dashboard import ClusterLab, RegionLab
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.plotting.holoviews_backend import to_holoviews


def measure_update_costs(lab: Any, next_view: Callable[[], View]) -> list[str]:
    """Both ways include making the view and the message that a browser would get."""
    document, events = Document(), []
    document.add_root(lab.__panel__().get_root(document))
    panes = [pn.pane.HoloViews(None, linked_axes=False) for _ in lab.view.figures]
    peers_document = Document()
    peers_document.add_root(pn.Column(*panes).get_root(peers_document))
    for each in (document, peers_document):
        each.to_json()
        each.on_change(events.append)
    screen = lab.screen

    def serialize_events() -> None:
        assert Protocol().create("PATCH-DOC", events).content_json
        events.clear()

    def update_in_place() -> None:
        screen.show(next_view(), running=True)
        serialize_events()

    def replace_plots() -> None:
        figures = zip(next_view().figures.values(), screen.view.figures.values(), strict=True)
        for pane, (figure, shown) in zip(panes, figures, strict=True):
            if figure is not shown:
                pane.object = to_holoviews(figure)
        serialize_events()

    own, peer = measure_seconds(update_in_place, repeats=10), measure_seconds(replace_plots)
    return [format_duration(own), format_duration(peer), f"{peer / own:.1f}x"]


def iterate_rows() -> Iterator[list[str]]:
    region, positions = RegionLab(), itertools.count(0.5, 0.003)

    def build_dragged_view() -> View:
        position = next(positions)
        settings = replace(region.get_settings(), u=position, v=position)
        analysis = region.select_analysis(settings)
        return analysis.build_view(next(analysis.compute(settings, None)), settings)

    yield ["Region, a drag step", *measure_update_costs(region, build_dragged_view)]

    clusters = ClusterLab(n_resamples=100)
    settings = replace(clusters.get_settings(), n_resamples=5000)
    analysis = clusters.select_analysis(settings)
    results = itertools.cycle(list(clusters.stream_results(settings)))
    # A copy has no fitted table yet, like a result that has just arrived.
    yield [
        "Clusters, a streamed frame",
        *measure_update_costs(
            clusters, lambda: analysis.build_view(replace(next(results)), settings)
        ),
    ]


if __name__ == "__main__":
    print_table(["Step", "In place", "Replacing panes", "Ratio"], iterate_rows())
