"""The size of a TIFF file's voxels and the names of its bands, from its many kinds of header."""

from dataclasses import dataclass
from xml.etree import ElementTree

from tifffile import RESUNIT, TiffFile, TiffPage, TiffPageSeries

from chanviz.files.images.pixels import METRES, unit_named

_FINEST_PRINT = 1200  # dots an inch. Editors write such resolutions into any picture.
_INCHES: dict[int, float] = {RESUNIT.INCH: 1.0, RESUNIT.CENTIMETER: 1 / 2.54}
_GEOTIFF_METRE = 9001


@dataclass(frozen=True)
class Scale:
    """A stored pixel's height and width. Without a `unit`, only their ratio has a meaning."""

    height: float
    width: float
    depth: float | None = None
    unit: str = ""


def ome_pixels(file: TiffFile) -> dict[TiffPageSeries, ElementTree.Element]:
    images = ElementTree.fromstring(file.ome_metadata or "").findall("{*}Image/{*}Pixels")
    return dict(zip(file.series, images, strict=False))


def band_names(ome: ElementTree.Element | None) -> tuple[str, ...]:
    return () if ome is None else tuple(each.get("Name", "") for each in ome.findall("{*}Channel"))


def scale_of(directory: TiffPage, ome: ElementTree.Element | None) -> Scale:
    """From OME, GeoTIFF, ImageJ or the resolution."""
    if ome is not None and ome.get("PhysicalSizeX") and ome.get("PhysicalSizeY"):
        sizes = [float(ome.get(f"PhysicalSize{axis}", 0)) for axis in "YXZ"]
        return _in_one_unit(sizes, [ome.get(f"PhysicalSize{axis}Unit", "µm") for axis in "YXZ"])
    if scale := directory.tags.valueof("ModelPixelScaleTag"):
        is_metres = (directory.geotiff_tags or {}).get("ProjLinearUnitsGeoKey") == _GEOTIFF_METRE
        return Scale(abs(scale[1]), abs(scale[0]), unit="m" if is_metres else "")

    across, down = directory.resolution
    if not (across > 0 and down > 0):
        return Scale(1, 1)
    file = directory.parent
    header = file.imagej_metadata or (file.shaped_metadata or [{}])[0]
    if "unit" in header and "XResolution" in directory.tags:
        depth = header.get("spacing", 1)  # ImageJ leaves out a spacing of 1.
        sizes = [1 / down, 1 / across, abs(depth) if isinstance(depth, int | float) else 0]
        return _in_one_unit(
            sizes, [header.get(f"{axis}unit", header["unit"]) for axis in ("y", "", "z")]
        )
    inches = _INCHES.get(directory.resolutionunit)
    if inches and across / inches > _FINEST_PRINT + 1:
        micrometres = inches * 25_400
        return Scale(micrometres / down, micrometres / across, unit="µm")
    return Scale(across, down)


def _in_one_unit(sizes: list[float], names: list[str]) -> Scale:
    """Height, width and depth, in the unit of the width. A depth of 0 is unknown."""
    units = [unit_named(str(name)) for name in names]
    if not (units[0] and units[1]):
        return Scale(sizes[0], sizes[1])
    height, width, depth = (
        size * (METRES.get(unit, 0) / METRES[units[1]])
        for size, unit in zip(sizes, units, strict=True)
    )
    return Scale(height, width, depth if 0 < depth < float("inf") else None, units[1])
