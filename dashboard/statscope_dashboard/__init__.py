"""The labs, for notebooks. They load on first use, so that commands need not wait for Panel."""

from importlib import import_module
from typing import Any

# In the order of the tabs: class name -> its directory under labs/.
LABS = {
    "RegionLab": "region",
    "ClusterLab": "clusters",
    "TreeLab": "trees",
    "IILassoLab": "iilasso",
    "RobustLab": "robust",
    "ReductionLab": "sir",
    "AucLab": "auc",
    "MatchingLab": "matching",
    "AttachmentLab": "attachment",
    "GraphicalLab": "graphical",
    "CausalLab": "causal",
    "GraphBootstrapLab": "graph_bootstrap",
}
__all__ = list(LABS)


def __getattr__(name: str) -> Any:
    if name not in LABS:
        raise AttributeError(f"statscope_dashboard has no lab {name!r}: it has {__all__}.")
    return getattr(import_module(f"statscope_dashboard.labs.{LABS[name]}.lab"), name)
