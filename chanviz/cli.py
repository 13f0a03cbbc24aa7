"""The `chanviz` command."""

import socket
from pathlib import Path
from typing import Any

import click

from chanviz.paths import APP_ROOT


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "--port", type=click.IntRange(1, 65535), help="[default: the first free one from 8501]"
)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.version_option(package_name="chanviz")
@click.pass_context
def main(context: click.Context, port: int | None, host: str, no_browser: bool) -> None:
    """Open the dashboard, or run one of the commands below."""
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
    if no_browser:
        options.append("--server.headless=true")

    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(APP_ROOT / "app.py"), *options], prog_name="streamlit")


@main.command()
@click.argument("scene")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=VALUE",
    help="Set a parameter; write a vector with commas.",
)
@click.option(
    "--data",
    "data_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A table or an image.",
)
def compute(scene: str, settings: tuple[str, ...], data_file: Path | None) -> None:
    """Print the numbers of SCENE, a lesson's name or a link copied from the browser, as JSON."""
    from chanviz.scenes.codec import to_json

    try:
        numbers = _numbers(scene, settings, data_file)
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None
    lines = [b"  %s: %s" % (to_json(name), to_json(value)) for name, value in numbers.items()]
    click.echo(b"{\n" + b",\n".join(lines) + b"\n}")


def _numbers(link: str, settings: tuple[str, ...], data_file: Path | None) -> dict[str, Any]:
    from chanviz.files.source import read_bytes
    from chanviz.scenes import SCENES, load_scene
    from chanviz.scenes.codec import from_settings, split_link
    from chanviz.scenes.data import MissingUploadError, uploaded

    name, pairs = split_link(link)
    if name not in SCENES:
        raise ValueError(f"SCENE must be one of {', '.join(SCENES)}, or a link to one; got {link}")
    scene, overrides, data = load_scene(name), {}, None
    for setting in settings:
        parameter, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE; got {setting}")
        overrides[parameter.strip()] = value
    if data_file:
        if "data" not in scene.Params.model_fields:
            raise ValueError(f"the {name} lesson takes no --data")
        data = uploaded(read_bytes(data_file), data_file.name, scene.DATA_KIND)
        overrides["data"] = data.name

    kept = [pair for pair in pairs if pair[0] not in overrides]
    params, problems = from_settings(scene.Params, [*kept, *overrides.items()])
    if problems:
        raise ValueError("\n".join(problems))
    try:
        return scene.numbers(scene.compute(params, data))
    except MissingUploadError:
        raise ValueError("the link was made with an uploaded file; give it with --data") from None
