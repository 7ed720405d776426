"""Sends panel-material-ui's script to a notebook once, not once per widget."""

import json
from typing import Any

from IPython.display import Javascript, display
from panel_material_ui import Button
from panel_material_ui.base import MaterialComponent

_SHARED_BUNDLE = "export default (await importShim(window.statscopeMaterialBundle)).default"


def share_material_bundle() -> None:
    """Send it once. Panel would send its 1.5 MB with every widget, which breaks the connection."""
    bundle, render = Button._render_esm(), MaterialComponent._render_esm.__func__
    blob = f"new Blob([{json.dumps(bundle)}], {{type: 'text/javascript'}})"
    display(Javascript(f"window.statscopeMaterialBundle = URL.createObjectURL({blob})"))

    def render_shared(kind: type, *arguments: Any, **options: Any) -> Any:
        script = render(kind, *arguments, **options)
        return _SHARED_BUNDLE if script == bundle else script

    MaterialComponent._render_esm = classmethod(render_shared)
