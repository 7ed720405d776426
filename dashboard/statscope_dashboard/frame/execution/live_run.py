"""Synchronises a screen with a lab's settings. The computation runs on worker threads."""

import asyncio
import logging
import time
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any, Protocol

import panel as pn
from panel.io.state import set_curdoc

from statscope import ConvergenceError, InputError
from statscope.compute import is_compiling
from statscope_dashboard.frame.execution.memory_budget import MEMORY_BUDGET
from statscope_dashboard.frame.execution.runs import Run, subscribe_to_run
from statscope_dashboard.frame.execution.scheduler import SCHEDULER
from statscope_dashboard.frame.model.analysis import View
from statscope_dashboard.frame.model.lab_model import LabModel

POLL_INTERVAL_SECONDS = 0.4  # also the delay before a waiting status is shown
SUPERSEDED_SECONDS = 0.8  # the timeout of a first result whose settings have changed
WAITING_FOR_MEMORY = "Waiting for memory, which other runs are using…"
logger = logging.getLogger("statscope")


class _RunAbandoned(Exception):
    """The first result of a run is no longer awaited."""


class Display(Protocol):
    view: View | None

    def prepare(self, view: View) -> None: ...
    def show(self, view: View, *, running: bool) -> None: ...
    def show_waiting(self, status: str) -> None: ...
    def show_error(self, message: str) -> None: ...
    def show_stopped(self) -> None: ...


def format_user_error(error: Exception) -> str:
    """The message of an input error, or a generic one. Other errors are logged, never shown."""
    if isinstance(error, InputError | ConvergenceError):
        return str(error)
    logger.error("Unexpected error", exc_info=error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory. Try fewer rows or columns."
    return "Something went wrong. The details are in the server's log."


def _wrap_future(job: Future) -> asyncio.Future:
    wrapped = asyncio.wrap_future(job)
    # Retrieve the exception of an abandoned step, which asyncio would otherwise log.
    wrapped.add_done_callback(lambda done: done.cancelled() or done.exception())
    return wrapped


class LiveRun:
    """One task per lab. A change of settings cancels the previous run.

    Its first result is still drawn if it is quick, so that results follow a drag.
    """

    def __init__(self, lab: LabModel, display: Display) -> None:
        self._lab, self._display = lab, display
        document = pn.state.curdoc
        self._document = document if document and document.session_context else None
        self._context = self._document and self._document.session_context
        self._page_loaded = False
        self._task: asyncio.Task[None] | None = None
        self._restart = self._redraw = self._stop = self._is_stale = False
        self._interrupt: asyncio.Future[None] | None = None

    @property
    def served(self) -> bool:
        return self._document is not None

    @property
    def busy(self) -> bool:
        return self._task is not None and not self._task.done()

    @property
    def is_current(self) -> bool:
        """Whether the last result shown comes from the present settings."""
        return not (self._restart or self._is_stale)

    def request(self, *, recompute: bool = True) -> None:
        """Request an update. Without ``recompute``, only the view of the result is rebuilt."""
        self._restart |= recompute
        self._redraw |= not recompute
        self._ensure_task()

    def _ensure_task(self) -> None:
        self._interrupt_wait()
        if self.busy or not self._page_loaded:
            return
        try:
            self._task = asyncio.get_running_loop().create_task(self._process_requests())
        except RuntimeError:  # a script, with no event loop
            asyncio.run(self._process_requests())

    def start(self, *, has_result: bool) -> None:
        """Call when the page has loaded. Panel drops the changes that are made before that."""
        self._page_loaded = True
        self._restart |= not has_result
        self._ensure_task()

    def resume(self) -> None:
        """Call when the page is back: the work that ended when it was gone starts again."""
        view = self._display.view
        is_unfinished = self._is_stale or view is None or view.progress < 1
        self._restart |= is_unfinished and not (self.busy or self._stop)
        self._ensure_task()

    def stop_or_continue(self) -> None:
        if self.busy:
            self._stop = True
            self._interrupt_wait()
        else:
            self.request()

    def _interrupt_wait(self) -> None:
        if self._interrupt and not self._interrupt.done():
            self._interrupt.set_result(None)

    @property
    def _page_closed(self) -> bool:
        session = self._context and self._context.session
        return bool(self._context) and not (session and session.connection_count)

    async def _process_requests(self) -> None:
        while (self._restart or self._redraw) and not self._page_closed:
            try:
                if self._restart:
                    await self._execute_run()
                else:
                    self._redraw = False
                    if (view := self._display.view) and not self._is_stale:
                        await self._show_result(view.result, view)
            except _RunAbandoned:
                self._is_stale = True
                if not self._restart:
                    await self._update_document(self._display.show_stopped)
            except Exception as error:
                self._is_stale = True
                if not self._restart:
                    await self._update_document(
                        partial(self._display.show_error, format_user_error(error))
                    )
            finally:
                MEMORY_BUDGET.release(self)

    async def _reserve_memory(self, byte_count: int) -> None:
        while not MEMORY_BUDGET.try_reserve(self, byte_count):
            await self._update_document(partial(self._display.show_waiting, WAITING_FOR_MEMORY))
            await asyncio.sleep(POLL_INTERVAL_SECONDS)
            if self._restart or self._stop or self._page_closed:
                raise _RunAbandoned

    async def _execute_run(self) -> None:
        self._restart, self._stop, self._is_stale = False, False, True
        with subscribe_to_run(self._lab, share=self.served) as run:
            if run.result is None:
                await self._reserve_memory(self._lab.estimate_bytes(run.settings))
                await self._await_priority_job(run.request_step(), can_abandon=True)
            await self._show_result(shown := run.result, run, running=True, is_first_result=True)
            while run.analysis.get_progress(shown) < 1 and not (self._restart or self._page_closed):
                result = run.result
                if self._stop or self._redraw:
                    running = not self._stop
                    await self._show_result(shown := result, run, running=running)
                    if not running:
                        return
                elif result is shown:
                    await self._await_streamed_job(run.request_step())
                else:
                    job = SCHEDULER.submit(self._make_view_job(result, run), streamed=True)
                    if await self._await_streamed_job(job):
                        shown = result
                        await self._update_document(
                            partial(self._display.show, job.result(), running=True)
                        )
                    job.cancel()

    async def _show_result(
        self,
        result: Any,
        origin: Run | View,
        *,
        running: bool = False,
        is_first_result: bool = False,
    ) -> None:
        self._redraw = False
        view = await self._await_priority_job(SCHEDULER.submit(self._make_view_job(result, origin)))
        self._is_stale &= not is_first_result
        await self._update_document(partial(self._display.show, view, running=running))

    def _make_view_job(self, result: Any, origin: Run | View) -> Callable[[], View]:
        settings = self._lab.with_display_settings(origin.settings)

        def build_view() -> View:
            view = origin.analysis.build_view(result, settings)
            self._display.prepare(view)
            return view

        return build_view

    async def _await_priority_job(self, job: Future, *, can_abandon: bool = False) -> Any:
        """Await a priority job, and show a waiting status if it is slow."""
        future, started = _wrap_future(job), time.monotonic()
        while not (await asyncio.wait([future], timeout=POLL_INTERVAL_SECONDS))[0]:
            is_superseded = self._restart and time.monotonic() - started > SUPERSEDED_SECONDS
            if can_abandon and (is_superseded or self._stop or self._page_closed):
                raise _RunAbandoned
            status = "Compiling kernels (first start only)…" if is_compiling() else "Working…"
            await self._update_document(partial(self._display.show_waiting, status))
        return future.result()

    async def _await_streamed_job(self, job: Future) -> bool:
        """Await a streamed job until another request arrives. Return whether it has finished."""
        loop = asyncio.get_running_loop()
        self._interrupt = loop.create_future()
        futures, done = [_wrap_future(job), self._interrupt], set[asyncio.Future]()
        while not (done or self._page_closed):
            done, _ = await asyncio.wait(
                futures, timeout=POLL_INTERVAL_SECONDS, return_when=asyncio.FIRST_COMPLETED
            )
        if job.done():
            job.result()  # re-raises the job's exception
        return job.done()

    async def _update_document(self, change: Callable[[], None]) -> None:
        """Bokeh's models may be changed only in a callback that holds their document's lock."""
        if self._document is None:
            change()
            return

        async def apply_change(document: Any) -> None:
            with set_curdoc(document), pn.io.hold(document), document.models.freeze():
                change()

        if self._context and not self._page_closed:
            await self._context.with_locked_document(apply_change)
