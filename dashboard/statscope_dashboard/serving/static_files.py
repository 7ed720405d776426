"""Serves the page's 6 MB of scripts, compressed once instead of once for each visitor."""

import gzip
from functools import cache
from pathlib import Path
from typing import Any

from bokeh.embed.bundle import extension_dirs
from bokeh.server.views.multi_root_static_handler import MultiRootStaticHandler
from bokeh.server.views.static_handler import StaticHandler
from tornado.web import StaticFileHandler

from statscope_dashboard.compat import browser_patches


@cache
def _compress_file(path: str) -> bytes:
    return gzip.compress(Path(path).read_bytes(), compresslevel=4, mtime=0)


class _GzipCachingHandler(StaticFileHandler):
    @classmethod
    def get_content(cls, abspath: str, start: int | None = None, end: int | None = None) -> Any:
        return _compress_file(abspath)[start:end]

    def get_content_size(self) -> int:
        return len(_compress_file(str(self.absolute_path)))

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Content-Encoding", "gzip")


class _ExtensionHandler(_GzipCachingHandler, MultiRootStaticHandler):
    pass


class _BokehHandler(_GzipCachingHandler, StaticHandler):
    pass


MODULES = {script.stem: f"scripts/{script.name}" for script in browser_patches.SCRIPTS}
ROUTES = [
    (r"/scripts/(\w+\.js)", _GzipCachingHandler, {"path": browser_patches.DIRECTORY}),
    (r"/static/extensions/(.*\.(?:js|css))", _ExtensionHandler, {"root": extension_dirs}),
    (r"/static/(js/.*\.js)", _BokehHandler),
]
