"""Tables and images in, region maps out."""

from chanviz.files.images import Image, read_image, region_map_png
from chanviz.files.tables import read_table

__all__ = ["Image", "read_image", "read_table", "region_map_png"]
