"""A student's browser, as the server sees it: the same requests and Bokeh messages, and no drawing.

Bokeh's own Python client rebuilds every model, which would take more CPU than the server does.
"""

import asyncio
import html
import json
import random
import re
import time
from collections.abc import Iterator
from http.cookies import SimpleCookie
from typing import Any
from urllib.parse import urlencode, urljoin

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

TIMEOUT_SECONDS = 60


def iterate_models(message: Any) -> Iterator[dict]:
    """The models that a message defines."""
    if isinstance(message, dict):
        if message.get("type") == "object" and "id" in message:
            yield message
        message = list(message.values())
    if isinstance(message, list):
        for item in message:
            if isinstance(item, dict | list):
                yield from iterate_models(item)


class Student:
    def __init__(self, address: str, code: str, seed: int) -> None:
        self._address, self._code, self._random = address, code, random.Random(seed)
        self._shown = asyncio.Event()
        self._controls: dict[str, dict] = {}
        self._answers_after = 0
        self.problems: list[str] = []
        self.received = 0

    async def join(self, query: str) -> float:
        """Log in, load the page and its scripts, and connect. Seconds until a figure comes."""
        started, client = time.perf_counter(), AsyncHTTPClient(max_clients=500)
        login = await client.fetch(
            f"{self._address}/login", method="POST", body=urlencode({"code": self._code}),
            request_timeout=TIMEOUT_SECONDS,
        )  # fmt: skip
        jar = SimpleCookie("; ".join(c.split(";")[0] for c in login.headers.get_list("Set-Cookie")))
        headers = {"Cookie": jar.output(header="", sep=";").strip(), "Origin": self._address}
        request_options = {
            "headers": headers,
            "request_timeout": TIMEOUT_SECONDS,
            "connect_timeout": TIMEOUT_SECONDS,
        }
        page = (await client.fetch(f"{self._address}/?{query}", **request_options)).body.decode()
        assets = set(re.findall(r'"([^" ]*static/[^" ]+\.(?:js|css)[^" ]*)"', page))
        assets.add("static/extensions/panel-material-ui/panel-material-ui.bundle.js")
        await asyncio.gather(
            *(
                client.fetch(
                    urljoin(self._address, html.unescape(asset)),
                    decompress_response=False,
                    **request_options | {"headers": {"Accept-Encoding": "gzip"}},
                )
                for asset in assets
            )
        )
        token = re.findall(r'"token":"([^"]+)"', page)[0]
        request = HTTPRequest(f"ws{self._address.removeprefix('http')}/ws", **request_options)
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._listening = asyncio.create_task(self._read_messages())
        self._listening.add_done_callback(self._on_listener_done)
        await asyncio.wait_for(self._shown.wait(), TIMEOUT_SECONDS)
        return time.perf_counter() - started

    async def change_control(self, label: str, choices: list) -> float:
        """Give a control another of these values. Seconds until a figure changes after that."""
        control = self._controls[label]
        value = self._random.choice(
            [c for c in choices if c != control["attributes"].get("value", 0)]
        )
        control["attributes"]["value"] = value
        started = time.perf_counter()
        self._patch(kind="ModelChanged", model={"id": control["id"]}, attr="value", new=value)
        # Frames sent before the server had the change do not count. Panel then waits 50 ms
        # to apply it, and a frame of the older run in that gap would.
        self._answers_after += 1
        self._shown.clear()
        try:
            await asyncio.wait_for(self._shown.wait(), TIMEOUT_SECONDS / 4)
        except TimeoutError:
            self.problems.append(f"No figure answered {label} = {value}.")
        return time.perf_counter() - started

    def disconnect(self) -> None:
        self._listening.cancel()
        self._socket.close()

    def _on_listener_done(self, task: asyncio.Task) -> None:
        if not task.cancelled():
            self.problems.append(f"The connection ended: {task.exception()!r:.200}")

    def _send(self, kind: str, content: dict) -> None:
        header = {"msgid": str(self._random.random()), "msgtype": kind}
        for part in (header, {}, content):
            self._socket.write_message(json.dumps(part))

    def _patch(self, **event: Any) -> None:
        self._send("PATCH-DOC", {"events": [event]})

    async def _read_messages(self) -> None:
        while (header := await self._socket.read_message()) is not None:
            header = json.loads(header)
            parts = [
                await self._socket.read_message() or ""
                for _ in range(2 + 2 * header.get("num_buffers", 0))
            ]
            self.received += sum(map(len, parts))
            self._handle_message(header["msgtype"], str(parts[1]))

    def _handle_message(self, kind: str, content: str) -> None:
        if kind == "ACK":
            self._send("PULL-DOC-REQ", {})
        elif kind == "PULL-DOC-REPLY":
            for model in iterate_models(json.loads(content)):
                if label := model.get("attributes", {}).get("label"):
                    self._controls.setdefault(label, model)
            ready = {"type": "event", "name": "document_ready", "values": {"type": "map"}}
            self._answers_after += 1
            self._patch(kind="MessageSent", msg_type="bokeh_event", msg_data=ready)
            if '"revision"' in content:  # a shared result comes with the page
                self._shown.set()
        elif kind == "OK":
            self._answers_after -= 1
        elif kind == "ERROR" or re.search("Out of date|No result|went wrong", content):
            self.problems.append(content[:300])
        elif not self._answers_after and '"revision"' in content:
            self._shown.set()
