"""The Host header check and the page's token. Every request goes to a server on loopback."""

import re
import socket
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from bokeh.util.token import get_token_payload
from tornado.httputil import HTTPHeaders, HTTPServerRequest, RequestStartLine

from statscope_dashboard.serving.classroom import Classroom
from statscope_dashboard.serving.hosts import create_host_rule

WEBSOCKET_HEADERS = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "dGhlIHNhbXBsZSBub25jZQ==",
}


def send_request(address, path, headers):
    with closing(HTTPConnection(urlsplit(address).netloc, timeout=60)) as connection:
        connection.request("GET", path, headers=headers)
        response = connection.getresponse()
        return response.status, response.read().decode()


def is_rejected(host, classroom):
    request = HTTPServerRequest(
        start_line=RequestStartLine("GET", "/", "HTTP/1.1"), headers=HTTPHeaders({"Host": host})
    )
    return create_host_rule(classroom).matcher.match(request) is not None


@pytest.mark.parametrize("path", ["/", "/ws", "/autoload.js", "/ping", "/static/js/bokeh.min.js"])
def test_foreign_host_gets_403(address, path):
    headers = {"Host": "foreign.example", "Origin": "http://foreign.example"}
    status, body = send_request(
        address, path, headers | (WEBSOCKET_HEADERS if path == "/ws" else {})
    )
    assert status == 403
    assert "Host header" in body


def test_token_holds_no_cookies_or_credentials(address):
    status, body = send_request(address, "/", {"Cookie": "other=secret", "Authorization": "secret"})
    assert status == 200
    payload = get_token_payload(re.search(r'"token":\s*"([^"]+)"', body)[1])
    assert payload["cookies"] == {}
    assert "secret" not in repr(payload)


def test_default_server_accepts_only_loopback_hosts():
    for host in ["localhost:5006", "LOCALHOST:8000", "127.0.0.1", "[::1]:5006"]:
        assert not is_rejected(host, None)
    for host in ["localhost.foreign.example", "class.test", "192.0.2.1:5006"]:
        assert is_rejected(host, None)


def test_class_accepts_its_own_addresses_names_and_url():
    classroom = Classroom(5006, "https://Stats.example.edu")
    own_hosts = [urlsplit(address).netloc for address in Classroom(5006).list_addresses()]
    for host in [*own_hosts, socket.gethostname(), "laptop.local:5006", "stats.example.edu"]:
        assert not is_rejected(host, classroom)
    for host in ["foreign.example", "stats.example.edu.foreign.example", "192.0.2.1:5006"]:
        assert is_rejected(host, classroom)
