"""A lab's lesson: predict, watch, then read why.

In lesson.md each ``##`` heading starts a step. Its question ends at a ``toml`` block of settings,
which the explanation follows. A step without that block is plain reading.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import panel as pn
import panel_material_ui as pmui
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

_MARKDOWN = MarkdownIt().use(dollarmath_plugin, double_inline=True)
for _rule in ("math_inline", "math_inline_double", "math_block"):
    _MARKDOWN.add_render_rule(_rule, lambda _, tokens, at, *__: convert(tokens[at].content))
PROSE_STYLE = """
:host { font-size: 15px; line-height: 1.5; overflow-x: auto; contain: inline-size; }
math { font-size: 1.1em; }
"""


@dataclass(frozen=True)
class Step:
    title: str
    question: str
    settings: dict[str, Any] | None
    explanation: str


def read_lesson(directory: Path) -> list[Step]:
    steps = []
    for section in re.split(r"^## ", (directory / "lesson.md").read_text("utf-8"), flags=re.M)[1:]:
        title, _, body = section.partition("\n")
        question, block, rest = body.partition("```toml\n")
        source, _, explanation = rest.partition("```\n")
        # Param's ranges are tuples, which TOML lacks.
        settings = {
            k: tuple(v) if isinstance(v, list) else v for k, v in tomllib.loads(source).items()
        }
        steps.append(
            Step(title, question.strip(), settings if block else None, explanation.strip())
        )
    return steps


def to_html(markdown: str) -> str:
    """With formulas as MathML, which needs no script and works in a notebook too."""
    return _MARKDOWN.render(markdown)


class Lesson:
    def __init__(self, steps: list[Step], apply: Callable[..., None]) -> None:
        self._steps, self._apply = steps, apply
        prose = {"sizing_mode": "stretch_width", "max_width": 860, "stylesheets": [PROSE_STYLE]}
        self._question = pn.pane.HTML(margin=(0, 10), **prose)
        self._explanation = pn.pane.HTML(margin=(0, 10), **prose)
        self._reveal = pmui.Button(label="Show me", on_click=self._show_answer, margin=(0, 10))
        self._pages = pmui.Pagination(count=len(steps), value=0, margin=(10, 0, 0, 0))
        self._pages.param.watch(self._show_step, "value")
        self.layout = pn.Column(
            self._pages, self._question, self._reveal, self._explanation,
            sizing_mode="stretch_width",
        )  # fmt: skip
        self._show_step()

    def _show_step(self, _: object = None) -> None:
        step = self._steps[self._pages.value]
        self._question.object = to_html(f"### {step.title}\n{step.question}")
        self._explanation.object = ""
        self._reveal.visible = step.settings is not None

    def _show_answer(self, _: object) -> None:
        step = self._steps[self._pages.value]
        self._apply(**step.settings or {})
        self._explanation.object = to_html(step.explanation)
