"""The main job, as a user who installed the package would do it. Run it outside the checkout.

    python installed.py          the commands, the server, and the lab that it opens with
    python installed.py --all    every lab too

It needs nothing but the package.
"""

import os
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
import urllib.request
from pathlib import Path

import statscope
import statscope_dashboard
import statscope_data
from statscope_dashboard.frame.export.report import render_report

COMMAND = str(Path(sysconfig.get_path("scripts"), "statscope"))
# What Windows gives a command whose output goes to a file.
WINDOWS_ENCODING = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONUTF8": "0"}


def check_commands(directory):
    table = statscope_data.load("lung").iloc[:, :12].add_prefix("肺")
    table.to_csv(directory / "my données.csv", sep=";", decimal=",")
    command = [COMMAND, "clusters", "my données.csv", "--seed", "1"]
    printed = subprocess.check_output(command, cwd=directory, env=WINDOWS_ENCODING)
    assert "肺fetal_lung" in printed.decode("utf-8")
    subprocess.run(
        [*command, "--output", "out.csv"], cwd=directory, env=WINDOWS_ENCODING, check=True
    )
    written = statscope.read_table(directory / "out.csv")["au"].to_numpy()
    assert abs(written - statscope.cluster_bootstrap(table, rng=1).table["au"]).max() < 1e-6


def check_server():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([COMMAND, "serve", "--no-browser", "--port", str(port)]) as server:
        try:
            while server.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.2)
            for path, expected in [("?lab=region", b"Bokeh"), ("cards/region/card.png", b"PNG")]:
                assert expected in browser.open(f"http://127.0.0.1:{port}/{path}").read()
        finally:
            server.kill()


def check_labs(names):
    for name in names:
        lab = getattr(statscope_dashboard, name)()
        assert lab.screen.layout.get_root() and "<img" in render_report(lab, lab.view)
        print(f"{name}: {lab.view.summary!a}")


if __name__ == "__main__":
    assert "site-packages" in statscope.__file__
    with tempfile.TemporaryDirectory() as name:
        check_commands(Path(name))
    check_server()
    check_labs(statscope_dashboard.LABS if "--all" in sys.argv else ["ClusterLab"])
    print(f"Works on Python {sys.version.split()[0]}, {sys.platform}.")
