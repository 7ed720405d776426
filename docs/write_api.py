"""Write api.md from the signatures and docstrings: python docs/write_api.py"""

import dataclasses
import importlib
import inspect
import pkgutil
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import param

import statscope
import statscope_data
from statscope import estimators
from statscope_dashboard.app import LABS

PAGE = Path(__file__).with_name("api.md")


def format_signature(name: str, target: Any) -> str:
    """Names and defaults. The types are in the source, where an editor finds them."""
    bare = [
        argument.replace(annotation=argument.empty)
        for argument in inspect.signature(target).parameters.values()
        if argument.name != "self"
    ]
    return name + re.sub(r"<(?:function|module) '?(\w+)[^>]*>", r"\1", str(inspect.Signature(bare)))


def split_docstring(target: Any) -> tuple[str, str]:
    """A docstring's first paragraph, on one line, and the rest."""
    first, _, rest = (inspect.getdoc(target) or "").partition("\n\n")
    return " ".join(first.split()), rest


def iterate_members(kind: type) -> Iterator[str]:
    for name, member in inspect.getmembers(kind):
        function = getattr(member, "fget", None) or getattr(member, "func", member)
        ours = inspect.isfunction(function) and function.__module__.startswith("statscope")
        if ours and not name.startswith("_") and name != "summary":
            is_value = isinstance(member, property | cached_property)
            said = split_docstring(function)[0] if function.__doc__ else ""
            if not (is_value or said):  # a part of the machinery
                continue
            yield f"- `{name if is_value else format_signature(name, function)}` {said}".rstrip()


def iterate_entry(name: str, target: Any) -> Iterator[str]:
    first, rest = split_docstring(target)
    yield f"### {name}"
    if dataclasses.is_dataclass(target) and not target.__dataclass_params__.repr:
        fields = [field.name for field in dataclasses.fields(target) if field.name[0] != "_"]
        yield f"{first} Fields: {', '.join(f'`{field}`' for field in fields)}."
    elif inspect.isclass(target) and issubclass(target, Exception):
        yield first
    else:
        yield from (f"`{format_signature(name, target)}`", first)
    if rest:
        yield f"```text\n{rest}\n```"
    if inspect.isclass(target) and (listed := "\n".join(iterate_members(target))):
        yield listed


def find_public_names(module: Any) -> dict[str, Any]:
    return {
        name: value
        for name, value in inspect.getmembers(module)
        if not name.startswith("_")
        and (inspect.isfunction(value) or inspect.isclass(value))
        and value.__module__.startswith("statscope")
    }


def format_allowed_values(setting: param.Parameter) -> str:
    if isinstance(setting, param.Selector):
        return ", ".join(f"`{choice!r}`" for choice in setting.objects)
    bounds = getattr(setting, "bounds", None)
    return f"{bounds[0]} to {bounds[1]}" if bounds and None not in bounds else ""


def iterate_lab_entry(kind: Any) -> Iterator[str]:
    lab = kind()
    yield from (f"### {kind.__name__}", split_docstring(kind)[0])
    rows = [
        f"| `{name}` | {lab.param[name].label} | `{getattr(lab, name)!r}` "
        f"| {format_allowed_values(lab.param[name])} |"
        for name in kind.get_setting_names()
        if name != "device"  # its choices depend on the machine
    ]
    yield "\n".join(["| Setting | Control | Opens at | Takes |", "|---|---|---|---|", *rows])
    package = kind.__module__.rpartition(".")[0]
    for module in pkgutil.iter_modules([str(kind.get_directory())]):
        yield from iterate_plot_entries(f"{package}.{module.name}")


def iterate_plot_entries(module: str) -> Iterator[str]:
    found = [
        f"- `{format_signature(name, function)}` {split_docstring(function)[0]}".rstrip()
        for name, function in vars(importlib.import_module(module)).items()
        if name.startswith("plot_") and function.__module__ == module
    ]
    if found:
        yield from (f"Figures in `{module}`:", "\n".join(found))


def iterate_paragraphs() -> Iterator[str]:
    yield "# API reference"
    yield "Written from the docstrings by `python docs/write_api.py`."
    packages: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, target in find_public_names(statscope).items():
        packages[target.__module__.split(".")[1]][name] = target
    sections = {f"statscope: {package}": names for package, names in sorted(packages.items())}
    sections |= {
        module.__name__: find_public_names(module) for module in (estimators, statscope_data)
    }
    for title, names in sections.items():
        yield f"## {title}"
        for name in sorted(names, key=lambda name: (name[0].isupper(), name.startswith("stream"))):
            yield from iterate_entry(name, names[name])
    yield "## statscope_dashboard"
    yield from iterate_plot_entries("statscope_dashboard.labs.multiscale")
    for kind in LABS:
        yield from iterate_lab_entry(kind)


def render_page() -> str:
    return "\n\n".join(filter(None, iterate_paragraphs())) + "\n"


if __name__ == "__main__":
    PAGE.write_text(render_page(), encoding="utf-8", newline="\n")
