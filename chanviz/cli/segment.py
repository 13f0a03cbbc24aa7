"""`chanviz segment`: region maps for a batch of images. It imports the rest only when it runs."""

import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chanviz.cli.scenes import INPUT_FILE

if TYPE_CHECKING:
    from chanviz.maths.segmentation import Segmentation
    from chanviz.scenes.data import Dataset

_STEPS = 100  # of the progress bar, for each image
_MOST_REGIONS = 32


@click.command()
@click.argument(
    "images",
    metavar="IMAGE...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
)
@click.option(
    "--regions", required=True, type=click.IntRange(2, _MOST_REGIONS), help="How many to find."
)
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the results; it is made if need be.",
)
@click.option(
    "--method",
    type=click.Choice(["otsu", "mixture", "gain", "potts"]),
    default="potts",
    show_default=True,
)
@click.option("--mask", type=INPUT_FILE, help="One mask for all the images; black is outside.")
@click.option("--ignore-background", is_flag=True, help="Leave out a plain surround.")
@click.option("--part", type=click.IntRange(1), help="The page or slice, counted from 1.")
@click.option("--masks", is_flag=True, help="Also write a mask for each region.")
@click.option("--statistics", is_flag=True, help="Also write each image's statistics as CSV.")
def segment(
    images: tuple[Path, ...],
    regions: int,
    out: Path,
    mask: Path | None,
    masks: bool,
    statistics: bool,
    **options: Any,
) -> None:
    """Write a region map of each IMAGE, as a palette PNG whose indices are the regions."""
    writers = _writers(regions if masks else 0, statistics)
    labels = _read_mask(mask) if mask else None
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise click.ClickException(f"{out}: {_reason(error, out)}") from None
    images = tuple(dict.fromkeys(images))
    inputs = set().union(*map(_identities, [*images, *filter(None, [mask])]))
    stems = _free_stems(images, out, writers, inputs)

    n_failed, is_hidden = 0, not sys.stderr.isatty()
    with click.progressbar(length=_STEPS * len(images), file=sys.stderr, hidden=is_hidden) as bar:

        def advance(n_done: int, share: float) -> None:
            bar.update(int(_STEPS * (n_done + share)) - bar.pos)

        def say(text: object, is_error: bool = False) -> None:
            click.echo("" if is_hidden else "\r\033[K", nl=False, err=True)  # wipes the bar
            click.echo(text, err=is_error)

        for n_done, (image, stem) in enumerate(zip(images, stems, strict=True)):
            try:
                progress, warn = partial(advance, n_done), partial(say, is_error=True)
                result = _segmented(image, regions, labels, progress, warn, **options)
                files = {out / f"{stem}{end}": write(result) for end, write in writers.items()}
                outdated = _outdated(out, stem, files, inputs)
                for path, content in files.items():
                    path.write_bytes(content)
                    say(path)
                for path in outdated:
                    path.unlink()
                    warn(f"{path}: removed, as it belonged to the map that was replaced")
            except (ValueError, OSError, MemoryError) as error:
                n_failed += 1
                say(f"{image}: {_reason(error, image)}", is_error=True)
            advance(n_done, 1)
    if n_failed:
        raise click.ClickException(f"{n_failed} of {len(images)} images failed")


def _reason(error: Exception, named: Path) -> str:
    """What follows the path `named` in a message, and so need not repeat it."""
    if isinstance(error, OSError) and error.strerror:
        is_other = error.filename and str(error.filename) != str(named)
        return error.strerror + (f": {error.filename}" if is_other else "")
    return "there is not enough memory" if isinstance(error, MemoryError) else str(error)


def _writers(n_masks: int, statistics: bool) -> dict[str, Callable[["Segmentation"], bytes]]:
    """How each of an image's files ends, and what makes it."""
    from chanviz.figures.theme import CLASS_COLOURS
    from chanviz.files.region_files import map_file, mask_file, statistics_file

    return {
        "-regions.png": partial(map_file, colours=CLASS_COLOURS),
        **{f"-region-{k}.png": partial(mask_file, region=k) for k in range(n_masks)},
        **({"-statistics.csv": statistics_file} if statistics else {}),
    }


def _outdated(out: Path, stem: str, files: dict[Path, bytes], inputs: set[object]) -> list[Path]:
    """An earlier run's masks and statistics that `files` leave beside a different map."""
    map_path, *others = (out / f"{stem}{ending}" for ending in _writers(_MOST_REGIONS, True))
    if not map_path.is_file() or map_path.read_bytes() == files[map_path]:
        return []
    left = [path for path in others if path not in files and path.is_file()]
    return [path for path in left if not _identities(path) & inputs]


def _identities(path: Path) -> set[object]:
    """Its name, in any case, and the file itself, which links may give other names."""
    found: set[object] = set()
    with suppress(OSError, RuntimeError):
        found.add(str(path.resolve()).casefold())
        status = path.stat()
        found |= {(status.st_dev, status.st_ino)} if status.st_ino else set()
    return found


def _free_stems(
    images: Sequence[Path], out: Path, endings: Iterable[str], inputs: set[object]
) -> list[str]:
    """Each image's stem, numbered if one of its files would be an input or another image's."""
    taken, stems = set(inputs), []
    for image in images:
        own = Path(image.name.removesuffix(".gz")).stem
        for number in count(1):
            stem = own if number == 1 else f"{own}-{number}"
            files = set().union(*(_identities(out / f"{stem}{ending}") for ending in endings))
            if not files & taken:
                break
        taken |= files
        stems.append(stem)
    return stems


def _read_mask(path: Path) -> "Dataset":
    from chanviz.files.source import read_bytes
    from chanviz.scenes.data import uploaded

    try:
        return uploaded(read_bytes(path), path.name, "map")
    except (ValueError, OSError) as error:
        raise click.ClickException(f"{path}: {_reason(error, path)}") from None


def _segmented(
    path: Path,
    n_regions: int,
    labels: "Dataset | None",
    progress: Callable[[float], None],
    warn: Callable[[str], None],
    method: Any,
    ignore_background: bool,
    part: int | None,
) -> "Segmentation":
    from chanviz.files import read_image
    from chanviz.maths.background import foreground
    from chanviz.maths.segmentation import segment
    from chanviz.scenes.data import Dataset
    from chanviz.scenes.uploads import attached

    image = read_image(path, part - 1 if part else None)
    if part is None and image.n_pages > 1:
        warn(f"{path}: using part {image.page + 1} of {image.n_pages}; --part chooses another")
    if labels:
        image = attached(labels, "mask", Dataset("image", "image", "image", image)).content
    inside = foreground(image.pixels, image.mask) if ignore_background else image.mask
    return segment(image.pixels, n_regions, inside, method=method, progress=progress)
