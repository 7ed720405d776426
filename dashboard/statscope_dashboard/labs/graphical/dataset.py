"""The Graphical lab's result, and the part of it that later runs reuse."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

import statscope_data
from statscope import (
    GraphicalModel,
    GraphicalPath,
    simulate_graph,
)
from statscope.checks import FloatArray
from statscope.networks.graphical import Sample, as_sample, index_reference_edges
from statscope_dashboard.frame.data.data_settings import DataSettings
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs._shared import graph_layout
from statscope_dashboard.labs.graphical import figures


@dataclass(frozen=True, eq=False)
class GraphDataset:
    """Data and graph layout, reused across changes of ``strength`` and ``hub_preference``."""

    simulation: dict[str, Any] | None
    sample: Sample
    reference: pd.DataFrame | None
    places: FloatArray
    known: Figure | None


@dataclass(frozen=True)
class GraphicalLabResult:
    graph_data: GraphDataset
    model: GraphicalModel
    path: GraphicalPath
    lasso: GraphicalPath | None

    @property
    def progress(self) -> float:
        return self.path.progress


def build_dataset(settings: DataSettings, simulation: dict[str, Any] | None) -> GraphDataset:
    if simulation:
        data = simulate_graph(**simulation)
        sample, edges = as_sample(data.X), data.edges
        places = graph_layout.compute_edge_layout(
            index_reference_edges(edges, sample.names), len(sample.names)
        )
        known = figures.build_known_graph_figure(edges, sample.names, places)
        return GraphDataset(simulation, sample, edges, places, known)
    sample = as_sample(settings.X)
    places = graph_layout.compute_correlation_layout(sample.correlation)
    if settings.dataset != "sachs":
        return GraphDataset(None, sample, None, places, None)
    edges = statscope_data.load("sachs_edges")
    edges = edges[edges.isin(list(sample.names)).all(axis=1)]
    known = figures.build_known_graph_figure(edges, sample.names, places, "Reference graph")
    return GraphDataset(None, sample, edges, places, known)
