"""The chart of ratios to peers, read from the benchmarks' own tables."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from statscope_dashboard.frame.plotting.theme import BLUE, GREY, RED

GOAL = 2
# A row of the chart: its benchmark, the table there, and the columns that hold its ratios.
ROWS = {
    "Clusters / pvclust": ("clusters", 1, "Correlation|Euclidean|other distances"),
    "Trees / IQ-TREE": ("trees", 0, "Ratio"),
    "Lasso / fastest Lasso peer": ("iilasso", 0, "our Lasso"),
    "IILasso / fastest Lasso peer": ("iilasso", 0, "our IILasso"),
    "Robust normal / covMcd": ("robust", 0, "Auto ratio"),
    "Robust regression / ltsReg, lmrob": ("robust", 1, "Auto ratio"),
    "SIR / statsmodels": ("sir", 0, "ratio"),
    "Generalized AUC / logistic regression": ("auc", 1, "AUC|t, "),
    "ROC / pROC": ("auc", 3, "Ratio"),
    "Matching / cancor, NumPy": ("matching", 0, "Ratio"),
    "Graphical lasso / glasso": ("graphical", 0, "^Ratio|From the rows"),
    "LiNGAM / lingam": ("causal", 0, "Ratio"),
    "Graph bootstrap / igraph": ("graph_bootstrap", 0, "Ratio"),
}


def parse_ratios(table: str, columns: str) -> list[float]:
    header, _, *rows = (line.strip("| ").split(" | ") for line in table.strip().splitlines())
    cells = [row[k] for row in rows for k, name in enumerate(header) if re.search(columns, name)]
    return [
        float(found.replace(",", "")) for found in re.findall(r"([\d.,]+)[x×]", " ".join(cells))
    ]


def draw_chart(sections: dict[str, str], path: Path) -> None:
    found = {
        label: parse_ratios(sections[name].strip().split("\n\n")[table], columns)
        for label, (name, table, columns) in ROWS.items()
    }
    labels = sorted(found, key=lambda label: min(found[label]))
    figure = Figure((8, 4.6), layout="constrained")
    axes = figure.subplots()
    for height, values in enumerate(found[label] for label in labels):
        axes.plot([min(values), max(values)], [height] * 2, color=GREY, linewidth=1, zorder=1)
        colours = [BLUE if value >= GOAL else RED for value in values]
        axes.scatter(values, [height] * len(values), c=colours, s=22)
    axes.axvline(GOAL, color=GREY, linestyle="dashed", linewidth=1)
    axes.set(xscale="log", xlabel=f"Times as fast as the peer: a point per case; dashes at {GOAL}x")
    axes.set_yticks(range(len(labels)), labels)
    axes.xaxis.set_major_formatter("{x:,.0f}x")
    axes.spines[["top", "right"]].set_visible(False)
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "statscope"}):
        figure.savefig(path, metadata={"Date": None})
