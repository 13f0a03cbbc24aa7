"""The `chanviz` command."""

import os
import re
import signal
import socket
import sys
import threading
from functools import partial
from ipaddress import ip_address

import click

from chanviz.cli.publish import publish
from chanviz.cli.scenes import compute, render
from chanviz.cli.segment import segment
from chanviz.paths import APP_ROOT

_LOOPBACK_NAMES = ("127.0.0.1", "::1", "localhost", "*.localhost")


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]"
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--path", default="", help="Serve under this path, as behind a proxy.")
@click.option(
    "--allow-host",
    "allowed",
    multiple=True,
    metavar="NAME",
    help="Also answer to this name, which a proxy passes on; may be repeated.",
)
@click.option(
    "--tours",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    metavar="FOLDER",
    help="List this folder's tours on the home page, as a course.",
)
@click.option(
    "--memory",
    type=click.FloatRange(0, min_open=True),
    metavar="GB",
    help="Refuse new files while the server uses more.  [default: half of the machine's]",
)
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(package_name="chanviz")
@click.pass_context
def main(
    context: click.Context,
    port: int | None,
    host: str,
    path: str,
    allowed: tuple[str, ...],
    tours: str | None,
    memory: float | None,
    no_browser: bool,
) -> None:
    """Open the dashboard, or run one of the commands below."""
    # The matrices are small, and threads that compete for them slow every viewer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if context.invoked_subcommand:
        _end_at_ctrl_c(context)
        return
    try:
        addresses = [ip_address(each[4][0]) for each in socket.getaddrinfo(host, port)]
    except (OSError, UnicodeError):
        raise click.BadParameter(f"{host} is not a known address", param_hint="--host") from None
    options = [f"--server.address={host}"]
    names = [*_LOOPBACK_NAMES, host, *map(_host_name, allowed)]
    if all(address.is_loopback for address in addresses):  # on a network, any name will do
        options += [f"--server.allowedHosts={name}" for name in names]
    if host in ("0.0.0.0", "::"):
        # Unless told its name, Streamlit asks an outside service for this machine's address.
        options.append(f"--browser.serverAddress={socket.gethostname()}")
    if port:
        options.append(f"--server.port={port}")
    if path:
        options.append(f"--server.baseUrlPath={path.strip('/')}")
    if no_browser:
        options.append("--server.headless=true")
    if tours:
        _load_course(tours)
    if memory:
        from chanviz.hosts.streamlit.server.memory import BUDGET_VARIABLE

        os.environ[BUDGET_VARIABLE] = str(memory)

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


def _load_course(folder: str) -> None:
    """A mistake is told, and the other tours are still served."""
    from chanviz.hosts.streamlit.shelf import COURSE_VARIABLE, served_course
    from chanviz.maths.reprs import counted

    os.environ[COURSE_VARIABLE] = folder
    course = served_course()
    assert course
    if not (tours := course.tours()):
        click.echo(f"  {folder} has no tour (.toml) yet.", err=True)
    for name, tour in tours.items():
        if isinstance(tour, str):
            click.echo(
                "\n    ".join([f"  {name}.toml was not opened:", *tour.splitlines()]), err=True
            )
        else:
            click.echo(f"  {name}.toml: {counted(len(tour.steps), 'step')}")


def _host_name(text: str) -> str:
    if not re.fullmatch(r"(\*\.)?[\w.-]+|[\da-fA-F]*(:[\da-fA-F]*){2,}", text, re.ASCII):
        raise click.BadParameter(
            f"must be a name such as course.example.org, without http:// or a port; got {text}",
            param_hint="--allow-host",
        )
    return text


def _end_at_ctrl_c(context: click.Context) -> None:
    """A KeyboardInterrupt that lands in an import is lost, or comes out as some other error.

    So the command ends at once instead. What must be cleared away first defers the interrupt.
    """

    def end(number: int, _: object) -> None:
        show_cursor = b"\033[?25h\n" if sys.stderr.isatty() else b""  # a progress bar hides it
        os.write(2, show_cursor + b"Aborted!\n")
        os._exit(128 + number)

    usual = signal.getsignal(signal.SIGINT)
    if (
        usual is signal.default_int_handler
        and threading.current_thread() is threading.main_thread()
    ):
        signal.signal(signal.SIGINT, end)
        context.call_on_close(partial(signal.signal, signal.SIGINT, usual))


main.add_command(compute)
main.add_command(publish)
main.add_command(render)
main.add_command(segment)
