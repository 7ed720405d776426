"""A whole view as one HTML file that needs no network and runs no script."""

import base64
from datetime import date
from pathlib import Path

import jinja2
import param

import statscope
from statscope.io import flatten_table
from statscope_dashboard.frame.data.data_settings import get_user_table
from statscope_dashboard.frame.export.matplotlib_backend import render_figure
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.model.lab_model import LabModel

_TEMPLATE = jinja2.Template(Path(__file__).with_suffix(".html").read_text("utf-8"), autoescape=True)


def encode_figures(view: View) -> list[tuple[str, str]]:
    """Each figure's title, and its SVG in base64."""
    figures = view.figures.values()
    return [(each.title, base64.b64encode(render_figure(each, "svg")).decode()) for each in figures]


def _format_setting(parameter: param.Parameter, value: object) -> object:
    """A choice by the name that its control shows."""
    choices = parameter.get_range() if isinstance(parameter, param.Selector) else {}
    return next((name for name, choice in choices.items() if choice == value), value)


def render_report(lab: LabModel, view: View) -> str:
    table = flatten_table(view.build_table())
    return _TEMPLATE.render(
        lab=lab,
        view=view,
        data=get_user_table(view.settings).description,
        figures=encode_figures(view),
        header=list(table.columns),
        rows=[
            [
                "" if cell != cell else f"{cell:.6g}" if isinstance(cell, float) else cell
                for cell in row
            ]
            for row in table.itertuples(index=False)
        ],
        settings={
            lab.param[name].label: _format_setting(lab.param[name], value)
            for name, value in view.get_settings_in_force().items()
            if value is not None and value != []
        },
        script=view.generate_script(),
        version=statscope.__version__,
        today=date.today(),
    )
