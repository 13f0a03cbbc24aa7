"""The pages of a TIFF file, from tifffile's series."""

import io
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any
from xml.etree import ElementTree

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from chanviz.files.images.pictures import open_picture
from chanviz.files.images.pixels import Geometry, Image, aspect_ratio, left_out, require_size
from chanviz.files.images.stack import Stack
from chanviz.files.images.tiff_pages import N_BANDS, n_layers, page_image, palette_of
from chanviz.files.source import RefusalError

_MICROMETRES = {"m": 1e6, "cm": 1e4, "mm": 1e3, "nm": 1e-3, "Å": 1e-4, "pm": 1e-6}

_Page = tuple[TiffPageSeries, int, int]  # a series, one of its directories, and a layer of that


def open_tiff(content: bytes, as_map: bool, as_slices: bool = False) -> Stack:
    """The planes of a volume, and the bands of a grey image that has several, count as pages."""
    # A header may name other files, which must not be opened.
    file = TiffFile(io.BytesIO(content), _multifile=False, is_mmstack=False, is_ndtiff=False)
    pictures = [series for series in file.series if not series.keyframe.is_mask]
    largest = max(pictures, key=lambda series: math.prod(_size(series)))
    kept = [series for series in pictures if not _is_thumbnail(series, largest)]
    n_small = sum(len(series.levels) for series in pictures) - len(kept)
    planar = [series for series in kept if _may_be_slices(series, file)]
    sliced = [series for series in planar if as_slices or series.axes[-3] in "ZTI"]
    for series in sliced:
        _make_grey(series.keyframe)
    is_unsure = len(sliced) < len(planar)
    pages = [page for series in kept for page in _pages(series, file)]
    n_named = max(
        sum(each.size // each.keyframe.size * n_layers(each.keyframe) for each in kept),
        (file.imagej_metadata or {}).get("images", 0) if largest.kind != "imagej" else 0,
    )
    notes = left_out(n_small, "thumbnail")
    if is_unsure:
        n_planes = planar[0].keyframe.samplesperpixel
        notes.append(
            f"The file's {n_planes} planes are read as red, green and blue"
            f"{', with transparency' if n_planes > 3 else ''}. If they are slices, save the file "
            'again with photometric="minisblack".'
        )
    if n_named > len(pages):
        notes.append(f"The file's header names {n_named:,} pages; {len(pages):,} can be read.")
    if largest.kind == "generic":  # These series group the directories by kind.
        pages.sort(key=lambda page: _directory(*page[:2]).treeindex)
    masks = [
        each.keyframe
        for each in file.series
        if each.keyframe.is_mask and len(each) == 1 and _size(each) == _size(largest)
    ]

    # These programs store measurements, and their colours are only a way to look at them.
    is_measured = file.is_imagej or file.is_ome
    if as_map:
        is_measured |= file.is_shaped or largest.keyframe.software == "tifffile.py"
    palette = _shared_palette(pages, is_measured) if as_map else None
    ome_sizes = {}
    if largest.kind == "ome":
        images = ElementTree.fromstring(file.ome_metadata or "").findall("{*}Image/{*}Pixels")
        ome_sizes = {series: each.attrib for series, each in zip(file.series, images, strict=False)}

    def decode(page: int) -> Image:
        series, index, layer = pages[page]
        directory = _directory(series, index)
        if series in sliced:
            _make_grey(directory)
        require_size(directory.size / min(directory.samplesperpixel, 4))
        require_size(directory.tilewidth * directory.tilelength)
        if directory.photometric in N_BANDS:
            image = page_image(
                directory,
                _samples(series, index, content),
                layer,
                ignore_display=is_measured or palette is not None,
                shown=masks[0].asarray() > 0 if masks and series is largest else None,
                as_map=as_map,
            )
        elif directory.bitspersample <= 8:
            image = open_picture(content, as_map=False).decode(directory.index)
        else:
            raise RefusalError("a TIFF image of more than 8 bits must be grey, RGB or CMYK")
        aspect = _aspect(directory, ome_sizes.get(series, {}))
        if directory.tags.valueof("Orientation", 1) > 4:
            aspect = 1 / aspect
        return replace(image, pixel_aspect=float(aspect), notes=(*notes, *image.notes))

    return Stack(
        len(pages),
        decode,
        lambda page: _geometry(pages, page),
        default_page=next(
            number for number, page in enumerate(pages) if not _is_small(page[0], largest)
        ),
        palette=palette,
        is_lossy=largest.keyframe.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG),
        as_slices=(lambda: open_tiff(content, as_map, as_slices=True)) if is_unsure else None,
    )


def _may_be_slices(series: TiffPageSeries, file: TiffFile) -> bool:
    """Unless it is told otherwise, tifffile tags a stack of 3 or 4 slices as planes of colour."""
    first = series.keyframe
    is_plain = (file.is_shaped or first.software == "tifffile.py") and not file.is_ome
    return is_plain and first.photometric == PHOTOMETRIC.RGB and first.axes == "SYX"


def _make_grey(directory: TiffPage) -> None:
    directory.photometric, directory.extrasamples = PHOTOMETRIC.MINISBLACK, ()


def _size(series: TiffPageSeries) -> tuple[int, int]:
    return series.keyframe.imagelength, series.keyframe.imagewidth


def _is_small(series: TiffPageSeries, largest: TiffPageSeries) -> bool:
    return all(2 * side <= full for side, full in zip(_size(series), _size(largest), strict=True))


def _is_thumbnail(series: TiffPageSeries, largest: TiffPageSeries) -> bool:
    """Marked as one, or small and of the same proportions to within a pixel."""
    (height, width), (full_height, full_width) = _size(series), _size(largest)
    is_similar = abs(height * full_width - width * full_height) < max(full_height, full_width)
    is_marked = series.keyframe.is_reduced and series is not largest
    return is_marked or (is_similar and _is_small(series, largest))


def _pages(series: TiffPageSeries, file: TiffFile) -> list[_Page]:
    """Those that the file holds. An editor may have kept a header that names more."""
    if series.is_truncated:  # The whole stack follows one directory.
        fits = series.keyframe.dataoffsets[0] + series.nbytes <= file.filehandle.size
        indices: Sequence[int] = range(series.size // series.keyframe.size if fits else 1)
    elif series.kind == "ome":  # Some of its planes may be in other files.
        indices = [index for index, directory in enumerate(series) if directory is not None]
    else:
        indices = range(min(len(series), len(file.pages)))
    layers = range(n_layers(series.keyframe))
    return [(series, index, layer) for index in indices for layer in layers]


def _directory(series: TiffPageSeries, index: int) -> TiffPage:
    directory = None if series.is_truncated else series[index]
    return series.keyframe if directory is None else directory.aspage()


def _samples(series: TiffPageSeries, index: int, content: bytes) -> NDArray[Any]:
    """[separate samples, depth, height, width, contiguous samples]"""
    directory = _directory(series, index)
    if not series.is_truncated:
        return directory.asarray(squeeze=False)
    dtype = series.dtype.newbyteorder(directory.parent.byteorder)
    offset = directory.dataoffsets[0] + index * directory.nbytes
    return np.frombuffer(content, dtype, directory.size, offset).reshape(directory.shaped).copy()


def _shared_palette(pages: list[_Page], is_measured: bool) -> NDArray[Any] | None:
    """Indices can be labels only if they mean the same on every page."""
    first = _directory(*pages[0][:2])
    if first.photometric != PHOTOMETRIC.PALETTE or first.bitspersample > 8:
        return None
    if is_measured:
        return np.indices((256, 3))[0]
    colours = palette_of(first)
    others = (_directory(*page[:2]) for page in pages)
    is_shared = all(
        each.photometric == PHOTOMETRIC.PALETTE and np.array_equal(palette_of(each), colours)
        for each in others
    )
    return colours if is_shared else None


def _geometry(pages: list[_Page], page: int) -> Geometry:
    """The axes C and S are bands. Without a Z axis, all the others count as slices."""
    series = pages[page][0]
    fellows = [number for number, each in enumerate(pages) if _size(each[0]) == _size(series)]
    pixel_axes = "YX" if n_layers(series.keyframe) > series.keyframe.imagedepth else "YXS"
    axes = [
        each for each in zip(series.axes, series.shape, strict=True) if each[0] not in pixel_axes
    ]
    shape = [length for _, length in axes]
    if math.prod(shape) != len(fellows):
        return Geometry(fellows.index(page), len(fellows))

    is_volume = any(name == "Z" and length > 1 for name, length in axes)
    position, n_slices, time, n_times = 0, 1, 0, 1
    indices = np.unravel_index(fellows.index(page), shape)
    for (name, length), index in zip(axes, indices, strict=True):
        if name in "CS":
            continue
        if is_volume and name != "Z":
            time, n_times = time * length + int(index), n_times * length
        else:
            position, n_slices = position * length + int(index), n_slices * length
    return Geometry(position, n_slices, time=time, n_times=n_times)


def _aspect(directory: TiffPage, ome_sizes: dict[str, str]) -> Fraction:
    """A stored pixel's height over its width, from OME, GeoTIFF or the resolution."""
    if "PhysicalSizeX" in ome_sizes and "PhysicalSizeY" in ome_sizes:
        height, width = (
            float(ome_sizes[name]) * _MICROMETRES.get(ome_sizes.get(f"{name}Unit", ""), 1)
            for name in ("PhysicalSizeY", "PhysicalSizeX")
        )
        return aspect_ratio(height, width)
    if scale := directory.tags.valueof("ModelPixelScaleTag"):
        return aspect_ratio(abs(scale[1]), abs(scale[0]))
    return aspect_ratio(*directory.resolution)
