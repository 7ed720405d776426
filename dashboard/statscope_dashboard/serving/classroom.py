"""A class: its code, its addresses, and authentication by the code."""

import asyncio
import ipaddress
import secrets
import socket
import time
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from panel.auth import BasicAuthProvider, BasicLoginHandler
from panel.io.server import DocHandler
from tornado.web import RequestHandler

CODE_ALPHABET = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # without look-alike characters
CODE_LENGTH = 8  # 10**12 codes: far more than a server can be asked about in a term
MAX_VISITORS = 200
MAX_UPLOAD_BYTES = 25_000_000  # each visitor's, so that a class fits in a laptop's memory
IDLE_PROBE_SECONDS, MAX_QUEUE_SECONDS = 0.005, 0.25


def _generate_code() -> str:
    return "".join(secrets.choice(CODE_ALPHABET) for _ in range(CODE_LENGTH))


@dataclass(frozen=True)
class Classroom:
    """``url`` is where students find the server if a proxy stands in front of it."""

    port: int
    url: str | None = None
    code: str = field(default_factory=_generate_code)

    @property
    def spaced_code(self) -> str:
        return f"{self.code[:4]} {self.code[4:]}"

    def list_addresses(self) -> list[str]:
        """This machine's current URLs, the most likely to be reachable first."""
        if self.url:
            return [self.url]
        running = {name for name, state in psutil.net_if_stats().items() if state.isup}
        hosts = [
            ipaddress.IPv4Address(entry.address)
            for name, entries in psutil.net_if_addrs().items()
            for entry in entries
            if name in running and entry.family == socket.AF_INET
        ]
        # Containers and virtual machines make networks of their own, with this machine as .1.
        hosts.sort(key=lambda host: (host.is_loopback, host.is_link_local, host.packed[-1] == 1))
        return [f"http://{host}:{self.port}" for host in hosts]

    def build_invitation_url(self, address: str, query: str = "") -> str:
        """A URL that carries the class code in its fragment, which no server or proxy logs."""
        return f"{address}/{query}#code={self.code}"

    def is_valid_code(self, typed: str) -> bool:
        normalized = "".join(filter(str.isalnum, typed)).upper()
        return secrets.compare_digest(normalized.encode(), self.code.encode())


class _LoginHandler(BasicLoginHandler):
    """The page's script posts the code, and then goes on to the view that was asked for."""

    def get(self) -> None:
        self.write(Path(__file__).with_name("login.html").read_bytes())

    def post(self) -> None:
        if self.application.auth_provider.classroom.is_valid_code(
            self.get_body_argument("code", "")
        ):
            self.set_current_user(secrets.token_hex(8))  # Panel keeps each session to its user
        else:
            self.set_status(403)


class ClassCodeAuthProvider(BasicAuthProvider):
    """Panel's authentication, of the page and its websocket, with the class code as password."""

    login_handler = _LoginHandler
    get_user = None  # Bokeh takes either this or get_user_async

    def __init__(self, classroom: Classroom) -> None:
        self.classroom = classroom
        self._queue = asyncio.Lock()
        super().__init__()

    async def get_user_async(self, handler: RequestHandler) -> str | None:
        user: str | None = super().get_user(handler)
        if user and isinstance(handler, DocHandler):
            await self._wait_until_idle()
        return user

    async def _wait_until_idle(self) -> None:
        """Build a page when the event loop is idle, or after MAX_QUEUE_SECONDS.

        When a class joins at once, nobody would otherwise get a figure before the last page.
        """
        async with self._queue:
            deadline = time.monotonic() + MAX_QUEUE_SECONDS
            while (probe_start := time.monotonic()) < deadline:
                await asyncio.sleep(IDLE_PROBE_SECONDS)
                if time.monotonic() - probe_start < 2 * IDLE_PROBE_SECONDS:
                    return
