"""What a finished segmentation is saved as: its map, a mask for each region, its statistics."""

import colorsys
import io
import zipfile
from collections.abc import Callable, Sequence
from functools import partial

from PIL import Image as Pillow

from chanviz.files.export import csv_bytes
from chanviz.files.images.pixels import Image
from chanviz.files.images.region_maps import region_map_png
from chanviz.maths.segmentation.methods import Segmentation

Writer = Callable[[Segmentation], bytes]

_GOLDEN_TURN = 0.381966


def map_file(result: Segmentation, colours: Sequence[str]) -> bytes:
    """A palette PNG. Regions beyond `colours` get hues that lie far apart."""
    extra = range(len(colours), result.model.n_regions)
    hues = [colorsys.hsv_to_rgb(region * _GOLDEN_TURN % 1, 0.6, 220) for region in extra]
    more = ["#" + bytes(map(int, hue)).hex() for hue in hues]
    return region_map_png(result.region_map, [*colours[: result.model.n_regions], *more])


def mask_file(result: Segmentation, region: int) -> bytes:
    """An 8-bit PNG that is 255 in the region and 0 elsewhere."""
    file = io.BytesIO()
    Pillow.fromarray(result.region_map == region).convert("L").save(file, "PNG", compress_level=3)
    return file.getvalue()


def masks_zip(result: Segmentation, prefix: str = "") -> bytes:
    """The name of each mask in it starts with `prefix`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for ending, write in mask_writers(result.model.n_regions):
            archive.writestr(prefix + ending, write(result))
    return file.getvalue()


def statistics_file(result: Segmentation) -> bytes:
    rows = result.statistics()
    return csv_bytes(rows[0], [row.values() for row in rows])


# A file's name is a stem, a dash, and the ending that stands here with the file's writer.
STATISTICS_WRITER = "statistics.csv", statistics_file


def map_writer(colours: Sequence[str]) -> tuple[str, Writer]:
    return "regions.png", partial(map_file, colours=colours)


def mask_writers(n_regions: int) -> list[tuple[str, Writer]]:
    return [(f"region-{k}.png", partial(mask_file, region=k)) for k in range(n_regions)]


def with_slice(stem: str, image: Image) -> str:
    return f"{stem}-slice-{image.page + 1}" if image.n_pages > 1 else stem
