"""The rules of the public API that docs/architecture.md states."""

import ast
import inspect
import typing
from importlib import import_module
from pathlib import Path

import pytest

import statscope
import statscope_dashboard
from statscope_dashboard.app import LABS

PUBLIC_FUNCTIONS = {
    name: value
    for name in statscope.__all__
    if inspect.isfunction(value := getattr(statscope, name))
}


def iterate_library_classes(annotation):
    if inspect.isclass(annotation) and annotation.__module__.startswith("statscope."):
        yield annotation
    for argument in typing.get_args(annotation):
        yield from iterate_library_classes(argument)


def test_the_dashboard_imports_only_public_names():
    private_imports = [
        f"{path.name}: {node.module}.{alias.name}"
        for path in Path(statscope_dashboard.__file__).parent.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "statscope"
        for alias in node.names
        if alias.name not in getattr(import_module(node.module), "__all__", ())
    ]
    assert private_imports == []


def test_every_setting_is_documented():
    assert [
        f"{lab.slug}.{name}"
        for lab in LABS
        for name in lab.get_setting_names()
        if not lab.param[name].doc
    ] == []


@pytest.mark.parametrize("name", PUBLIC_FUNCTIONS)
def test_a_public_function_has_explicit_options_and_public_results(name):
    function = PUBLIC_FUNCTIONS[name]
    signature = inspect.signature(function)
    assert all(each.kind is not each.VAR_KEYWORD for each in signature.parameters.values())
    for result_class in iterate_library_classes(signature.return_annotation):
        assert result_class.__name__ in statscope.__all__
    is_stream = name.startswith("stream_")
    for section in ["Yields"] if is_stream else ["Parameters", "Returns", "Raises", "Examples"]:
        assert f"{section}\n---" in inspect.getdoc(function)
