"""Which of these clusters are real?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import param

from statscope import ClusterResult, stream_cluster_bootstrap
from statscope.bootstrap.clusters.distances import DISTANCES, MAX_POWER
from statscope.bootstrap.clusters.inputs import MAX_COLUMNS
from statscope.bootstrap.clusters.tree import LINKAGES
from statscope.results import some
from statscope_dashboard.frame.data_lab import Example
from statscope_dashboard.frame.downloads import Files
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.script import Code, call
from statscope_dashboard.frame.view import Settings
from statscope_dashboard.labs.clusters import figures
from statscope_dashboard.labs.multiscale import GpuLab, au_curve, device_option, resampling_options

NOISE_SHAPE = (100, 30)
NOISE_SEED = 1


class ClusterLab(GpuLab):
    """Cluster a table's columns, and resample its rows to see which clusters hold."""

    slug = "clusters"
    title = "Clusters"
    question = "Which of these clusters are real?"
    summary = "A p-value for every branch of a dendrogram, sharpening as you watch."
    citations = (
        "Suzuki and Shimodaira (2006). Pvclust: an R package for assessing the uncertainty in "
        "hierarchical clustering. Bioinformatics 22, 1540-1542.",
        "Terada and Shimodaira (2017). Selective inference for the problem of regions via "
        "multiscale bootstrap. arXiv:1711.00949.",
    )
    examples = {
        "lung": Example("Lung tumours"),
        "noise": Example("Pure noise", simulated=True),
    }
    bytes_per_column_pair = 36
    main_controls = (
        "dataset", "distance", "power", "linkage", "n_resamples", "automatic_sizes", "sizes",
        "level", "by", "detail",
    )  # fmt: skip
    display_settings = ("level", "by", "detail", "cluster")

    distance = param.Selector(objects=list(DISTANCES), label="Distance")
    power = param.Number(3.0, bounds=(1, MAX_POWER), step=0.5, label="Minkowski power")
    linkage = param.Selector(objects=list(LINKAGES), label="Linkage")
    level = param.Number(0.95, bounds=(0.5, 0.99), step=0.01, label="Level")
    by = param.Selector(objects={"SI": "si", "AU": "au", "BP": "bp"}, label="Judge by")
    detail = param.Selector(objects=list(figures.DETAILS), label="Nodes numbered")
    missing = param.Selector(
        objects={"Use shared rows": "pairwise", "Drop rows with gaps": "complete"},
        label="Missing cells",
    )
    cluster = param.Integer(0, bounds=(0, MAX_COLUMNS), label="Selected cluster (0: automatic)")

    def idle_controls(self) -> set[str]:
        return super().idle_controls() | (set() if self.distance == "minkowski" else {"power"})

    def compute(self, settings: Settings) -> Iterator[ClusterResult]:
        X = (
            np.random.default_rng(NOISE_SEED).normal(size=NOISE_SHAPE)
            if settings.simulated
            else settings.X
        )
        options = _options(settings) | {"n_resamples": settings.n_resamples}
        return self.extending(partial(stream_cluster_bootstrap, X, **options))

    def figures(self, outcome: ClusterResult, settings: Settings) -> dict[str, Figure]:
        cluster = _selected(outcome, settings)
        return {
            "dendrogram": figures.dendrogram(
                outcome, settings.level, settings.by, cluster, settings.detail
            ),
            "curve": au_curve(outcome.scaling[cluster - 1], f"Cluster {cluster}"),
            "support": figures.support(outcome, settings.level, settings.by, cluster),
        }

    def sentence(self, outcome: ClusterResult, settings: Settings) -> str:
        verdicts = outcome.verdicts(settings.level, settings.by)
        holding, undecided = (verdicts == "holds").sum(), (verdicts == "undecided").sum()
        boxed = len(outcome.pick(settings.level, settings.by))
        caveat = {
            "si": "allowing for their being picked from these same data (SI)",
            "au": "by AU, which is valid only for a cluster named in advance",
            "bp": "by BP, which is biased",
        }[settings.by]
        verb = "holds" if holding <= 1 else "hold"
        text = (
            f"{holding or 'None'} of {len(verdicts) - 1} clusters {verb} at {settings.level:.0%}, "
        )
        text += caveat
        text += f"; the {boxed} outermost are boxed." if 1 < boxed < holding else "."
        if undecided:
            text += f" {undecided} {'is' if undecided == 1 else 'are'} undecided"
            return f"{text} after {outcome.n_resamples:,} replicates per scale."
        return text

    def notes(self, outcome: ClusterResult, settings: Settings) -> list[str]:
        cluster = _selected(outcome, settings)
        members = outcome.tree.members[cluster - 1]
        return [
            f"Cluster {cluster} has {len(members)} members: {some(members, 80)}.",
            *outcome.notes,
        ]

    def table(self, outcome: ClusterResult, settings: Settings) -> pd.DataFrame:
        return outcome.report(settings.level, settings.by)

    def code(self, outcome: ClusterResult, settings: Settings) -> list[str]:
        noise = [f"X = np.random.default_rng({NOISE_SEED}).normal(size={NOISE_SHAPE})"]
        return [
            *(noise if settings.simulated else []),
            call(
                "result = statscope.cluster_bootstrap",
                Code("X"),
                n_resamples=outcome.n_resamples,
                **_options(settings),
            ),
            call("table = result.report", level=settings.level, by=settings.by),
        ]

    def extra_downloads(self, outcome: ClusterResult, settings: Settings) -> Files:
        return {"tree.nwk": outcome.to_newick}

    def tap(self, figure: str, x: float, y: float) -> None:
        result: ClusterResult = self.view.outcome
        if figure == "dendrogram":
            p = len(result.tree.labels)
            across, up = figures.node_positions(result.tree)
            width = np.ptp(self.view.figures[figure].limits[0])
            gaps = np.hypot((across[p:-1] - x) / width, (up[p:-1] - y) / (2 * up.max() or 1))
        elif figure == "support":
            rows = result.table.iloc[:-1]
            gaps = np.nan_to_num(np.hypot(rows["bp"] - x, (rows[self.by] - y) / 2), nan=np.inf)
        else:
            return
        self.cluster = int(gaps.argmin()) + 1

    def pick_row(self, label: Any) -> None:
        self.cluster = int(label)


def _options(settings: Settings) -> dict[str, Any]:
    return {
        "distance": settings.distance,
        **({"power": settings.power} if settings.distance == "minkowski" else {}),
        "linkage": settings.linkage,
        "missing": settings.missing,
        **resampling_options(settings),
        **device_option(settings),
    }


def _selected(result: ClusterResult, settings: Settings) -> int:
    """The chosen cluster, or else a large one that is neither certain nor hopeless."""
    if 1 <= settings.cluster <= len(result.table):
        return int(settings.cluster)
    table = result.table.iloc[:-1]
    return int((table["size"] * table["bp"].between(0.3, 0.95)).idxmax())
