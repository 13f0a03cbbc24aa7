"""`chanviz compute` and `chanviz render`. Each imports what it needs only when it runs."""

import sys
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chanviz.cli.errors import explained_errors
from chanviz.engine.data.references import DECIMAL_MARKS, SEPARATORS

if TYPE_CHECKING:
    from chanviz.engine.exploring.sweep import Sweep
    from chanviz.engine.saving.look import Look
    from chanviz.engine.saving.printing import Printer
    from chanviz.engine.scene import Scene

INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


_SCENE_OPTIONS = [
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
    click.option("--separator", metavar="|".join(SEPARATORS), help="What is between the columns."),
    click.option(
        "--header",
        type=click.IntRange(0),
        metavar="N",
        help="The line with the columns' names, counted from 1; 0 for none.",
    ),
    click.option("--decimal", metavar="|".join(DECIMAL_MARKS), help="The decimal mark."),
    click.option("--mask", type=INPUT_FILE, help="The mask of an image to segment."),
    click.option("--true-map", type=INPUT_FILE, help="Its true map."),
    click.option("--original", type=INPUT_FILE, help="The clean original of an image to smooth."),
    click.option(
        "--sweep",
        "ranges",
        multiple=True,
        metavar="NAME=START:STOP:STEPS[:log]",
        help="Sweep a parameter or a slider; give it twice for a grid.",
    ),
]


def _scene_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_SCENE_OPTIONS):
        command = option(command)
    return command


def _opened(
    source: str,
    settings: Sequence[str],
    data: Path | None,
    mask: Path | None,
    true_map: Path | None,
    original: Path | None,
    **reading: Any,
) -> "Scene":
    """`reading` says how to read the data: its part, separator, header and decimal mark."""
    from chanviz.lessons.opening import File, open_scene

    values: dict[str, Any] = {}
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not equals:
            raise ValueError(f"--set takes NAME=VALUE; got {setting}")
        values[name.strip()] = value
    for name, value in reading.items():
        if value is not None and not data:
            raise ValueError(f"--{name} is about the file that is given with --data")
    if data:
        values["data"] = File(data, **reading)
    others = {"mask": mask, "true_map": true_map, "original": original}
    values |= {name: File(path) for name, path in others.items() if path}
    return open_scene(source, **values)


def _print_notes(scene: "Scene", prefix: str = "") -> None:
    for note in scene.stage.notes:
        click.echo(prefix + note, err=True)


def _swept(scene: "Scene", ranges: Sequence[str]) -> "Sweep":
    from chanviz.engine.exploring.sweep import Range, Sweep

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
@click.option(
    "--files",
    "folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write the files of the page's Save menu into this folder.",
)
def compute(scene: str, ranges: tuple[str, ...], folder: Path | None, **options: Any) -> None:
    """Print the numbers of SCENE as JSON, or those of a sweep as CSV.

    SCENE is a lesson's name, a link copied from the browser, a scene file or a bundle.
    """
    from chanviz.engine.links import to_json

    with explained_errors():
        opened = _opened(scene, **options)
        _print_notes(opened)
        for path in opened.save_files(folder) if folder else []:
            click.echo(f"Wrote {path}", err=True)
        if ranges:
            click.echo(_swept(opened, ranges).csv(), nl=False)
            return
        numbers = opened.numbers()
    lines = [b"  %s: %s" % (to_json(name), to_json(value)) for name, value in numbers.items()]
    click.echo(b"{\n" + b",\n".join(lines) + b"\n}")


class _WithLook(click.Command):
    """A command with an option for each field of `Look`, which is slow to import."""

    def parse_args(self, context: click.Context, args: list[str]) -> list[str]:
        from chanviz.engine.params import limits_of
        from chanviz.engine.saving.look import Look

        known = {each.name for each in self.params}
        for name in (name for name in Look.model_fields if name not in known):
            limits, flag = limits_of(Look, name), name.replace("_", "-")
            names = f"--{flag}/--no-{flag}" if limits["type"] == "boolean" else f"--{flag}"
            metavar = {"number": "N", "array": "NAMES"}.get(limits["type"])
            option = click.Option(
                [names], default=None, metavar=metavar, help=limits["description"]
            )
            self.params.append(option)
        return super().parse_args(context, args)


@click.command(cls=_WithLook)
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
@click.option("--number", default="", help="The number that a sweep's curve or heat map shows.")
def render(
    scenes: tuple[str, ...],
    ranges: tuple[str, ...],
    outs: tuple[str, ...],
    number: str,
    **options: Any,
) -> None:
    """Write pictures of each SCENE: a lesson's name, a link, a scene file or a bundle.

    A file brings the choices that were made in Export. Options take their place.
    """
    from chanviz.engine.data.uploads import FILE_PARAMETERS
    from chanviz.engine.saving.look import Look
    from chanviz.engine.saving.printing import KINDS, Printer, font_note, overridden
    from chanviz.files.writing import check_writable, write_whole

    choices = {name: options.pop(name) for name in Look.model_fields}
    kinds = (*KINDS, "gif") if ranges else KINDS
    for out in outs:
        if _kind(out) not in kinds:
            needs = "" if ranges else "; a GIF needs --sweep"
            raise click.BadParameter(f"must end in .{', .'.join(kinds)}{needs}", param_hint="--out")
    with explained_errors(), Printer() as printer:
        overridden(Look(), choices)  # a bad one is noticed before the work starts
        for out in outs:
            if "{" not in str(Path(out).parent):  # other folders are known only with the scenes
                check_writable(Path(out))
        if any(_kind(out) != "html" for out in outs):
            from chanviz.files.renderer import require_browser

            require_browser()
        opened = [_opened(source, **options) for source in scenes]
        for source, scene in zip(scenes, opened, strict=True):
            _print_notes(scene, f"{source}: " if len(scenes) > 1 else "")
        inputs = [*map(Path, scenes), *(options[name] for name in FILE_PARAMETERS)]
        jobs = _jobs(opened, outs, choices, bool(ranges), [path for path in inputs if path])
        for path in chain(*jobs):
            check_writable(path)
        # Sweeps come before the browser starts, as Ctrl-C has to wait while that is open.
        sweeps = [_swept(scene, ranges) if ranges else None for scene in opened]
        for scene, sweep, files in zip(opened, sweeps, jobs, strict=True):
            if sweep:
                sweep.show_measure(number)
            contents = {
                path: _content(printer, scene, sweep, path=path, look=look)
                for path, look in files.items()
            }
            write_whole(contents)
            for note in {font_note(contents[path], look) for path, look in files.items()} - {""}:
                click.echo(note, err=True)
            click.echo("\n".join(map(str, files)))


def _content(
    printer: "Printer", scene: "Scene", sweep: "Sweep | None", path: Path, look: "Look"
) -> bytes:
    from chanviz.engine.saving.exports import screen_for

    try:
        if not sweep:
            return printer.still(screen_for(scene, look), look, _kind(path))
        if _kind(path) == "gif":
            return printer.film(sweep, look)
        shown = scene.changed(dict(sweep.params_nearest(scene)))
        return printer.still(screen_for(shown, look, sweep), look, _kind(path))
    except OSError as error:  # the browser, too, needs room on the disk
        raise OSError(f"{path}: cannot be written: {error}") from None


def _kind(path: str | Path) -> str:
    return Path(path).suffix[1:].lower()


def _jobs(
    scenes: Sequence["Scene"],
    outs: Sequence[str],
    choices: Mapping[str, Any],
    is_sweep: bool,
    inputs: Sequence[Path],
) -> list[dict[Path, "Look"]]:
    """For each scene, its files. None may be written twice, or be an input."""
    from chanviz.engine.saving.exports import look_of
    from chanviz.engine.saving.printing import overridden

    jobs: list[dict[Path, Look]] = []
    taken = {path.resolve() for path in inputs if len(str(path)) < 250}
    for n, scene in enumerate(scenes, start=1):
        jobs.append({})
        look = overridden(look_of(scene), choices)
        for out in outs:
            usual = look.figure or ("sweep" if is_sweep and _kind(out) != "gif" else "")
            is_each = "{figure}" in out and not choices["figure"]
            for name in scene.stage.grid.names if is_each else [usual]:
                named = out.replace("{figure}", name).replace("{lesson}", scene.lesson.name)
                path = Path(named.replace("{n}", str(n)))
                if path.resolve() in taken:
                    raise ValueError(
                        f"{path} is an input, or would be written twice; put {{lesson}} or {{n}} "
                        "in --out for several scenes"
                    )
                taken.add(path.resolve())
                jobs[-1][path] = overridden(look, {"figure": name})
    return jobs
