"""The level of every test and the coverage of every interval, by simulation.

Each method's module has `STUDIES`, and a table of the same name in docs/accuracy.md.
"""

METHODS = (
    "regions",
    "clusters",
    "trees",
    "hypotheses",
    "scaling",
    "monte_carlo",
    "robust",
    "reduction",
    "auc",
    "sparse",
    "attachment",
    "graphs",
    "causal",
)
