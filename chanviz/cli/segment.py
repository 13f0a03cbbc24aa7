"""`chanviz segment`: region maps for a batch of images. It imports the rest only when it runs."""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from chanviz.cli.errors import FAILURES, explained_errors, message
from chanviz.cli.scenes import INPUT_FILE

if TYPE_CHECKING:
    from chanviz.files.images.pixels import Image
    from chanviz.files.region_files import Writer
    from chanviz.maths.arrays import Bools

_STEPS = 100  # of the progress bar, for each image
_MOST_REGIONS = 32
_GAINS = {"auto": None, "on": True, "off": False}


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
    "--names",
    default="",
    help="The regions' names from the darkest, with commas between, for masks and statistics.",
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
@click.option(
    "--gain",
    type=click.Choice(list(_GAINS)),
    default="auto",
    show_default=True,
    help="Whether to correct uneven lighting; auto does so if that clearly helps.",
)
@click.option("--mask", type=INPUT_FILE, help="One mask for all the images; black is outside.")
@click.option("--invert-mask", is_flag=True, help="Take what the mask leaves out instead.")
@click.option("--ignore-background", is_flag=True, help="Leave out a plain surround.")
@click.option("--part", type=click.IntRange(1), help="The page or slice, counted from 1.")
@click.option("--masks", is_flag=True, help="Also write a mask for each region.")
@click.option("--statistics", is_flag=True, help="Also write each image's statistics as CSV.")
def segment(
    images: tuple[Path, ...],
    regions: int,
    names: str,
    out: Path,
    method: Any,
    gain: str,
    mask: Path | None,
    invert_mask: bool,
    ignore_background: bool,
    part: int | None,
    masks: bool,
    statistics: bool,
) -> None:
    """Write a region map of each IMAGE, as a palette PNG whose indices are the regions."""
    from chanviz.files.region_files import with_slice
    from chanviz.files.source import read_bytes
    from chanviz.files.writing import check_writable, write_whole
    from chanviz.maths.segmentation import methods as segmentation

    if invert_mask and not mask:
        raise click.UsageError("--invert-mask needs --mask")
    if gain == "on" and method not in ("gain", "potts"):
        raise click.UsageError("--gain on needs --method gain or potts")
    writers = _writers(regions if masks else 0, statistics, _names(names, regions))
    images = tuple(dict.fromkeys(images))
    inputs = set().union(*map(_identities, [*images, *filter(None, [mask])]))
    free_stem = partial(_free_stem, out=out, endings=writers, taken=set(inputs))
    stems = [free_stem(Path(path.name.removesuffix(".gz")).stem) for path in images]
    with explained_errors():
        mask_file = (mask, read_bytes(mask)) if mask else None

    n_failed, is_hidden = 0, not sys.stderr.isatty()
    with click.progressbar(length=_STEPS * len(images), file=sys.stderr, hidden=is_hidden) as bar:

        def advance(n_done: int, share: float) -> None:
            bar.update(int(_STEPS * (n_done + share)) - bar.pos)

        def say(text: object, is_error: bool = False) -> None:
            click.echo("" if is_hidden else "\r\033[K", nl=False, err=True)  # wipes the bar
            click.echo(text, err=is_error)

        def note(path: Path, text: str) -> None:
            say(f"{path}: {text}", is_error=True)

        for n_done, (path, stem) in enumerate(zip(images, stems, strict=True)):
            try:
                image = _read(path, part, partial(note, path))
                if image.n_pages > 1:
                    stem = free_stem(with_slice(stem, image))
                targets = {out / f"{stem}-{end}": write for end, write in writers.items()}
                for target in targets:
                    check_writable(target)
                inside = _inside(
                    image,
                    mask_file,
                    invert_mask=invert_mask,
                    ignore_background=ignore_background,
                    note=partial(note, path),
                )
                result = segmentation.segment(
                    image.pixels,
                    regions,
                    inside,
                    method=method,
                    gain=_GAINS[gain],
                    progress=partial(advance, n_done),
                )
                if strays := result.model.strays:
                    note(path, f"hot or dead pixels left out of the fit: {strays.count:,}")
                files = {target: write(result) for target, write in targets.items()}
                outdated = _outdated(out, stem, files=files, inputs=inputs)
                write_whole(files, remove=outdated)
                for written in files:
                    say(written)
                for removed in outdated:
                    note(removed, "removed, as it belonged to the map that was replaced")
            except FAILURES as error:
                n_failed += 1
                say(message(error, path), is_error=True)
            advance(n_done, 1)
    if n_failed:
        raise click.ClickException(f"{n_failed} of {len(images)} images failed")


def _names(text: str, n_regions: int) -> Sequence[str]:
    """One for each region, or none. With fewer or more they could land on the wrong regions."""
    if not text:
        return ()
    from chanviz.engine.names import Names
    from chanviz.engine.params import Settings, validated

    class Option(Settings):
        names: Names

    with explained_errors():
        names = validated(Option, {"names": text}).names
    if len(names) != n_regions:
        raise click.UsageError(f"--names needs {n_regions} names, one a region; got {len(names)}")
    return names


def _writers(n_masks: int, statistics: bool, names: Sequence[str]) -> dict[str, "Writer"]:
    """How each of an image's files ends, and what makes it."""
    from chanviz.figures.theme import CLASS_COLOURS
    from chanviz.files.region_files import map_writer, mask_writers, statistics_writer

    writers = [map_writer(CLASS_COLOURS), *mask_writers(n_masks, names)]
    return dict([*writers, statistics_writer(names)] if statistics else writers)


def _outdated(out: Path, stem: str, files: dict[Path, bytes], inputs: set[object]) -> list[Path]:
    """An earlier run's masks and statistics that `files` leave beside a different map."""
    map_path, *others = (out / f"{stem}-{ending}" for ending in _writers(_MOST_REGIONS, True, ()))
    if not map_path.is_file() or map_path.read_bytes() == files[map_path]:
        return []
    others += _named_masks(map_path, stem)
    left = [path for path in others if path not in files and path.is_file()]
    return [path for path in left if not _identities(path) & inputs]


def _named_masks(map_path: Path, stem: str) -> list[Path]:
    """Those made from this map. Only its content tells such a mask from the user's own file."""
    import numpy as np
    from PIL import Image as Pillow

    from chanviz.files.region_files import mask_file

    found, pattern = [], re.compile(rf"{re.escape(stem)}-region-([0-9]+)-.+\.png")
    for path in sorted(map_path.parent.iterdir()):
        if name := pattern.fullmatch(path.name):
            with suppress(OSError), Pillow.open(map_path) as old_map:
                if path.read_bytes() == mask_file(np.asarray(old_map), int(name[1])):
                    found.append(path)
    return found


def _identities(path: Path) -> set[object]:
    """Its name, in any case, and the file itself, which links may give other names."""
    found: set[object] = set()
    with suppress(OSError, RuntimeError):
        found.add(str(path.resolve()).casefold())
        status = path.stat()
        found |= {(status.st_dev, status.st_ino)} if status.st_ino else set()
    return found


def _free_stem(own: str, out: Path, endings: Iterable[str], taken: set[object]) -> str:
    """Numbered if one of its files would be an input or another image's. They are then taken."""
    for number in count(1):
        stem = own if number == 1 else f"{own}-{number}"
        files = set().union(*(_identities(out / f"{stem}-{ending}") for ending in endings))
        if not files & taken:
            break
    taken |= files
    return stem


def _read(path: Path, part: int | None, note: Callable[[str], None]) -> "Image":
    from chanviz.files import read_image

    image = read_image(path, part - 1 if part else None)
    if part is None and image.n_pages > 1:
        note(f"using part {image.page + 1} of {image.n_pages}; --part chooses another")
    for each in image.notes:
        note(each)
    return image


def _inside(
    image: "Image",
    mask_file: tuple[Path, bytes] | None,
    *,
    invert_mask: bool,
    ignore_background: bool,
    note: Callable[[str], None],
) -> "Bools":
    """The pixels to segment. Those left out are counted, by cause."""
    from chanviz.files import read_mask
    from chanviz.maths.background import foreground

    def without(before: "Bools", kept: "Bools", cause: str) -> "Bools":
        note(f"{cause} leaves out {(before & ~kept).sum():,} of {before.size:,} pixels")
        return before & kept

    inside = image.mask
    if mask_file:
        path, content = mask_file
        try:
            mask = read_mask(content, like=image)
        except ValueError as error:
            raise ValueError(f"{path} cannot be its mask: {error}") from None
        inside = without(inside, ~mask if invert_mask else mask, "the mask")
    if ignore_background:
        inside = without(inside, foreground(image.pixels, inside), "--ignore-background")
    return inside
