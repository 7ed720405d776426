"""The ``statscope`` command. Each subcommand imports only what it needs."""

import io
import os
import re
import sys
import threading

import click

from statscope_dashboard import commands

DEFAULT_PORT = 5006
EXIT_TIMEOUT_SECONDS = 1


@click.group(invoke_without_command=True)
@click.version_option(package_name="statscope")
@click.pass_context
def main(context: click.Context) -> None:
    """A laboratory for modern statistical inference. With no command, open the dashboard."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Windows would write a redirect in its code page
    if context.invoked_subcommand is None:
        context.invoke(serve)


main.add_command(commands.clusters)
main.add_command(commands.trees)


@main.command()
@click.option("--port", type=click.IntRange(1, 65535), default=DEFAULT_PORT, show_default=True)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.option(
    "--classroom", is_flag=True, help="Serve the local network, to those who have the class code."
)
@click.option("--url", help="With --classroom behind a proxy: the address that students use.")
def serve(port: int, no_browser: bool, classroom: bool, url: str | None) -> None:
    """Serve the dashboard to this machine, or to a class."""
    if url and not (classroom and re.fullmatch(r"https?://[\w.:\[\]-]+/?", url)):
        raise click.UsageError("--url needs --classroom, and an address like https://host.edu.")
    from statscope_dashboard import app
    from statscope_dashboard.frame.scheduler import SCHEDULER
    from statscope_dashboard.serving.classroom import Classroom

    room = Classroom(port, url and url.rstrip("/")) if classroom else None
    try:
        server = app.start_server(port, open_browser=not no_browser, classroom=room)
    except OSError as error:
        raise click.ClickException(
            f"Cannot serve on port {port}: {error.strerror}. Try: statscope serve --port {port + 1}"
        ) from error
    server.io_loop.start()  # until Ctrl-C
    SCHEDULER.shut_down()
    # Python would wait for a thread that is compiling or inside LAPACK, which cannot be cancelled.
    watchdog = threading.Timer(EXIT_TIMEOUT_SECONDS, os._exit, [0])
    watchdog.daemon = True
    watchdog.start()


def start() -> None:
    """The installed command."""
    if "--classroom" in sys.argv and sys.platform == "linux" and "PYTHONMALLOC" not in os.environ:
        # Python's own allocator would keep the memory of a class that has left.
        os.execve(sys.executable, sys.orig_argv, os.environ | {"PYTHONMALLOC": "malloc"})
    main()
