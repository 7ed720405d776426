"""Gives a notebook's page the scripts that labs need, inline so that it works offline."""

import json
from typing import Any

import holoviews as hv
import panel as pn
from IPython.display import Javascript, display
from panel_material_ui import Button
from panel_material_ui.base import MaterialComponent

from statscope_dashboard.frame import panel_fixes

_SHARED_BUNDLE = "export default (await importShim(window.statscopeMaterialBundle)).default"
# In a reopened notebook, an output can run before the one that loads Bokeh has finished.
_WHEN_PANEL_LOADED = """(function run() {
  if (!window.Bokeh?.Panel) return setTimeout(run, 50);
%s
})()"""


def load_scripts() -> None:
    hv.extension("bokeh", inline=True, logo=False)
    pn.extension("tabulator", inline=True)
    for script in panel_fixes.SCRIPTS:
        display(Javascript(_WHEN_PANEL_LOADED % script.read_text("utf-8")))
    _share_material_bundle()


def _share_material_bundle() -> None:
    """Send it once. Panel would send its 1.5 MB with every widget, which breaks the connection."""
    bundle, render = Button._render_esm(), MaterialComponent._render_esm.__func__
    blob = f"new Blob([{json.dumps(bundle)}], {{type: 'text/javascript'}})"
    display(Javascript(f"window.statscopeMaterialBundle = URL.createObjectURL({blob})"))

    def render_shared(kind: type, *arguments: Any, **options: Any) -> Any:
        script = render(kind, *arguments, **options)
        return _SHARED_BUNDLE if script == bundle else script

    MaterialComponent._render_esm = classmethod(render_shared)
