"""The graph bootstrap against R's igraph: ``python -m benchmarks.graph_bootstrap``.

Needs Rscript with igraph (Debian's r-cran-igraph). igraph has no bootstrap, so its side is the
loop that a user would write, timed on a few replicates and scaled to the whole run.
"""

import networkx as nx
import numpy as np

from benchmarks.measure import (
    format_duration,
    measure_peak_megabytes,
    measure_seconds,
    print_table,
    run_r,
)
from statscope import RandomGraph, graph_bootstrap, graph_coverage
from statscope_dashboard import GraphBootstrapLab

N_RESAMPLES = 1000
IGRAPH = """suppressMessages(library(igraph))
g <- graph_from_edgelist(edges + 1, directed = FALSE); m <- ecount(g); n <- vcount(g)
cat(format(transitivity(g), digits = 15),
    n * seconds(transitivity(delete_vertices(g, sample(n, 1)))),
    seconds(transitivity(delete_edges(g, which(tabulate(sample(m, m, TRUE), m) == 0)))))"""


def compare_with_igraph(name: str, edges: np.ndarray) -> list[str]:
    value, jackknife, one_resample = run_r(IGRAPH, edges=edges)
    result = graph_bootstrap(edges)
    assert np.isclose(result.estimate, value)
    row = [name, f"{len(edges):,}", f"{result.tally[0]:,.0f}"]
    for scheme, theirs in (("jackknife", jackknife), ("merged-edges", one_resample * N_RESAMPLES)):
        ours = measure_seconds(
            lambda s=scheme: graph_bootstrap(edges, scheme=s, workers=1), repeats=1
        )
        row += [format_duration(ours), format_duration(theirs), f"{theirs / ours:,.0f}x"]
    return row


def measure_first_figure(edges: np.ndarray) -> None:
    lab = GraphBootstrapLab(edges)
    settings = lab.get_settings()
    lab.select_analysis(settings).build_view(next(lab.stream_results(settings)), settings)


def measure_million_edges(scheme: str) -> None:
    """A ring of 100,000 nodes, each linked to the next ten: 4.5 million triangles."""
    nodes = np.arange(100_000).repeat(10)
    edges = np.column_stack([nodes, (nodes + np.tile(np.arange(1, 11), 100_000)) % 100_000])
    graph_bootstrap(edges, scheme=scheme, n_resamples=100, workers=1)


def main() -> None:
    graphs = {
        "Latent, 100 nodes": RandomGraph().draw(0).ends,
        "Scale-free": np.array(nx.powerlaw_cluster_graph(20_000, 5, 0.5, seed=0).edges),
        "Small world": np.array(nx.watts_strogatz_graph(4000, 50, 0.1, seed=0).edges),
    }
    print_table(
        ["Graph", "Edges", "Triangles", "Jackknife", "igraph", "Ratio",
         f"{N_RESAMPLES:,} merged-edge resamples", "igraph", "Ratio"],
        (compare_with_igraph(name, edges) for name, edges in graphs.items()),
    )  # fmt: skip
    large = graphs["Scale-free"]
    tasks = {
        "Lab, 100,000 edges: first picture": lambda: measure_first_figure(large),
        "Lab, 100,000 edges: all four schemes": lambda: GraphBootstrapLab(large).view,
        "Coverage of four schemes over 400 graphs": lambda: graph_coverage(RandomGraph()),
    }
    print_table(
        ["Task", "CPU time"],
        ([k, format_duration(measure_seconds(v, repeats=1))] for k, v in tasks.items()),
    )
    print_table(
        ["A million edges, 100 resamples", "CPU time", "Peak memory"],
        (
            [
                scheme,
                format_duration(
                    measure_seconds(lambda s=scheme: measure_million_edges(s), repeats=1)
                ),
                f"{measure_peak_megabytes(measure_million_edges, scheme):,.0f} MB",
            ]
            for scheme in ("jackknife", "all")
        ),
    )


if __name__ == "__main__":
    main()
