"""`chanviz segment`: region maps for a batch of images. It imports the rest only when it runs."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from chanviz.cli.scenes import INPUT_FILE

_MOST_REGIONS = 32


def _listed(kind: type, wanted: str) -> Callable[..., tuple[Any, ...]]:
    """Reads an option of positive numbers with commas between."""

    def read(
        _context: click.Context, _option: click.Parameter, text: str | None
    ) -> tuple[Any, ...]:
        try:
            numbers = tuple(map(kind, text.split(","))) if text else ()
        except ValueError:
            numbers = (0,)
        if not all(0 < number < math.inf for number in numbers):
            raise click.BadParameter(f"it must be {wanted}, with commas between")
        return numbers

    return read


@click.command()
@click.argument(
    "images",
    metavar="IMAGE...",
    nargs=-1,
    required=True,
    type=click.Path(readable=False, path_type=Path),
)
@click.option("--regions", type=click.IntRange(2, _MOST_REGIONS), help="How many to find.")
@click.option(
    "--names",
    default="",
    help="The regions' names in order, with commas between, for masks and statistics.",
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
    help="By default potts.",
)
@click.option(
    "--gain",
    type=click.Choice(["auto", "on", "off"]),
    default="auto",
    show_default=True,
    help="Whether to correct uneven lighting; auto does so if that clearly helps.",
)
@click.option(
    "--strokes",
    type=INPUT_FILE,
    help="Strokes on the first IMAGE. What they teach is applied to all.",
)
@click.option(
    "--save-model",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write what --strokes taught to this file.",
)
@click.option("--model", type=INPUT_FILE, help="Apply a saved texture model.")
@click.option(
    "--mask",
    type=click.Path(exists=True, path_type=Path),
    help="One mask for all the images; black is outside.",
)
@click.option("--invert-mask", is_flag=True, help="Take what the mask leaves out instead.")
@click.option("--ignore-background", is_flag=True, help="Leave out a plain surround.")
@click.option(
    "--as-bands", is_flag=True, help="Take the IMAGEs as bands of one, such as T1 with T2."
)
@click.option(
    "--bands",
    metavar="N,...",
    callback=_listed(int, "numbers from 1"),
    help="The bands to use, counted from 1.",
)
@click.option("--time", type=click.IntRange(1), help="The time to use, counted from 1.")
@click.option(
    "--series",
    metavar="N,...",
    callback=_listed(int, "numbers from 1"),
    help="The DICOM or OME series to use, counted from 1.",
)
@click.option("--part", type=click.IntRange(1), help="Only this page or slice, counted from 1.")
@click.option("--axes", help="The axes of a .npy or TIFF array, such as ZYXC.")
@click.option(
    "--spacing",
    metavar="[Z,]Y,X",
    callback=_listed(float, "numbers above 0"),
    help="The distances between slices, rows and columns.",
)
@click.option("--unit", type=click.Choice(["m", "mm", "um", "nm"]), help="The unit of --spacing.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(["png", "tiff", "nifti"]),
    help="By default PNG for a picture, NIfTI for a scan and TIFF for another volume.",
)
@click.option("--masks", is_flag=True, help="Also write a mask for each region.")
@click.option("--statistics", is_flag=True, help="Also write each image's statistics as CSV.")
def segment(**options: Any) -> None:
    """Write a region map of each IMAGE: a picture, a volume, a DICOM series or a folder."""
    from chanviz.cli.segment.batch import Batch

    Batch(**options).run()
