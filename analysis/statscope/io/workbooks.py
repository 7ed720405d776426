"""Workbooks, parsed in a child process under a memory limit.

Calamine allocates the whole rectangle around a sheet's cells, and aborts its process if that
fails, so a file of 2 kB could otherwise end a server.
"""

import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from statscope.compute.cancellation import raise_if_cancelled
from statscope.errors import InputError

BASE_MEMORY_BYTES = 500_000_000
MEMORY_PER_FILE_BYTE = 100
MEMORY_PER_TEXT_BYTE = 10
POLL_SECONDS = 0.01
TIMEOUT_SECONDS = 300
_SCRIPT = Path(__file__).with_name("workbook_process.py")


def parse_workbook(raw: bytes, max_bytes: int, **request: Any) -> tuple[dict[str, Any], bytes]:
    """The reply of `workbook_process` to this request, and the CSV of at most ``max_bytes``."""
    max_memory = min(
        BASE_MEMORY_BYTES + MEMORY_PER_FILE_BYTE * len(raw),
        max(BASE_MEMORY_BYTES, MEMORY_PER_TEXT_BYTE * max_bytes),
    )
    argument = json.dumps(request | {"max_bytes": max_bytes, "max_memory": max_memory})
    # Unlike multiprocessing, this neither forks the caller's threads nor imports its __main__.
    process = psutil.Popen(
        [sys.executable, "-P", str(_SCRIPT), argument],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    output, diagnostics = _communicate(process, raw, max_memory)
    if process.returncode:
        if b"PanicException" in diagnostics:
            raise InputError("The workbook is damaged. Save it again, or save the sheet as CSV.")
        if b"Traceback" in diagnostics and b"MemoryError" not in diagnostics:
            raise RuntimeError(
                f"The workbook parser failed: {diagnostics.decode(errors='replace')}"
            )
        raise _build_memory_error(max_memory)
    line, _, text = output.partition(b"\n")
    reply = json.loads(line)
    if reply.get("error", "").startswith("Cell limit exceeded"):  # calamine's own, higher limit
        raise _build_memory_error(max_memory)
    if "error" in reply:
        raise InputError(f"The file is not a workbook that can be opened: {reply['error']}.")
    return reply, text


def _communicate(process: psutil.Popen, raw: bytes, max_memory: int) -> tuple[bytes, bytes]:
    """Wait for the output, and kill the process on cancellation, timeout or ``max_memory``."""
    deadline = time.monotonic() + TIMEOUT_SECONDS
    with ThreadPoolExecutor(1, thread_name_prefix="statscope-workbook") as pool:
        future = pool.submit(process.communicate, raw)
        try:
            while not wait([future], POLL_SECONDS).done:
                raise_if_cancelled()
                if _measure_memory(process) > max_memory:
                    raise _build_memory_error(max_memory)
                if time.monotonic() > deadline:
                    raise InputError(
                        f"The workbook takes over {TIMEOUT_SECONDS} s to parse. Save it as CSV."
                    )
        except BaseException:
            with suppress(psutil.NoSuchProcess):
                for member in _list_process_tree(process):
                    member.kill()
            raise
        return future.result()


def _list_process_tree(process: psutil.Process) -> list[psutil.Process]:
    # On Windows, a virtual environment's python.exe is a launcher whose child is the interpreter.
    return [*(process.children() if sys.platform == "win32" else ()), process]


def _measure_memory(process: psutil.Process) -> int:
    try:
        return sum(member.memory_info().rss for member in _list_process_tree(process))
    except (psutil.NoSuchProcess, psutil.AccessDenied):  # it has exited
        return 0


def _build_memory_error(max_memory: int) -> InputError:
    return InputError(
        f"The workbook needs over {max_memory // 10**6:,} MB of memory, the limit for this file. "
        "Delete any stray cell far from the table, or save the sheet as CSV."
    )
