"""Tables and images in; region maps, images and numbers out."""

from chanviz.files.export import csv_bytes
from chanviz.files.images import image_file, read_image
from chanviz.files.pixels import Image
from chanviz.files.region_maps import read_label_map, region_map_png
from chanviz.files.source import unpack_zip
from chanviz.files.tables import read_table, sheet_names

__all__ = [
    "Image",
    "csv_bytes",
    "image_file",
    "read_image",
    "read_label_map",
    "read_table",
    "region_map_png",
    "sheet_names",
    "unpack_zip",
]
