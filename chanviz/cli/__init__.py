"""The `chanviz` command."""

import os
import socket

import click

from chanviz.cli.scenes import compute, render
from chanviz.cli.segment import segment
from chanviz.paths import APP_ROOT


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]"
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--path", default="", help="Serve under this path, as behind a proxy.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(package_name="chanviz")
@click.pass_context
def main(context: click.Context, port: int | None, host: str, path: str, no_browser: bool) -> None:
    """Open the dashboard, or run one of the commands below."""
    # The matrices are small, and threads that compete for them slow every viewer.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if context.invoked_subcommand:
        return
    try:
        socket.getaddrinfo(host, port)
    except (OSError, UnicodeError):
        raise click.BadParameter(f"{host} is not a known address", param_hint="--host") from None
    options = [f"--server.address={host}"]
    if host in ("0.0.0.0", "::"):
        # Unless told its name, Streamlit asks an outside service for this machine's address.
        options.append(f"--browser.serverAddress={socket.gethostname()}")
    if port:
        options.append(f"--server.port={port}")
    if path:
        options.append(f"--server.baseUrlPath={path.strip('/')}")
    if no_browser:
        options.append("--server.headless=true")

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


main.add_command(compute)
main.add_command(render)
main.add_command(segment)
