"""Work that Panel and Bokeh would repeat for every page. It delays joining a class."""

from functools import cache

import param
from bokeh.core.has_props import _default_resolver
from bokeh.settings import settings
from panel.io.resources import Resources
from panel_material_ui.base import MaterialComponent

# Add a panel-material-ui widget class here before using it on the served page.
WIDGETS = {
    "Button", "Dialog", "FileDownload", "FileInput", "FloatSlider", "IntInput", "IntSlider",
    "MultiChoice", "Page", "Pagination", "RadioButtonGroup", "RangeSlider", "Select", "Switch",
    "TabMenu", "TextAreaInput", "TextInput", "Toggle",
}  # fmt: skip

_search = Resources.extra_resources


def skip_development_checks() -> None:
    settings.perform_document_validation = False
    # It inspects the signature of Panel's own callback, once for each property of each widget.
    settings.perform_error_diagnostics = False


def unregister_unused_widgets() -> None:
    """Bokeh would define every widget class again for each page, in 100 kB."""
    kinds = param.descendents(MaterialComponent)
    unused = {kind._data_model for kind in kinds if kind.__name__ not in WIDGETS}
    for model in unused & set(_default_resolver.known_models.values()):
        _default_resolver.remove(model)


def cache_resource_search() -> None:
    """For a process that only serves, where every component has been imported."""
    Resources.extra_resources = _add_component_files


def _add_component_files(resources: Resources, files: list[str], kind: str) -> None:
    files += [file for file in _find_component_files(resources.mode, kind) if file not in files]


@cache
def _find_component_files(mode: str, kind: str) -> list[str]:
    """Panel searches the disk for each component class."""
    found: list[str] = []
    _search(Resources(mode=mode), found, kind)
    return found
