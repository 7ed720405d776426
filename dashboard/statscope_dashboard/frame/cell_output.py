"""A lab in a notebook cell: live while the kernel answers, and a static snapshot in the file.

Jupyter saves a Bokeh output as it was first sent, so that output stays hidden until the kernel
confirms it. The snapshot is updated in place, and is what a reopened or exported notebook shows.
"""

import asyncio
import uuid

import jinja2
import panel as pn
import param
from panel.custom import JSComponent

from statscope_dashboard.frame.scheduler import SCHEDULER
from statscope_dashboard.frame.screen import Screen
from statscope_dashboard.frame.view import View

DEBOUNCE_SECONDS = 0.5
_SNAPSHOT = jinja2.Template(
    """<div class="{{ css_class }} tex2jax_ignore mathjax_ignore">
{% if view %}{% for title, svg in figures %}<img alt="{{ title }}" style="max-width: 49%" \
src="data:image/svg+xml;base64,{{ svg }}">{% endfor %}
<p>{{ view.sentence }}</p><p><small>{{ view.notes | join(" ") }}</small></p>
{% else %}<p>There is no result for the present data and settings.</p>{% endif %}
<p><small>Run this cell for the live lab.</small></p></div>""",
    autoescape=True,
)


class KernelHandshake(JSComponent):
    """Swaps the snapshot for the live lab, in the first rendering of this output only."""

    css_class = param.String(doc="The snapshot's class, and the prefix of the CSS variables.")

    _esm = """
    export function render({model}) {
      const [name, token] = [model.css_class, Math.random()]
      const style = document.createElement("style")
      style.textContent = `.${name} { display: none }
        :root { --${name}-visibility: visible; --${name}-height: none }`
      model.on("msg:custom", (reply) => reply === token && document.head.append(style))
      model.on("remove", () => style.remove())
      // A reply is lost if it arrives before the comm is open.
      for (const delay of [0, 200, 600, 1500, 4000, 10000]) {
        setTimeout(() => style.isConnected || model.send_msg(token), delay)
      }
    }"""

    _first_token: float | None = None

    def _handle_msg(self, token: float) -> None:
        self._first_token = self._first_token or token
        self._send_msg(self._first_token)


class CellOutput:
    def __init__(self, screen: Screen) -> None:
        from IPython.display import display

        self._screen, self._css_class = screen, f"statscope-snapshot-{uuid.uuid4().hex}"
        self._pending_update: asyncio.Task[None] | None = None
        self._handle = display(self._render_snapshot(self._get_view()), raw=True, display_id=True)
        # Unlike `display: none`, these keep the width that the plots measure.
        hidden = {
            "visibility": f"var(--{self._css_class}-visibility, hidden)",
            "max-height": f"var(--{self._css_class}-height, 0)",
            "overflow": "hidden",
        }
        live = pn.Column(screen.layout, styles=hidden, sizing_mode="stretch_width")
        handshake = KernelHandshake(css_class=self._css_class, margin=0)
        display(pn.Column(live, handshake, sizing_mode="stretch_width"))
        screen.update_callbacks.append(self._schedule_update)

    def _get_view(self) -> View | None:
        return self._screen.view if self._screen.is_current else None

    def _schedule_update(self) -> None:
        if self._pending_update:
            self._pending_update.cancel()
        self._pending_update = asyncio.ensure_future(self._update_snapshot())

    async def _update_snapshot(self) -> None:
        await asyncio.sleep(DEBOUNCE_SECONDS)
        view = self._get_view()
        job = SCHEDULER.submit(lambda: self._render_snapshot(view))
        self._handle.update(await asyncio.wrap_future(job), raw=True)

    def _render_snapshot(self, view: View | None) -> dict[str, str]:
        from statscope_dashboard.frame.report import encode_figures  # imports Matplotlib

        figures = encode_figures(view) if view else []
        html = _SNAPSHOT.render(css_class=self._css_class, view=view, figures=figures)
        return {"text/html": html, "text/plain": view.sentence if view else "No result"}
