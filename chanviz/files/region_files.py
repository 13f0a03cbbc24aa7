"""What a finished segmentation is saved as: its map, a mask for each region, its statistics."""

import colorsys
import io
import math
import re
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import numpy as np
from PIL import Image as Pillow

from chanviz.files.export import csv_bytes
from chanviz.files.images.map_files import region_map_nifti, region_map_png, region_map_tiff
from chanviz.files.images.pixels import Image
from chanviz.files.images.volumes.volume import Volume
from chanviz.maths.arrays import RegionMap
from chanviz.maths.segmentation.methods import Segmentation

Writer = Callable[[Segmentation], bytes]
Format = Literal["png", "tiff", "nifti"]

SUFFIXES: dict[Format, str] = {"png": ".png", "tiff": ".tif", "nifti": ".nii.gz"}

_GOLDEN_TURN = 0.381966
_MOST_NAME_BYTES = 60


def safe_name(text: str) -> str:
    """Part of a file's name that any system takes. It may be empty."""
    start = re.sub(r"[^\w.-]+", "-", text).encode()[:_MOST_NAME_BYTES]
    return start.decode(errors="ignore").strip(".-")


def usual_format(like: Volume) -> Format:
    """PNG for a picture, NIfTI for a scan whose place it can hold, and otherwise TIFF."""
    if like.n_slices == 1:
        return "png"
    return "nifti" if like.affine is not None and like.is_even else "tiff"


def map_file(
    result: Segmentation, colours: Sequence[str], like: Volume | None = None, kind: Format = "png"
) -> bytes:
    """Regions beyond `colours` get hues that lie far apart. All but PNG need `like`."""
    extra = range(len(colours), result.model.n_regions)
    hues = [colorsys.hsv_to_rgb(region * _GOLDEN_TURN % 1, 0.6, 220) for region in extra]
    more = ["#" + bytes(map(int, hue)).hex() for hue in hues]
    palette = [*colours[: result.model.n_regions], *more]
    if like is None or kind == "png":
        return region_map_png(result.region_map, palette)
    if kind == "tiff":
        return region_map_tiff(result.region_map, like, palette)
    return region_map_nifti(result.region_map, like)


def mask_file(
    region_map: RegionMap, region: int, like: Volume | None = None, kind: Format = "png"
) -> bytes:
    """8 bits: 0 outside the region, and in it 255, or 1 in NIfTI, as each format's tools expect."""
    inside = region_map == region
    if like is None or kind == "png":
        file = io.BytesIO()
        Pillow.fromarray(inside).convert("L").save(file, "PNG", compress_level=3)
        return file.getvalue()
    if kind == "tiff":
        return region_map_tiff(inside * np.uint8(255), like)
    return region_map_nifti(inside, like)


def masks_zip(
    result: Segmentation,
    prefix: str = "",
    names: Sequence[str] = (),
    like: Volume | None = None,
    kind: Format = "png",
) -> bytes:
    """The name of each mask in it starts with `prefix`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for ending, write in mask_writers(result.model.n_regions, names, like, kind):
            archive.writestr(prefix + ending, write(result))
    return file.getvalue()


def statistics_file(
    result: Segmentation, names: Sequence[str] = (), like: Volume | None = None
) -> bytes:
    """Any `names` follow the regions' numbers. If `like` has a unit, their sizes come last."""
    rows: list[dict[str, Any]] = result.statistics(like.bands if like else None)
    for row in rows if like else ():
        row.pop("area" if result.region_map.ndim == 2 else "volume", None)  # It names no unit.
    if like and like.unit:
        unit = like.unit.replace("µ", "u")
        title = f"area_{unit}2" if like.n_slices == 1 else f"volume_{unit}3"
        rows = [{**row, title: row["pixels"] * math.prod(like.pixel_spacing)} for row in rows]
    if any(names):
        pairs = zip(rows, _padded(names, len(rows)), strict=True)
        rows = [{"region": row["region"], "name": name, **row} for row, name in pairs]
    return csv_bytes(rows[0], [row.values() for row in rows])


# A file's name is a stem, a dash, and the ending that stands here with the file's writer.
def statistics_writer(names: Sequence[str] = (), like: Volume | None = None) -> tuple[str, Writer]:
    return "statistics.csv", partial(statistics_file, names=names, like=like)


def map_writer(
    colours: Sequence[str], like: Volume | None = None, kind: Format = "png"
) -> tuple[str, Writer]:
    return f"regions{SUFFIXES[kind]}", partial(map_file, colours=colours, like=like, kind=kind)


def mask_writers(
    n_regions: int, names: Sequence[str] = (), like: Volume | None = None, kind: Format = "png"
) -> list[tuple[str, Writer]]:
    """A mask keeps its number, since two names may be the same once they are safe."""

    def writer(region: int, name: str) -> tuple[str, Writer]:
        ending = f"region-{region}-{safe_name(name)}".rstrip("-") + SUFFIXES[kind]
        return ending, lambda result: mask_file(result.region_map, region, like, kind)

    return [writer(region, name) for region, name in enumerate(_padded(names, n_regions))]


def _padded(names: Sequence[str], n_regions: int) -> list[str]:
    return [*names, *[""] * n_regions][:n_regions]


def with_slice(stem: str, image: Image) -> str:
    return f"{stem}-slice-{image.page + 1}" if image.n_pages > 1 else stem
