"""What a finished segmentation is saved as: its map, a mask for each region, its statistics."""

import colorsys
import io
import zipfile
from collections.abc import Sequence

from PIL import Image

from chanviz.files.export import csv_bytes
from chanviz.files.images.region_maps import region_map_png
from chanviz.maths.segmentation.methods import Segmentation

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
    Image.fromarray(result.region_map == region).convert("L").save(file, "PNG", compress_level=3)
    return file.getvalue()


def masks_zip(result: Segmentation, prefix: str = "") -> bytes:
    """The name of each mask in it starts with `prefix`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for region in range(result.model.n_regions):
            archive.writestr(f"{prefix}region-{region}.png", mask_file(result, region))
    return file.getvalue()


def statistics_file(result: Segmentation) -> bytes:
    rows = result.statistics()
    return csv_bytes(rows[0], [row.values() for row in rows])
