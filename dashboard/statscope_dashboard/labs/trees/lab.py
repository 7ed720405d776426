"""The lab for tests of phylogenetic trees."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd
import param

import statscope_data
from statscope import TreeResult, pair_trees, stream_tree_test
from statscope.bootstrap.trees import MAX_TREES
from statscope.checks import Table
from statscope_dashboard.frame.code_generation import Code, format_call
from statscope_dashboard.frame.data.data_model import Example
from statscope_dashboard.frame.data.upload import OWN
from statscope_dashboard.frame.model.analysis import Analysis, View
from statscope_dashboard.frame.model.settings import declare_setting
from statscope_dashboard.frame.plotting.figure import Figure
from statscope_dashboard.labs.multiscale import (
    GpuSettings,
    MultiscaleLab,
    build_au_curve_figure,
    extend_or_restart,
)
from statscope_dashboard.labs.trees import figures
from statscope_dashboard.labs.trees.figures import get_cached_report
from statscope_dashboard.labs.trees.upload import read_upload_or_error


@dataclass(frozen=True, kw_only=True, eq=False)
class TreeLabSettings(GpuSettings):
    # These two change only the default; Param inherits the other attributes.
    n_resamples: int = declare_setting(param.Integer(default=10_000))
    fit: str = declare_setting(param.Selector(default="binomial"))
    rank: int = declare_setting(
        param.Integer(
            2,
            bounds=(1, MAX_TREES),
            label="Selected tree, by rank",
            doc="The likelihood rank of the tree whose topology, curve and sites are shown.",
        )
    )
    alpha: float = declare_setting(
        param.Number(
            0.05,
            bounds=(0.01, 0.5),
            step=0.01,
            label="Level α",
            doc="The significance level below which a p-value rules a tree out.",
        )
    )
    listed: str = declare_setting(
        param.Selector(
            objects=["trees", "edges"],
            label="The table lists",
            doc="Whether the table has a row per tree or per edge.",
        )
    )

    def get_idle_controls(self) -> set[str]:
        has_trees = self.dataset != OWN or self.user_table.companion_text
        return super().get_idle_controls() | (set() if has_trees else {"listed"})

    def get_newick_text(self) -> str:
        if self.dataset == OWN:
            return self.user_table.companion_text
        # Transposed, an example's columns are sites.
        return "" if self.transpose else statscope_data.newick(self.dataset)

    def get_all_scores(self) -> pd.DataFrame:
        """Return a column for every scored tree, including the excluded ones."""
        table = self.raw_table
        assert table is not None, "X raises first if there is no table"
        table = table if self.row_labels is None else table.set_index(self.row_labels)
        return table.T if self.transpose else table

    @property
    def uses_subset(self) -> bool:
        return not self.X.columns.equals(self.get_all_scores().columns)


class TreeAnalysis(Analysis[TreeLabSettings, TreeResult]):
    def compute(
        self, settings: TreeLabSettings, previous: View[TreeLabSettings, TreeResult] | None
    ) -> Iterator[TreeResult]:
        text = settings.get_newick_text()
        newick: Any = [text] if text else None  # in a list, text is never interpreted as a path
        if newick and settings.uses_subset:
            newick = pair_trees(settings.get_all_scores(), newick)
        stream = partial(
            stream_tree_test,
            settings.X,
            newick=newick,
            n_resamples=settings.n_resamples,
            **settings.get_resampling_options(),
        )
        return extend_or_restart(stream, previous.result if previous else None)

    def build_figures(self, result: TreeResult, settings: TreeLabSettings) -> dict[str, Figure]:
        rank, tree = _get_selected_tree(result, settings)
        return {
            "ranking": figures.build_ranking_figure(result, settings.alpha, rank),
            "tree": figures.build_cladogram_figure(result, tree),
            "curve": build_au_curve_figure(
                result.scaling[result.table.index.get_loc(tree)], str(tree)
            ),
            "sites": figures.build_site_gains_figure(result, tree),
            "luck": figures.build_selection_bias_figure(result),
        }

    def format_summary(self, result: TreeResult, settings: TreeLabSettings) -> str:
        verdicts = get_cached_report(result, settings.alpha)["verdict"]
        rejected, undecided = (verdicts == "ruled out").sum(), (verdicts == "undecided").sum()
        clause = f", rules out {rejected} and leaves {undecided} undecided" if undecided else ""
        clause = clause or f" and rules out {rejected or 'none'}"
        return (
            f"{verdicts.index[0]} has the highest likelihood. At {settings.alpha:.0%} the AU test "
            f"keeps {len(verdicts) - rejected - undecided} of the {len(verdicts)} trees{clause}, "
            f"after {result.n_resamples:,} replicates per scale."
        )

    def format_notes(self, result: TreeResult, settings: TreeLabSettings) -> list[str]:
        if settings.dataset != OWN or not result.pairing:
            return result.notes
        subset_note = "The trees were paired with all the columns, before any were left out."
        return [subset_note if settings.uses_subset else result.pairing, *result.notes]

    def build_table(self, result: TreeResult, settings: TreeLabSettings) -> pd.DataFrame:
        return result.edges if _lists_edges(result, settings) else result.report(settings.alpha)

    def generate_code(self, result: TreeResult, settings: TreeLabSettings) -> list[str]:
        lines: list[str] = []
        if settings.dataset != OWN:
            lines.append(format_call("newick = statscope_data.newick", settings.dataset))
        options = {"newick": Code("newick")} if result.topologies else {}
        if result.topologies and settings.uses_subset:
            scores = "data"
            if settings.row_labels is not None:
                scores = format_call("data.set_index", settings.row_labels)
            scores = f"{scores}.T" if settings.transpose else scores
            lines.append(format_call("newick = statscope.pair_trees", Code(scores), Code("newick")))
        table = "edges" if _lists_edges(result, settings) else f"report({settings.alpha})"
        return [
            *lines,
            format_call(
                "result = statscope.tree_test",
                Code("X"),
                **options,
                n_resamples=result.n_resamples,
                **settings.get_resampling_options(),
            ),
            f"table = result.{table}",
        ]

    def get_completed_counts(self, result: TreeResult) -> dict[str, int]:
        return {"n_resamples": result.n_resamples}


ANALYSIS = TreeAnalysis()


class TreeLab(MultiscaleLab[TreeLabSettings]):
    """Test trees from their per-site log-likelihoods, and their edges from their Newick text."""

    slug = "trees"
    title = "Trees"
    question = "Which trees can the data not rule out?"
    summary = "Eight tests of phylogenetic trees, from any program's per-site likelihoods."
    citations = (
        "Shimodaira (2002). An approximately unbiased test of phylogenetic tree selection. "
        "Systematic Biology 51, 492-508.",
        "Shimodaira and Hasegawa (2001). CONSEL: for assessing the confidence of phylogenetic "
        "tree selection. Bioinformatics 17, 1246-1247.",
    )
    examples = {"mammals": Example("Six mammals, 105 trees")}
    takes_several_files = True
    main_controls = (
        "dataset",
        "rank",
        "alpha",
        "n_resamples",
        "automatic_sizes",
        "sizes",
        "listed",
    )
    display_settings = ("rank", "alpha", "listed")

    def __init__(self, data: Table | None = None, *, newick: str = "", **settings: Any) -> None:
        super().__init__(data, **settings)
        if newick:
            code = (*self.upload.data.code, "# `newick` is the text of its trees.")
            self.upload.data = replace(self.upload.data, code=code, companion_text=newick)

    def select_analysis(self, settings: TreeLabSettings) -> TreeAnalysis:
        return ANALYSIS

    async def receive_files(self, files: dict[str, bytes]) -> None:
        """Read score files with or without a Newick file, or a Newick file for earlier scores."""
        earlier_scores, max_bytes = self.upload.data.companion_files, self.upload.max_bytes
        await self.upload.receive_parsed(
            partial(read_upload_or_error, files, earlier_scores, max_bytes)
        )

    def on_tap(self, figure: str, x: float, y: float) -> None:
        if figure == "ranking" and (view := self.get_view_of(ANALYSIS)):
            self.rank = min(max(round(-y), 1), len(view.result.table))

    def on_row_click(self, label: Any) -> None:
        if (view := self.get_view_of(ANALYSIS)) and not _lists_edges(view.result, view.settings):
            self.rank = (
                int(get_cached_report(view.result, view.settings.alpha).index.get_loc(label)) + 1
            )


def _get_selected_tree(result: TreeResult, settings: TreeLabSettings) -> tuple[int, Hashable]:
    """Return its rank and its label."""
    rank = min(settings.rank, len(result.table))
    return rank, get_cached_report(result, settings.alpha).index[rank - 1]


def _lists_edges(result: TreeResult, settings: TreeLabSettings) -> bool:
    return settings.listed == "edges" and result.topologies is not None
