"""`chanviz compute` and `chanviz render`. Each imports what it needs only when it runs."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from chanviz.scenes.exports import Look
    from chanviz.scenes.scene import Scene
    from chanviz.scenes.sweep import Sweep

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def _scene_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(
        [
            click.option(
                "--set",
                "settings",
                multiple=True,
                metavar="NAME=VALUE",
                help="Set a parameter; write a vector with commas.",
            ),
            click.option("--data", type=INPUT_FILE, help="A table or an image."),
            click.option(
                "--part", type=click.IntRange(1), help="Its sheet, page or slice, counted from 1."
            ),
            click.option("--mask", type=INPUT_FILE, help="The mask of an image to segment."),
            click.option("--true-map", type=INPUT_FILE, help="Its true map."),
            click.option(
                "--sweep",
                "ranges",
                multiple=True,
                metavar="NAME=START:STOP:STEPS[:log]",
                help="Sweep a parameter or a slider; give it twice for a grid.",
            ),
        ]
    ):
        command = option(command)
    return command


@contextmanager
def explained_errors() -> Iterator[None]:
    from chanviz.scenes.data import MissingUploadError

    try:
        yield
    except MissingUploadError:
        raise click.ClickException(
            "the scene was made with an uploaded file; give it with --data, --mask or --true-map"
        ) from None
    except (ValueError, OSError) as error:
        raise click.ClickException(str(error)) from None


def _opened(
    source: str, settings: Sequence[str], part: int | None, **files: Path | None
) -> "Scene":
    from chanviz.scenes.opening import File, open_scene

    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE; got {setting}")
        values[name.strip()] = value
    if part and not files["data"]:
        raise ValueError("--part chooses from the file that is given with --data")
    for name, path in files.items():
        if path:
            values[name] = File(path, part if name == "data" else None)
    return open_scene(source, **values)


def _swept(scene: "Scene", ranges: Sequence[str]) -> "Sweep":
    from chanviz.scenes.sweep import Range, Sweep

    sweep = Sweep(scene, [Range.parsed(text) for text in ranges])
    is_hidden = not sys.stderr.isatty()
    with click.progressbar(sweep.work, sweep.n_steps, file=sys.stderr, hidden=is_hidden) as bar:
        for _ in bar:
            pass
    if not sweep.params:
        raise ValueError(f"no step of the sweep has a result: {sweep.faults[0]}")
    if sweep.faults:
        click.echo(f"Steps without a result: {len(sweep.faults)}. {sweep.faults[0]}", err=True)
    return sweep


@click.command()
@click.argument("scene")
@_scene_options
def compute(scene: str, ranges: tuple[str, ...], **options: Any) -> None:
    """Print the numbers of SCENE as JSON, or those of a sweep as CSV.

    SCENE is a lesson's name, a link copied from the browser, a scene file or a bundle.
    """
    from chanviz.scenes.codec import to_json

    with explained_errors():
        opened = _opened(scene, **options)
        if ranges:
            click.echo(_swept(opened, ranges).csv(), nl=False)
            return
        numbers = opened.numbers()
    lines = [b"  %s: %s" % (to_json(name), to_json(value)) for name, value in numbers.items()]
    click.echo(b"{\n" + b",\n".join(lines) + b"\n}")


@click.command()
@click.argument("scenes", metavar="SCENE...", nargs=-1, required=True)
@_scene_options
@click.option(
    "--out",
    "outs",
    multiple=True,
    required=True,
    metavar="FILE",
    help="A .png, .svg, .pdf or .html file, or a .gif of a sweep; may be repeated. In its name, "
    "{figure} stands for each figure, {lesson} for the lesson and {n} for the scene's number.",
)
@click.option("--figure", default="", help="A figure's name, or 'view' for all in one picture.")
@click.option("--number", default="", help="The number that a sweep's curve or heat map shows.")
@click.option("--size", type=click.Choice(["slide", "column", "square"]), default="slide")
@click.option("--dark", is_flag=True, help="Light on dark.")
@click.option("--transparent", is_flag=True, help="Without a background.")
def render(
    scenes: tuple[str, ...],
    ranges: tuple[str, ...],
    outs: tuple[str, ...],
    figure: str,
    number: str,
    size: str,
    dark: bool,
    transparent: bool,
    **options: Any,
) -> None:
    """Write pictures of each SCENE: a lesson's name, a link, a scene file or a bundle."""
    from chanviz.scenes.exports import Look
    from chanviz.scenes.printing import KINDS, Printer, sweep_view

    kinds = (*KINDS, "gif") if ranges else KINDS
    for out in outs:
        if _kind(out) not in kinds:
            needs = "; a GIF needs --sweep" * (not ranges)
            raise click.BadParameter(f"must end in .{', .'.join(kinds)}{needs}", param_hint="--out")
    with explained_errors(), Printer() as printer:
        if any(_kind(out) != "html" for out in outs):
            printer.start()
        opened = [_opened(source, **options) for source in scenes]
        look = Look(figure, size, dark, transparent)
        inputs = [*map(Path, scenes), options["data"], options["mask"], options["true_map"]]
        jobs = _jobs(opened, outs, look, bool(ranges), [path for path in inputs if path])
        for scene, files in zip(opened, jobs, strict=True):
            sweep = _swept(scene, ranges) if ranges else None
            if sweep:
                sweep.show_measure(number)
            for path, each in files.items():
                if not sweep:
                    content = printer.still(scene.view(each.theme), each, _kind(path))
                elif _kind(path) == "gif":
                    content = printer.film(sweep, each)
                else:
                    shown = scene.changed(dict(sweep.params_nearest(scene)))
                    content = printer.still(sweep_view(sweep, shown, each), each, _kind(path))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                click.echo(path)


def _kind(path: str | Path) -> str:
    return Path(path).suffix[1:].lower()


def _jobs(
    scenes: Sequence["Scene"],
    outs: Sequence[str],
    look: "Look",
    is_sweep: bool,
    inputs: Sequence[Path],
) -> list[dict[Path, "Look"]]:
    """For each scene, its files. None may be written twice, or be an input."""
    from dataclasses import replace

    jobs: list[dict[Path, Look]] = []
    taken = {path.resolve() for path in inputs if len(str(path)) < 250}
    for n, scene in enumerate(scenes, start=1):
        jobs.append({})
        for out in outs:
            usual = look.figure or ("sweep" if is_sweep and _kind(out) != "gif" else "")
            is_each = "{figure}" in out and not look.figure
            for name in scene.stage.grid.names if is_each else [usual]:
                named = out.replace("{figure}", name).replace("{lesson}", scene.lesson)
                path = Path(named.replace("{n}", str(n)))
                if path.resolve() in taken:
                    raise ValueError(
                        f"{path} is an input, or would be written twice; put {{lesson}} or {{n}} "
                        "in --out for several scenes"
                    )
                taken.add(path.resolve())
                jobs[-1][path] = replace(look, figure=name)
    return jobs
