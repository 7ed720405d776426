"""What every lab shares: state, live runs, figures, lesson, data source and exports."""

import sys

import panel as pn
import panel_material_ui  # noqa: F401  (loaded first, so that a notebook gets its scripts too)

_ipython = sys.modules.get("IPython")  # optional, and a notebook has already imported it
IN_NOTEBOOK = hasattr(_ipython and _ipython.get_ipython(), "kernel")

if IN_NOTEBOOK:
    from statscope_dashboard.frame.notebook import load_scripts

    load_scripts()
else:
    pn.extension("tabulator")
