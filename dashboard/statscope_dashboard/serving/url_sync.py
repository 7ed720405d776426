"""Synchronises the URL with a session's labs, and restores them from the initial URL."""

import asyncio
from collections.abc import Callable
from urllib.parse import urlencode

import panel as pn
import param
from panel.custom import JSComponent

from statscope_dashboard.frame import link
from statscope_dashboard.frame.components.text import Text
from statscope_dashboard.frame.data.upload import OWN, Upload
from statscope_dashboard.frame.lab import DataLab, Lab

DEBOUNCE_SECONDS = 0.25  # browsers rate-limit history updates, which a drag would exceed
NOTICE_STYLE = {"background": "#e69f0033", "padding": "8px 12px", "border-radius": "6px"}


class AddressBar(JSComponent):
    """Writes ``state["query"]``, in a new history entry if ``state["navigation_count"]`` rose."""

    state = param.Dict({"query": "", "navigation_count": 0})

    _esm = "url_sync.js"

    def __init__(self, on_popstate: Callable[[str], None]) -> None:
        super().__init__(margin=0)
        self._on_popstate = on_popstate

    def _handle_msg(self, slug: str) -> None:
        self._on_popstate(slug)


class UrlSync:
    """``select_tab`` is called with a tab's index when the visitor goes Back or Forward."""

    def __init__(self, slugs: list[str], select_tab: Callable[[int], None]) -> None:
        self._slugs, self._select_tab = slugs, select_tab
        self._initial_query = {
            k: v[-1].decode(errors="replace") for k, v in pn.state.session_args.items()
        }
        self._labs: dict[str, Lab] = {}
        self._included_slugs = {key.partition(".")[0] for key in self._initial_query}
        self._is_write_scheduled = False
        self._navigation_count = 0
        self._is_dark = self._initial_query.get("theme") == "dark"
        self._bar = AddressBar(self._restore_tab)
        self._notice = Text(styles=NOTICE_STYLE, css_classes=["lab-notice"], margin=(6, 18))
        self.layout = pn.Column(self._notice, self._bar, sizing_mode="stretch_width")

        self.slug = self._initial_query.get("lab", "")
        notices = []
        if self.slug not in ["", *slugs]:
            notices.append(f"There is no lab called '{self.slug[:40]}'.")
            self.slug = ""
        if self._initial_query.get("v", str(link.VERSION)) != str(link.VERSION):
            notices.append("This link was made by a newer statscope, so its view may differ here.")
        self._notices = notices
        self._notice.set(" ".join(self._notices))

    def register_lab(self, lab: Lab) -> None:
        """Apply the link's settings to a new lab, and watch it for changes."""
        if isinstance(lab, DataLab):
            prefix = self._find_upload_prefix(lab.slug)
            _, rejected = link.decode(lab.upload, self._get_options(prefix), Upload.LINKED)
            self._add_notices(_format_rejections(prefix, rejected))
            lab.upload.param.watch(lambda *_: self._on_lab_changed(lab), [*Upload.LINKED, "data"])
        if texts := self._get_section(lab.slug):
            self._add_notices(_format_rejections(lab.slug, link.restore_lab(lab, texts)))
        self._labs[lab.slug] = lab
        lab.param.watch(lambda *_: self._on_lab_changed(lab), lab.get_setting_names())
        lab.on_stop(lambda: self._on_lab_changed(lab))

    def show_notice(self, message: str) -> None:
        """Show a message above the tabs."""
        self._notice.set(message)

    def open(self, slug: str) -> None:
        self._navigation_count += slug != self.slug
        self.slug = slug
        self._write_url()

    def set_dark_theme(self, is_dark: bool) -> None:
        self._is_dark = is_dark
        self._write_url()

    def get_short_query(self) -> str:
        """The open lab's changed settings only, so that the QR code is coarse enough to scan."""
        texts = link.encode_briefly(self._labs[self.slug]) if self.slug else {}
        keys = {f"{self.slug}.{name}": text for name, text in texts.items()}
        return "?" + urlencode({"lab": self.slug} | keys, safe=",")

    def _restore_tab(self, slug: str) -> None:
        self.slug = slug if slug in self._slugs else ""
        self._select_tab(self._slugs.index(self.slug))

    def _add_notices(self, notices: list[str]) -> None:
        if new_notices := [notice for notice in notices if notice not in self._notices]:
            self._notices += new_notices
            self._notice.set(" ".join(self._notices))

    def _get_section(self, prefix: str) -> dict[str, str]:
        items = self._initial_query.items()
        return {k.removeprefix(f"{prefix}."): v for k, v in items if k.startswith(f"{prefix}.")}

    def _find_upload_prefix(self, slug: str) -> str:
        """The prefix of a lab's reading options in the initial URL."""
        return f"upload.{slug}" if self._get_section(f"upload.{slug}") else "upload"

    def _get_options(self, prefix: str) -> dict[str, str]:
        return {name: text for name, text in self._get_section(prefix).items() if "." not in name}

    def _encode_options(self, slug: str) -> dict[str, str]:
        """A tab's reading options: those of its lab, or the link's if it has not been built."""
        if slug not in self._labs:
            return self._get_options(self._find_upload_prefix(slug))
        lab = self._labs[slug]
        return link.encode(lab.upload, Upload.LINKED) if isinstance(lab, DataLab) else {}

    def _on_lab_changed(self, lab: Lab) -> None:
        self._included_slugs.add(lab.slug)
        if not self._is_write_scheduled:
            self._is_write_scheduled = True
            asyncio.get_running_loop().call_later(DEBOUNCE_SECONDS, self._write_url)

    def _write_url(self) -> None:
        """The open lab, the labs that were changed, and what the link held for the others."""
        self._is_write_scheduled = False
        sections = {
            slug: self._get_section(slug)
            for slug in sorted(self._included_slugs & set(self._slugs))
        }
        for slug, lab in self._labs.items():
            if slug == self.slug or slug in self._included_slugs:
                sections[slug] = link.encode_lab(lab)
        own_slugs = [slug for slug, texts in sections.items() if texts.get("dataset") == OWN]
        if self.slug in own_slugs or "upload" in self._included_slugs:
            sections["upload"] = self._encode_options(self.slug)
        defaults = link.encode(Upload(), Upload.LINKED)
        for slug in own_slugs:
            if slug != self.slug:  # with no key of its own, the lab would read the open tab's
                sections[f"upload.{slug}"] = defaults | self._encode_options(slug)
        keys = {
            f"{slug}.{name}": text
            for slug, texts in sections.items()
            for name, text in texts.items()
        }
        keys |= {"theme": "dark"} if self._is_dark else {}
        query = "?" + urlencode({"v": link.VERSION, "lab": self.slug} | keys, safe=",")
        self._bar.state = {"query": query, "navigation_count": self._navigation_count}


def _format_rejections(prefix: str, names: list[str]) -> list[str]:
    keys = ", ".join(f"{prefix}.{name[:40]}" for name in names[:10])
    return [f"The link's value for {keys} is not valid, so the default is used."] if names else []
