"""What 200 visitors leave behind in a class's server."""

import asyncio
import time

import psutil

from benchmarks.classroom import Class, assign_labs
from benchmarks.measure import print_table
from tests.browser.driver import run_class_server

if __name__ == "__main__":
    with run_class_server() as (process, address, code):
        room = Class(psutil.Process(process.pid), address, code)
        before = room.get_megabytes()
        for _ in range(5):
            asyncio.run(room.run_lesson(assign_labs(40), changes=1))
        room.wait_until_empty()
        time.sleep(10)  # Panel collects its garbage some seconds later
        cpu, after = room.server.cpu_percent(5), room.get_megabytes()
    print_table(
        ["Memory before 200 visitors", "After", "Change", "CPU use after"],
        [[f"{before:.0f} MB", f"{after:.0f} MB", f"{after / before - 1:+.0%}", f"{cpu:.0f}%"]],
    )
