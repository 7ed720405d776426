"""The served page: a Home tab, and a tab per lab that is built on its first visit."""

import weakref
from collections.abc import Callable
from functools import partial

import panel as pn
import panel_material_ui as pmui

from statscope_dashboard.compat.private_apis import unlink_busy_flag
from statscope_dashboard.frame.components.layout import STRETCH_WIDTH
from statscope_dashboard.frame.components.tabs import LazyTabs, run_when_loaded
from statscope_dashboard.frame.data.upload import UploadHistory
from statscope_dashboard.frame.execution.live_run import format_user_error
from statscope_dashboard.frame.lab import DataLab, Lab
from statscope_dashboard.frame.plotting.theme import HEADER_BUTTON, PAGE_STYLE, PAGE_THEME
from statscope_dashboard.serving.classroom import MAX_UPLOAD_BYTES, Classroom
from statscope_dashboard.serving.connection import ConnectionMonitor
from statscope_dashboard.serving.home import Home
from statscope_dashboard.serving.invitation import Invitation, rank_addresses
from statscope_dashboard.serving.url_sync import UrlSync

# navigator.clipboard exists only over HTTPS and on this machine itself.
_COPY_LINK = """
const [origin, code] = source.tags.length ? source.tags : [location.origin, ""]
const link = `${origin}/${location.search.replace(/&theme=\\w*/, "")}${code}`
document.addEventListener("copy", (event) => {
  event.clipboardData.setData("text/plain", link)
  event.preventDefault()
}, {once: true})
const field = Object.assign(document.createElement("textarea"), {value: link, readOnly: true})
field.style.cssText = "position: fixed; top: 0; opacity: 0"
document.body.append(field)
field.select()
document.execCommand("copy")
field.remove()
"""


class Session:
    """One visitor's page. Only results on the built-in examples are shared with another's."""

    def __init__(self, labs: list[type[Lab]], classroom: Classroom | None) -> None:
        self._lab_classes, self._classroom = labs, classroom
        self._labs: list[Lab] = []
        self._presenting = False
        self._invitation: Invitation | None = None
        self._uploads = UploadHistory(MAX_UPLOAD_BYTES) if classroom else UploadHistory()
        self._slugs = ["", *(lab.slug for lab in labs)]
        self._url_sync = UrlSync(self._slugs, self._select_tab)
        self._url_sync.layout.append(ConnectionMonitor())
        self._tabs = LazyTabs(
            ["Home", *(lab.title for lab in labs)],
            self._build,
            lambda position: pn.state.onload(partial(self._url_sync.open, self._slugs[position])),
            self._slugs.index(self._url_sync.slug),
            in_use=lambda: self._uploads.is_receiving,
        )
        self.page = pmui.Page(
            title="statscope",
            header=[pn.Row(pn.HSpacer(), *self._create_buttons(), **STRETCH_WIDTH)],
            main=[self._url_sync.layout, self._tabs.layout],
            theme_config=PAGE_THEME,
            sx=PAGE_STYLE,
            busy_indicator=None,
        )
        unlink_busy_flag(self.page)  # each lab shows its own progress
        # Panel would keep a handler, and so the page and its data, for ever. Likewise its toasts.
        url_sync = weakref.proxy(self._url_sync)
        pn.config.exception_handler = lambda error: url_sync.show_notice(format_user_error(error))
        self.page.param.watch(
            lambda event: run_when_loaded(partial(self._url_sync.set_dark_theme, event.new)),
            "dark_theme",
        )
        pn.state.curdoc.on_event("document_ready", self._resume_labs)
        pn.state.on_session_destroyed(lambda _: self._uploads.clear())

    def _create_buttons(self) -> list[pmui.Button]:
        def create_button(label: str, icon: str, action: Callable[[], None]) -> pmui.Button:
            return pmui.Button(
                label=label, icon=icon, on_click=lambda _: run_when_loaded(action), **HEADER_BUTTON
            )

        self._copy = create_button("Copy link", "link", self._on_link_copied)
        self._copy.js_on_click(code=_COPY_LINK)
        self._present = create_button("Present", "co_present", self._toggle_presenting)
        if not self._classroom:
            return [self._copy, self._present]
        self._copy_links_to(rank_addresses(self._classroom)[0])
        if "invite" in pn.state.session_args:
            pn.state.onload(self._show_invitation)
        return [
            create_button("Invite", "qr_code", self._show_invitation),
            self._copy,
            self._present,
        ]

    def _copy_links_to(self, url_sync: str) -> None:
        assert self._classroom
        self._copy.tags = [url_sync, f"#code={self._classroom.code}"]

    def _on_link_copied(self) -> None:
        self._copy.label = "Copied"
        pn.state.add_periodic_callback(partial(setattr, self._copy, "label", "Copy link"), 2000, 1)

    def _show_invitation(self) -> None:
        assert self._classroom
        if not self._invitation:
            self._invitation = Invitation(self._classroom, self._url_sync.get_short_query)
            self._invitation.network.param.watch(lambda e: self._copy_links_to(e.new), "value")
            self._url_sync.layout.append(self._invitation.dialog)
        self._invitation.dialog.open = True

    def _toggle_presenting(self) -> None:
        self._presenting = not self._presenting
        self._present.label = "Stop presenting" if self._presenting else "Present"
        for lab in self._labs:
            lab.screen.set_presenting(self._presenting)

    def _build(self, position: int) -> pn.viewable.Viewable:
        if position == 0:
            return Home(self._lab_classes, lambda index: self._select_tab(index + 1))
        lab_class = self._lab_classes[position - 1]
        lab = (
            lab_class(upload=self._uploads.create_upload())
            if issubclass(lab_class, DataLab)
            else lab_class()
        )
        self._url_sync.register_lab(lab)
        self._labs.append(lab)
        if self._presenting:
            lab.screen.set_presenting(True)
        return lab.screen.layout

    def _select_tab(self, index: int) -> None:
        pn.state.onload(partial(setattr, self._tabs.menu, "active", index))

    def _resume_labs(self, _: object) -> None:
        """Restart the runs that ended with the connection, if the page has reloaded."""
        for lab in self._labs:
            lab.screen.resume()
