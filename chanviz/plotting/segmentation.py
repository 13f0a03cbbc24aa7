"""A region map, as the segmentation lesson draws it."""

from collections.abc import Sequence

from chanviz.figures import regions
from chanviz.figures.marks import Figure, Window
from chanviz.figures.raster import raster
from chanviz.figures.theme import Theme
from chanviz.maths.segmentation import Segmentation
from chanviz.plotting.parts import checked_names

_MOST_PIXELS = 2000  # on a side


def draw(result: Segmentation, theme: Theme, names: Sequence[str]) -> Figure:
    n_regions, region_map, title = result.model.n_regions, result.region_map, "Region map"
    texts = checked_names(names, n_regions, "region") or [f"region {k}" for k in range(n_regions)]
    if region_map.ndim == 3:
        middle = len(region_map) // 2
        title += f": slice {middle + 1} of {len(region_map)}"
        region_map = region_map[middle]
    height, width = region_map.shape
    down, across = (result.model.spacing or (1, 1))[-2:]
    step = -(-max(height, width) // _MOST_PIXELS)
    window = Window(0, width * across, 0, height * down)
    image = raster(regions.map_source(region_map[::step, ::step], is_draft=False), window)
    picture = regions.picture_figure(title, [image], window, theme)
    return regions.with_key(picture, dict(enumerate(texts)), theme)
