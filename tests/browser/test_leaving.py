import asyncio
import gc
import logging
import signal
import threading
import time
from concurrent.futures import Future

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from statscope.checks import Labelled
from statscope_dashboard import app
from statscope_dashboard.frame.figure import Figure
from statscope_dashboard.frame.upload import OwnData
from tests.browser.driver import Visitor, free_port, server_process


def traces_of(name):
    """The objects in this process that still hold the column with this name."""
    gc.collect()
    columns = {
        OwnData: lambda own: [] if own.table is None else own.table.columns,
        Labelled: lambda table: table.columns,
        Figure: lambda figure: (figure.xticks or {}).values(),
    }
    return [type(o) for o in gc.get_objects() if type(o) in columns and name in columns[type(o)](o)]


@pytest.fixture
def no_log_records():
    """Pytest keeps every record, and so the page that its arguments or traceback refer to."""
    logging.disable()
    yield
    logging.disable(logging.NOTSET)


@pytest.fixture
def own_server():
    """The address of a server in this process, where its objects can be seen."""
    port, started = free_port(), Future()

    async def serve():
        server = app.start_server(
            port,
            open_browser=False,
            check_unused_sessions_milliseconds=200,
            unused_session_lifetime_milliseconds=3000,
        )
        started.set_result(stop := Future())
        await asyncio.wrap_future(stop)
        server.stop()

    threading.Thread(target=lambda: asyncio.run(serve()), daemon=True).start()
    stop = started.result(60)
    yield f"http://127.0.0.1:{port}"
    stop.set_result(None)


def test_an_upload_and_its_run_go_when_the_visitor_leaves(
    browser, own_server, tmp_path, no_log_records
):
    values = np.random.default_rng(0).normal(size=(500, 40))
    pd.DataFrame(values).add_prefix("private").to_csv(tmp_path / "t.csv")
    visitor = Visitor(browser, own_server)
    visitor.open("lab=clusters&clusters.n_resamples=1000000")
    expect(visitor.part("status")).to_contain_text("Running")
    visitor.upload(tmp_path / "t.csv")
    expect(visitor.part("sentence")).to_contain_text("of 38 clusters")
    assert set(traces_of("private7")) == {OwnData, Labelled, Figure}
    visitor.page.close()
    deadline = time.monotonic() + 45
    while traces_of("private7") and time.monotonic() < deadline:
        time.sleep(1)
    assert traces_of("private7") == []


def test_one_ctrl_c_ends_the_server_during_a_long_step(browser):
    query = "lab=graphical&graphical.n_rows=30&graphical.n_variables=300&graphical.strength=0.01"
    with server_process() as (process, address):
        visitor = Visitor(browser, address).open(f"{query}&graphical.n_passes=10")
        expect(visitor.part("status")).to_contain_text("Working")
        process.send_signal(signal.SIGINT)
        assert process.wait(20) == 0  # the step takes longer
        visitor.page.close()
