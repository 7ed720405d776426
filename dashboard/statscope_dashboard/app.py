"""The web server."""

import gc
import logging
import secrets
import sys
import warnings
import webbrowser
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

import panel as pn
import psutil
from tornado.ioloop import IOLoop
from tornado.websocket import WebSocketClosedError

import statscope_dashboard
from statscope.compute import get_thread_count
from statscope_dashboard.compat import panel_caching
from statscope_dashboard.compat.private_apis import prepend_routes
from statscope_dashboard.frame.components.text import ERROR_STYLE, Text
from statscope_dashboard.frame.execution.live_run import format_user_error
from statscope_dashboard.frame.execution.scheduler import SCHEDULER
from statscope_dashboard.frame.lab import Lab
from statscope_dashboard.frame.plotting import template_store
from statscope_dashboard.serving import connection, home, static_files
from statscope_dashboard.serving.classroom import MAX_VISITORS, ClassCodeAuthProvider, Classroom
from statscope_dashboard.serving.hosts import create_host_rule
from statscope_dashboard.serving.invitation import count_connections
from statscope_dashboard.serving.session import Session
from statscope_dashboard.serving.warm_up import warm_up

# A page makes more than 20,000 objects, and a full collection stalls a class for a second.
GC_THRESHOLDS = (20_000, 10, 50)
LABS: list[type[Lab]] = [getattr(statscope_dashboard, name) for name in statscope_dashboard.LABS]


def start_server(
    port: int, *, open_browser: bool, classroom: Classroom | None = None, **options: Any
) -> Any:
    """A server for this machine alone, or for a class on any of its networks. Run its io_loop."""
    # The page's theme sends back style sheets that Bokeh already has, at every table drawn.
    warnings.filterwarnings("ignore", "reference already known")
    logging.getLogger("asyncio").addFilter(_should_log)
    # Tornado also accepts a websocket whose origin is the host that it was sent to.
    origins = [f"localhost:{port}", f"127.0.0.1:{port}"]
    options = {
        "address": "127.0.0.1",
        "check_unused_sessions_milliseconds": 2000,
        "unused_session_lifetime_milliseconds": 1000 * connection.SESSION_LIFETIME_SECONDS,
        "session_token_expiration": connection.TOKEN_LIFETIME_SECONDS,
        # The page's token is readable by scripts. Authentication reads each request's own cookie.
        "include_cookies": [],
        "include_headers": ["Host"],
    } | options
    if classroom:
        _prepare_class(classroom, open_browser)
        origins += [urlsplit(classroom.url).netloc] if classroom.url else []
        options |= {
            "address": "0.0.0.0",
            "auth_provider": ClassCodeAuthProvider(classroom),
            "cookie_secret": secrets.token_hex(32),
        }
    # The objects loaded so far are permanent; collecting them would stall every session.
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    sys.setswitchinterval(0.001)  # the event loop waits this long for the GIL after every send
    panel_caching.skip_development_checks()
    panel_caching.unregister_unused_widgets()
    pn.config.js_modules = static_files.MODULES
    server = pn.serve(
        lambda: _build_page(classroom),
        port=port,
        websocket_origin=origins,
        show=open_browser and not classroom,
        verbose=not classroom,
        title="statscope",
        compress_response=True,
        start=False,
        **options,
    )
    routes = [create_host_rule(classroom), *static_files.ROUTES, *home.ROUTES, *connection.ROUTES]
    prepend_routes(server, routes)
    server.start()
    return server


def _should_log(record: logging.LogRecord) -> bool:
    """Filter out the error that is raised when a page closes during a send."""
    return not (record.exc_info and record.exc_info[0] is WebSocketClosedError)


def _prepare_class(classroom: Classroom, open_browser: bool) -> None:
    SCHEDULER.threads_per_job = max(1, get_thread_count(None) // 2)  # the rest serve the pages
    panel_caching.cache_resource_search()
    warm_up(LABS)
    address = classroom.list_addresses()[0]
    own_page = classroom.build_invitation_url(f"http://localhost:{classroom.port}", "?invite=1")
    print(f"Students go to {address} with the class code {classroom.spaced_code}")
    print(f"Your page, with the QR code: {own_page}", flush=True)
    if open_browser:
        IOLoop.current().add_callback(webbrowser.open, own_page)


def _build_page(classroom: Classroom | None) -> pn.viewable.Viewable:
    """A new visitor's page. Panel would show them the traceback of any error in building it."""
    if count_connections(pn.state.curdoc.session_context) >= MAX_VISITORS:
        return Text(f"This server is full: it takes {MAX_VISITORS} pages at a time.")
    try:
        pn.state.on_session_destroyed(_release_memory)
        if (
            not template_store.CACHE_DIRECTORY.exists()
        ):  # HoloViews loads while the browser draws Home
            preload = partial(import_module, "statscope_dashboard.frame.plotting.holoviews_backend")
            IOLoop.current().call_later(0.5, SCHEDULER.submit, preload)
        return Session(LABS, classroom).page
    except Exception as error:
        return Text(format_user_error(error), styles=ERROR_STYLE)


def _release_memory(context: Any) -> None:
    """After the last session has ended, return the freed heap to the operating system."""
    if not context.server_context.sessions and hasattr(psutil, "heap_trim"):
        IOLoop.current().call_later(1, lambda: (gc.collect(), psutil.heap_trim()))
