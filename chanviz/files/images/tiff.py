"""The pages of a TIFF file, from tifffile's series."""

import io
import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tifffile import COMPRESSION, PHOTOMETRIC, TiffFile, TiffPage, TiffPageSeries

from chanviz.files.images.npy import open_array
from chanviz.files.images.pictures import open_picture
from chanviz.files.images.pixels import Geometry, Image, left_out, require_size, with_size
from chanviz.files.images.stack import Stack
from chanviz.files.images.tiff_pages import N_BANDS, n_layers, page_image, palette_of
from chanviz.files.images.tiff_scale import band_names, ome_pixels, scale_of
from chanviz.files.source import RefusalError

_FAX = (2, 3, 4)  # the CCITT compressions, which Pillow reads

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
    ome = ome_pixels(file) if largest.kind == "ome" else {}
    depths = {series: scale_of(series.keyframe, ome.get(series)).depth for series in kept}
    names = {series: dict(enumerate(band_names(each))) for series, each in ome.items()}
    by_size: dict[tuple[int, int], list[int]] = {}
    for number, (series, *_) in enumerate(pages):
        by_size.setdefault(_size(series), []).append(number)

    def decode(page: int) -> Image:
        series, index, layer = pages[page]
        directory = _directory(series, index)
        if series in sliced:
            _make_grey(directory)
        require_size(directory.size / min(directory.samplesperpixel, 4))
        require_size(directory.tilewidth * directory.tilelength)
        if directory.photometric in N_BANDS and directory.compression not in _FAX:
            image = page_image(
                directory,
                _samples(directory, index if series.is_truncated else None, content),
                layer,
                ignore_display=is_measured or palette is not None,
                shown=masks[0].asarray() > 0 if masks and series is largest else None,
                as_map=as_map,
            )
        elif directory.bitspersample <= 8:
            image = open_picture(content, as_map=False).decode(directory.index)
        else:
            raise RefusalError("a TIFF image of more than 8 bits must be grey, RGB or CMYK")
        return sized(replace(image, notes=(*notes, *image.notes)), directory, series)

    def sized(image: Image, directory: TiffPage, series: TiffPageSeries) -> Image:
        scale = scale_of(directory, ome.get(series))
        if directory.tags.valueof("Orientation", 1) > 4:
            return with_size(image, scale.width, scale.height, scale.unit)
        return with_size(image, scale.height, scale.width, scale.unit)

    def geometry(page: int) -> Geometry:
        series = pages[page][0]
        place = _geometry(pages, by_size[_size(series)], page)
        return replace(
            place,
            depth=depths[series],
            series=kept.index(series) if ome else list(by_size).index(_size(series)),
            band_name=names.get(series, {}).get(place.band, ""),
        )

    def with_axes(axes: str) -> Stack:
        require_size(largest.size)
        named = open_array(largest.asarray(), axes, as_map)
        place = named.geometry
        assert place
        return replace(
            named,
            decode=lambda page: sized(named.decode(page), largest.keyframe, largest),
            geometry=lambda page: replace(place(page), depth=depths[largest]),
        )

    return Stack(
        len(pages),
        decode,
        geometry,
        default_page=next(
            number for number, page in enumerate(pages) if not _is_small(page[0], largest)
        ),
        palette=palette,
        is_lossy=largest.keyframe.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG),
        as_slices=(lambda: open_tiff(content, as_map, as_slices=True)) if is_unsure else None,
        with_axes=with_axes,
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


def _samples(directory: TiffPage, index: int | None, content: bytes) -> NDArray[Any]:
    """[separate samples, depth, height, width, contiguous samples]

    `index` is for a stack whose pages all follow this one directory.
    """
    if index is None:
        return directory.asarray(squeeze=False)
    dtype = np.dtype(directory.dtype).newbyteorder(directory.parent.byteorder)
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


def _geometry(pages: list[_Page], fellows: list[int], page: int) -> Geometry:
    """The axes C and S are bands, and T is time. Without a Z axis, the others count as slices.

    `fellows` are the pages of this size. If they are of several series, each is a slice.
    """
    series, index, layer = pages[page]
    pixel_axes = "YX" if n_layers(series.keyframe) > series.keyframe.imagedepth else "YXS"
    axes = [
        each for each in zip(series.axes, series.shape, strict=True) if each[0] not in pixel_axes
    ]
    shape = [length for _, length in axes]
    number = bisect_left(fellows, page)
    if series.kind == "ome":  # Planes may be absent, and other images may have the same size.
        number = index * n_layers(series.keyframe) + layer
    elif math.prod(shape) != len(fellows):
        return Geometry(number, len(fellows))

    is_volume = any(name == "Z" and length > 1 for name, length in axes)
    places = dict.fromkeys(("slice", "time", "band"), (0, 1))
    for (name, length), at in zip(axes, np.unravel_index(number, shape), strict=True):
        is_time = name == "T" or (is_volume and name != "Z")
        kind = "band" if name in "CS" else "time" if is_time else "slice"
        place, count = places[kind]
        places[kind] = place * length + int(at), count * length
    return Geometry(*places["slice"], *places["time"], *places["band"])
