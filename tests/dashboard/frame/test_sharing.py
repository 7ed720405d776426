"""Fair scheduling, and what visitors do and do not share."""

import ast
import asyncio
import gzip
import threading
import time
from pathlib import Path
from socket import AF_INET
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
from bokeh.document import Document
from panel.io.resources import Resources
from panel.io.state import set_curdoc

from statscope.compute.batches import get_thread_count
from statscope_dashboard import ClusterLab, RegionLab, TreeLab, app
from statscope_dashboard.compat import panel_caching
from statscope_dashboard.frame.data.upload import Upload
from statscope_dashboard.frame.execution import live_run, runs, scheduler
from statscope_dashboard.frame.execution.live_run import LiveRun
from statscope_dashboard.frame.execution.memory_budget import MemoryBudget
from statscope_dashboard.frame.execution.runs import SharedRuns, find_finished_run, subscribe_to_run
from statscope_dashboard.frame.execution.scheduler import Scheduler
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.labs.region.lab import RegionAnalysis
from statscope_dashboard.serving.classroom import MAX_VISITORS, Classroom
from statscope_dashboard.serving.warm_up import warm_up


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setattr(runs, "SHARED", SharedRuns(max_bytes=100_000))


def finish(lab):
    with subscribe_to_run(lab, share=True) as run:
        while not run.finished:
            run.request_step().result()
    return run


def test_first_results_go_before_streamed_work_and_streams_take_turns(monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE_SECONDS", 60)
    turns, order, free = Scheduler(cores=1), [], threading.Event()
    turns.submit(free.wait)
    turns.submit(lambda: order.append("first"))
    jobs = [turns.submit(lambda k=k: order.append(k), streamed=True) for k in range(3)]
    jobs.append(turns.submit(lambda: time.sleep(0.01), streamed=False))
    assert order == []
    free.set()
    assert [job.result(30) for job in jobs] == [None] * 4
    assert order == ["first", 0, 1, 2]


def test_a_job_that_never_ends_holds_up_nobody():
    turns, free = Scheduler(cores=1), threading.Event()
    stuck = [turns.submit(free.wait, streamed=streamed) for streamed in (False, True)]
    assert turns.submit(lambda: 1).result(30) == turns.submit(lambda: 1, streamed=True).result(30)
    assert not any(job.done() for job in stuck)
    free.set()


def test_a_job_can_be_held_to_fewer_threads():
    turns = Scheduler(cores=2)
    turns.threads_per_job = 7
    assert turns.submit(lambda: (get_thread_count(None), get_thread_count(3))).result(30) == (7, 3)


class LargeAnalysis(RegionAnalysis):
    def compute(self, settings, previous):
        yield SimpleNamespace(values=np.zeros(2000))


class Heavy(RegionLab):
    def select_analysis(self, settings):
        return LargeAnalysis()


def test_examples_are_computed_once_and_the_cache_is_bounded():
    first = finish(Heavy(u=1))
    assert finish(Heavy(u=1, scale=2)) is first  # a display setting
    assert first.request_step().result() is None  # a follower may ask just as the run ends
    assert finish(Heavy(u=2)) is not first
    for u in range(3, 10):
        finish(Heavy(u=u))
    assert find_finished_run(Heavy(u=1)) is None
    assert find_finished_run(Heavy(u=9)) is not None


def test_a_result_on_an_upload_is_never_shared():
    tables = [pd.DataFrame(np.random.default_rng(k).normal(size=(20, 4))) for k in range(2)]
    mine, yours = (finish(ClusterLab(table, n_resamples=10)) for table in tables)
    assert mine.result.linkage.tolist() != yours.result.linkage.tolist()
    assert find_finished_run(ClusterLab(tables[0], n_resamples=10)) is None


def test_warming_up_leaves_the_opening_view_ready(monkeypatch):
    monkeypatch.setattr(runs, "SHARED", SharedRuns())
    warm_up([RegionLab])
    assert find_finished_run(RegionLab()).result.test.bp == pytest.approx(0.020, abs=5e-4)


class EndlessAnalysis(RegionAnalysis):
    """A run that never finishes, and records its settings and threads in ``steps``."""

    def __init__(self, steps):
        self.steps = steps

    def compute(self, settings, previous):
        try:
            while True:
                time.sleep(0.002)
                self.steps.append((settings.u, threading.current_thread()))
                yield SimpleNamespace(progress=0.5)
        finally:
            self.steps.append((-settings.u, threading.current_thread()))

    def build_view(self, result, settings):
        return View(self, settings, result, {}, "", [], result.progress)


class Endless(RegionLab):
    def __init__(self, steps, **settings):
        super().__init__(**settings)
        self.analysis = EndlessAnalysis(steps)

    def select_analysis(self, settings):
        return self.analysis


def watching(lab):
    frames = []
    display = SimpleNamespace(
        show=lambda view, running: frames.append(running), show_waiting=str, prepare=str
    )
    run = LiveRun(lab, display)
    run._context = SimpleNamespace(session=SimpleNamespace(connection_count=1))
    run.start(has_result=False)
    return run, frames


async def wait_until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.005)


def test_a_newer_setting_or_a_closed_page_ends_a_run():
    steps = []

    async def scenario():
        run, _ = watching(lab := Endless(steps, u=1))
        await wait_until(lambda: steps)
        for lab.u in (2, 3, 4):
            run.request()
        await wait_until(lambda: steps[-1][0] == 4)
        run._context.session.connection_count = 0
        await wait_until(lambda: not run.busy and steps[-1][0] == -4)

    asyncio.run(scenario())
    values, threads = zip(*steps, strict=True)
    assert set(values) == {1, -1, 4, -4}
    assert threading.current_thread() not in threads


def test_a_run_beyond_the_memory_budget_waits_and_says_so(monkeypatch):
    monkeypatch.setattr(live_run, "MEMORY_BUDGET", MemoryBudget(150))
    monkeypatch.setattr(Endless, "estimate_bytes", lambda lab, settings: 100)
    first_steps, second_steps, statuses = [], [], []

    async def scenario():
        first, _ = watching(Endless(first_steps, u=1))
        await wait_until(lambda: first_steps)
        second, _ = watching(Endless(second_steps, u=2))
        second._display.show_waiting = statuses.append
        await wait_until(lambda: statuses)
        assert "Waiting for memory" in statuses[0] and not second_steps
        first.stop_or_continue()
        await wait_until(lambda: second_steps)
        second.stop_or_continue()
        await wait_until(lambda: not second.busy)

    asyncio.run(scenario())
    assert ClusterLab().estimate_bytes(ClusterLab().get_settings()) == 0
    lab = ClusterLab(np.zeros((100, 5000)))
    assert 5e8 < lab.estimate_bytes(lab.get_settings()) < 1e9


def test_a_shared_run_goes_on_until_its_last_follower_stops(monkeypatch):
    monkeypatch.setattr(LiveRun, "served", True)
    teachers, students = [], []

    async def scenario():
        (teacher, stopped), (student, frames) = (
            watching(Endless(steps, u=1)) for steps in (teachers, students)
        )
        await wait_until(lambda: frames)
        teacher.stop_or_continue()
        await wait_until(lambda: not teacher.busy)
        seen = len(frames)
        await wait_until(lambda: len(frames) > seen + 1)
        assert stopped[-1] is False and all(frames)
        student.stop_or_continue()
        await wait_until(lambda: teachers[-1][0] == -1)

    asyncio.run(scenario())
    assert students == []


def test_result_never_gives_an_older_settings_answer():
    async def cell():
        lab = RegionLab()
        lab.__panel__()
        before = lab.result.bp
        lab.v = 3.0
        assert lab.result.bp < before / 10
        await wait_until(lambda: lab.screen.is_current)
        assert lab.result is lab.view.result.test

    asyncio.run(cell())


def test_a_class_is_invited_to_its_proxy_or_its_likeliest_network(monkeypatch):
    hosts = {"lo": "127.0.0.1", "docker": "172.17.0.1", "wifi": "10.2.3.4", "cable": "10.9.9.9"}
    entries = {name: [SimpleNamespace(family=AF_INET, address=a)] for name, a in hosts.items()}
    states = {name: SimpleNamespace(isup=name != "cable") for name in hosts}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    assert Classroom(80).list_addresses() == [
        f"http://{hosts[n]}:80" for n in ("wifi", "docker", "lo")
    ]
    assert Classroom(80, "https://class.test").list_addresses() == ["https://class.test"]
    assert not Classroom(80).is_valid_code(Classroom(80).code) and not Classroom(80).is_valid_code(
        ""
    )


def test_a_full_server_says_so(monkeypatch):
    monkeypatch.setattr(app, "count_connections", lambda context: MAX_VISITORS)
    with set_curdoc(Document()):
        assert "is full" in app._build_page(None).object


@pytest.mark.parametrize("kind", [ClusterLab, TreeLab])
def test_a_small_file_that_unpacks_past_the_limit_is_refused(kind):
    lab = kind(upload=Upload(max_bytes=1_000_000), dataset="own")
    asyncio.run(lab.receive_files({"t.csv.gz": gzip.compress(b"a,b\n" + b"-1,-2\n" * 300_000)}))
    assert "1 MB" in lab.upload.data.error_message


def test_the_cached_search_gives_a_page_panels_own_files(monkeypatch):
    def files():
        resources = Resources(mode="server")
        return resources.css_files, resources.js_files, resources.js_modules

    expected = files()
    monkeypatch.setattr(Resources, "extra_resources", panel_caching._add_component_files)
    assert expected[0] and files() == files() == expected
    assert panel_caching._find_component_files.cache_info().hits


def test_every_kind_of_widget_in_the_source_is_defined_for_the_browser():
    files = Path(panel_caching.__file__).parent.parent.rglob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_bytes())))
    used = {
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "pmui"
    }
    assert used == panel_caching.WIDGETS
