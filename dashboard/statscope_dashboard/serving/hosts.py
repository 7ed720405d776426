"""Rejects requests with a foreign Host header, which is how DNS rebinding reaches a server."""

import socket
from urllib.parse import urlsplit

import psutil
from tornado.httputil import HTTPServerRequest
from tornado.routing import Matcher, Rule
from tornado.web import RequestHandler

from statscope_dashboard.serving.classroom import Classroom

LOOPBACK_HOSTS = {"localhost", "127.0.0.1", "[::1]"}
# Reserved domains, in which a website cannot register a name (RFC 6761, 6762, 8375; ICANN).
PRIVATE_SUFFIXES = (".local", ".localhost", ".home.arpa", ".internal", ".test")


class _ForeignHostMatcher(Matcher):
    """Ignores the port, which a tunnel or a proxy changes."""

    def __init__(self, classroom: Classroom | None) -> None:
        self._classroom = classroom
        self._own_hosts = set(LOOPBACK_HOSTS)
        if classroom:
            names = [socket.gethostname().lower(), socket.getfqdn().lower()]
            self._own_hosts |= {*names, *(name.partition(".")[0] for name in names)}
            if url_host := urlsplit(classroom.url or "").hostname:
                self._own_hosts.add(f"[{url_host}]" if ":" in url_host else url_host)

    def match(self, request: HTTPServerRequest) -> dict[str, object] | None:
        return None if self._is_own_host(request.host_name.removesuffix(".")) else {}

    def _is_own_host(self, host: str) -> bool:
        if host in self._own_hosts:
            return True
        # Addresses are not cached: they change when the machine joins another network.
        return self._classroom is not None and (
            host.endswith(PRIVATE_SUFFIXES)
            or any(
                entry.address == host
                for entries in psutil.net_if_addrs().values()
                for entry in entries
            )
        )


class _ForeignHostHandler(RequestHandler):
    def prepare(self) -> None:
        self.set_status(403)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(
            "403: the Host header is not a name or address of this server. Use the address that "
            "statscope printed, or start it with --classroom --url and this address."
        )


def create_host_rule(classroom: Classroom | None) -> Rule:
    """A route that answers 403 to a foreign host. It must precede every other route."""
    return Rule(_ForeignHostMatcher(classroom), _ForeignHostHandler)
