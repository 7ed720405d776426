import asyncio
import gzip
import io
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qs, urlsplit
from urllib.request import Request, urlopen

import psutil
import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect
from tornado.httpclient import HTTPClientError
from tornado.websocket import websocket_connect

from tests.browser.driver import UNTRUSTED_HOST, Visitor, run_class_server, start_server_process


@pytest.fixture(scope="module")
def room(browser):
    with run_class_server(labs=["RegionLab"]) as (process, address, code):
        yield process, address, code


def student(browser, room, **options):
    return Visitor(browser, room[1].replace("127.0.0.1", UNTRUSTED_HOST), **options)


def is_listening_on(process):
    sockets = psutil.Process(process.pid).net_connections()
    return {s.laddr.ip for s in sockets if s.status == psutil.CONN_LISTEN}


def test_only_a_class_is_served_beyond_the_loopback(room):
    assert is_listening_on(room[0]) == {"0.0.0.0"}
    with start_server_process(labs=["RegionLab"]) as (process, _):
        assert is_listening_on(process) == {"127.0.0.1"}


def test_the_page_and_the_websocket_need_the_code(browser, room):
    visitor = student(browser, room).open("lab=region&region.preset=sphere")
    page = visitor.page
    page.get_by_label("Class code").fill("AAAA AAAA")
    page.get_by_role("button", name="Join").click()
    expect(page.get_by_role("alert")).to_contain_text("not today's code")
    assert visitor.find_accessibility_violations() == []
    page.get_by_label("Class code").fill(room[2].lower())
    page.get_by_role("button", name="Join").click()
    expect(visitor.wait_until_done().part("notes")).to_contain_text("seen along its other axes")

    # Even the token of a real page does not open a websocket without the cookie.
    token = re.findall(r'"token":"([^"]+)"', page.content())[0]
    page.close()

    async def connect():
        await websocket_connect(f"ws{room[1][4:]}/ws", subprotocols=["bokeh", token])

    with pytest.raises(HTTPClientError, match="403"), ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, connect()).result()  # Playwright owns this thread's loop


def test_the_qr_code_and_the_copied_link_open_the_teachers_view(browser, room):
    code = room[2].replace(" ", "")
    teacher = student(browser, room).open(f"lab=region&region.v=2.5#code={code}").wait_until_done()
    sentence, page = teacher.text("sentence"), teacher.page
    assert not page.evaluate("isSecureContext")
    page.wait_for_url(re.compile("v=1"))
    page.get_by_role("button", name="Copy link").click()
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('input'), {id: 'to'}))"
    )
    page.locator("#to").press("ControlOrMeta+v")
    copied = page.locator("#to").input_value()

    page.get_by_role("button", name="Invite").click()
    expect(page.locator(".class-count")).to_have_text("1 connected, you included")
    picture = Image.open(io.BytesIO(page.locator(".class-qr img").screenshot()))
    scanned = zxingcpp.read_barcode(picture).text
    assert scanned.startswith(page.locator(".class-address div").first.text_content())
    assert parse_qs(urlsplit(scanned).query)["region.v"] == ["2.5"]

    phones = [student(browser, room, width=390) for _ in range(2)]
    for phone, link in zip(phones, (copied, scanned), strict=True):
        phone.open(link.partition("?")[2]).wait_until_done()
        assert phone.text("sentence") == sentence
    expect(page.locator(".class-count")).to_have_text("3 connected, you included")
    for visitor in (teacher, *phones):
        visitor.page.close()
        assert visitor.problems == []


def test_a_phone_that_slept_comes_back_to_its_settings(browser, room):
    phone = student(browser, room, width=390)
    phone.page.add_init_script(
        "window.WebSocket = class extends WebSocket { constructor(...a) { super(...a); "
        "window.socket = this } }"
    )
    phone.open(f"lab=region#code={room[2]}").wait_until_done()
    phone.choose("Hypothesis H", "sphere")
    phone.page.wait_for_url(re.compile("shape=sphere"))
    with phone.page.expect_event("load"):
        phone.page.evaluate("socket.close()")
    expect(phone.wait_until_done().page.get_by_role("slider", name="Radius")).to_be_attached()
    phone.page.close()


@pytest.mark.parametrize("script", ["js/bokeh.min.js", "extensions/panel/panel.min.js"])
def test_scripts_are_compressed_once_for_all(room, script):
    request = Request(f"{room[1]}/static/{script}", headers={"Accept-Encoding": "gzip"})
    with urlopen(request) as reply:
        body = reply.read()
    assert reply.headers["Content-Length"] == str(len(body))  # else it was made on the way
    assert b"Bokeh" in gzip.decompress(body)
