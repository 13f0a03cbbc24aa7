"""What a finished segmentation is saved as: its map, a mask for each region, its statistics."""

import colorsys
import io
import re
import zipfile
from collections.abc import Callable, Mapping, Sequence
from functools import partial

from PIL import Image as Pillow

from chanviz.files.export import csv_bytes
from chanviz.files.images.map_files import region_map_png
from chanviz.files.images.pixels import Image
from chanviz.maths.arrays import RegionMap
from chanviz.maths.segmentation.methods import Segmentation

Writer = Callable[[Segmentation], bytes]

_GOLDEN_TURN = 0.381966
_MOST_NAME_BYTES = 60


def safe_name(text: str) -> str:
    """Part of a file's name that any system takes. It may be empty."""
    start = re.sub(r"[^\w.-]+", "-", text).encode()[:_MOST_NAME_BYTES]
    return start.decode(errors="ignore").strip(".-")


def map_file(result: Segmentation, colours: Sequence[str]) -> bytes:
    """A palette PNG. Regions beyond `colours` get hues that lie far apart."""
    extra = range(len(colours), result.model.n_regions)
    hues = [colorsys.hsv_to_rgb(region * _GOLDEN_TURN % 1, 0.6, 220) for region in extra]
    more = ["#" + bytes(map(int, hue)).hex() for hue in hues]
    return region_map_png(result.region_map, [*colours[: result.model.n_regions], *more])


def mask_file(region_map: RegionMap, region: int) -> bytes:
    """An 8-bit PNG that is 255 in the region and 0 elsewhere."""
    file = io.BytesIO()
    Pillow.fromarray(region_map == region).convert("L").save(file, "PNG", compress_level=3)
    return file.getvalue()


def masks_zip(result: Segmentation, prefix: str = "", names: Sequence[str] = ()) -> bytes:
    """The name of each mask in it starts with `prefix`."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for ending, write in mask_writers(result.model.n_regions, names):
            archive.writestr(prefix + ending, write(result))
    return file.getvalue()


def statistics_file(result: Segmentation, names: Sequence[str] = ()) -> bytes:
    """With any `names`, they get a column after the regions' numbers."""
    rows: Sequence[Mapping[str, object]] = result.statistics()
    if any(names):
        pairs = zip(rows, _padded(names, len(rows)), strict=True)
        rows = [{"region": row["region"], "name": name, **row} for row, name in pairs]
    return csv_bytes(rows[0], [row.values() for row in rows])


# A file's name is a stem, a dash, and the ending that stands here with the file's writer.
def statistics_writer(names: Sequence[str] = ()) -> tuple[str, Writer]:
    return "statistics.csv", partial(statistics_file, names=names)


def map_writer(colours: Sequence[str]) -> tuple[str, Writer]:
    return "regions.png", partial(map_file, colours=colours)


def mask_writers(n_regions: int, names: Sequence[str] = ()) -> list[tuple[str, Writer]]:
    """A mask keeps its number, since two names may be the same once they are safe."""

    def writer(region: int, name: str) -> tuple[str, Writer]:
        ending = f"region-{region}-{safe_name(name)}".rstrip("-") + ".png"
        return ending, lambda result: mask_file(result.region_map, region)

    return [writer(region, name) for region, name in enumerate(_padded(names, n_regions))]


def _padded(names: Sequence[str], n_regions: int) -> list[str]:
    return [*names, *[""] * n_regions][:n_regions]


def with_slice(stem: str, image: Image) -> str:
    return f"{stem}-slice-{image.page + 1}" if image.n_pages > 1 else stem
