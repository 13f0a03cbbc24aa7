"""TIFF files as ImageJ, OME and GDAL write them."""

import io

import numpy as np
import pytest
import tifffile
from PIL import Image

from chanviz.files import read_image, read_label_map, read_mask

STACK = np.arange(5 * 12 * 16, dtype=np.uint16).reshape(5, 12, 16)
PLANE = STACK[0].astype(np.uint8)
FIRE = np.array([np.arange(256), np.arange(256) // 2, 255 - np.arange(256)], np.uint16) * 257


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def pages(*each, **common):
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as writer:
        for array, options in each:
            writer.write(array, **options, **common)
    return file.getvalue()


def imagej(array, lines="", **options):
    """tifffile's own ImageJ mode cannot write white-is-zero."""
    return tiff(array, description=f"ImageJ=1.54f\n{lines}", metadata=None, **options)


def no_data(text):
    return {"extratags": [(42113, "s", 0, text)]}


@pytest.mark.parametrize(
    ("dtype", "value", "text"),
    [
        ("i2", -9999, "-9999"),
        ("i2", -9999, "-9999.0"),
        ("u1", 0, "0"),
        ("u2", 65535, " 65535 "),
        ("f4", -99.9, "-99.9"),
        ("f4", np.finfo("f4").min, "-3.4028234663852886e+38"),
        ("f4", np.finfo("f4").min, "-3.40282e+38"),
        ("f8", np.finfo("f8").min, "-1.7976931348623157e+308"),
    ],
)
def test_no_data_is_masked_and_counted(dtype, value, text):
    heights = (PLANE + 1).astype(dtype)
    heights[:2, :3] = value
    image = read_image(tiff(heights, **no_data(text)))
    np.testing.assert_array_equal(image.mask, heights != heights[0, 0])
    assert image.notes == ("6 no-data pixels are left out.",)


def test_no_data_that_no_pixel_can_hold_or_that_only_one_band_holds():
    for text in ("-9999", "nan", "0.5"):
        assert read_image(tiff(PLANE, **no_data(text))).mask.all()
    colours = np.array([[(0, 0, 0), (0, 9, 9)]], np.uint8)
    assert read_image(tiff(colours, photometric="rgb", **no_data("0"))).mask.tolist() == [[0, 1]]


def test_gdal_s_mask_page_and_overviews():
    content = pages(
        (PLANE, {}),
        (PLANE > 9, {"subfiletype": 4, "photometric": "mask"}),
        (PLANE[::2, ::2], {"subfiletype": 1}),
        metadata=None,
    )
    image = read_image(content)
    np.testing.assert_array_equal(image.mask, PLANE > 9)
    assert image.n_pages == 1
    assert image.notes == ("1 thumbnail is left out.", "10 masked pixels are left out.")


def test_an_extra_band_is_counted():
    content = tiff(np.dstack(STACK), photometric="rgb", extrasamples=[0, 0], planarconfig="contig")
    np.testing.assert_array_equal(read_image(content).pixels, np.dstack(STACK[:3]))
    assert read_image(content).notes == ("2 extra bands are left out.",)


def test_imagej_s_signed_and_calibrated_values():
    units = STACK[0].astype(np.int16) * 10 - 1000
    stored = (units.astype(int) + 32768).astype(np.uint16)
    signed = imagej(stored, "cf=0\nc0=-32768.0\nc1=1.0\nvunit=Gray Value\n")
    np.testing.assert_array_equal(read_image(signed).pixels, units, strict=True)
    np.testing.assert_array_equal(read_mask(signed), units != 0)
    halved = read_image(imagej(PLANE, "cf=0\nc0=1\nc1=0.5\n"))
    np.testing.assert_array_equal(halved.pixels, PLANE / 2 + 1)
    curved = read_image(imagej(PLANE, "cf=1\nc0=1\nc1=2\nc2=3\n"))
    np.testing.assert_array_equal(curved.pixels, PLANE)
    assert "calibration curve is ignored" in curved.notes[0]


@pytest.mark.parametrize(
    "content",
    [
        tiff(PLANE, imagej=True, colormap=FIRE),
        imagej(PLANE, photometric="miniswhite"),
        imagej(PLANE.astype(np.float32), photometric="miniswhite"),
    ],
    ids=["colours", "inverting", "inverting floats"],
)
def test_imagej_s_display_colours_are_ignored(content):
    image = read_image(content)
    np.testing.assert_array_equal(image.pixels, PLANE)
    assert "(LUT) are ignored" in image.notes[0]


@pytest.mark.parametrize(
    "options",
    [
        {"imagej": True, "truncate": True},
        {"imagej": True, "truncate": True, "byteorder": ">"},
        {"truncate": True},
        {"imagej": True},
        {"ome": True, "compression": "zlib"},
        {"volumetric": True, "tile": (16, 16, 16)},
    ],
    ids=str,
)
def test_every_page_of_a_stack(options):
    content = tiff(STACK, metadata={"axes": "ZYX"}, **options)
    for page, plane in enumerate(STACK):
        image = read_image(content, page)
        np.testing.assert_array_equal(image.pixels, plane, strict=True)
        assert (image.n_pages, image.notes) == (5, ())


@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
@pytest.mark.parametrize("options", [{}, {"imagej": True}, {"ome": True}], ids=str)
def test_one_page_saved_with_its_stack_s_header(options, compression):
    file, stack = io.BytesIO(), Image.open(io.BytesIO(tiff(STACK, **options)))
    header = stack.tag_v2[270]
    Image.fromarray(STACK[0]).save(file, "TIFF", description=header, compression=compression)
    image = read_image(file.getvalue())
    np.testing.assert_array_equal(image.pixels, STACK[0])
    assert image.n_pages == 1


def test_missing_pages_are_counted():
    cut = tiff(STACK, imagej=True, truncate=True)[: -STACK[0].nbytes]
    assert read_image(cut).notes == ("The file's header names 5 pages; 1 can be read.",)


def test_pages_with_palettes_of_their_own_go_by_colour():
    indices, tables = np.uint8(PLANE > 99), [FIRE, FIRE[:, [1, 0, *range(2, 256)]]]
    each = [(indices, {"colormap": tables[0]}), (1 - indices, {"colormap": tables[1]})]
    content = pages(*each, metadata=None, software="an editor")
    np.testing.assert_array_equal(read_label_map(content, 0), read_label_map(content, 1))


@pytest.mark.parametrize("metadata", [None, {}])
@pytest.mark.parametrize(
    "thumbnail",
    [(PLANE[:5, :9], {"subfiletype": 1}), (PLANE[::4, ::4], {}), (STACK[0, ::2, ::2], {})],
    ids=["marked", "unmarked", "half"],
)
def test_a_thumbnail_is_passed_over(thumbnail, metadata):
    planes = [(plane, {}) for plane in STACK[:2]]
    for order in ([thumbnail, *planes], [*planes, thumbnail]):
        image = read_image(pages(*order, metadata=metadata), 1)
        np.testing.assert_array_equal(image.pixels, STACK[1])
        assert (image.n_pages, image.notes) == (2, ("1 thumbnail is left out.",))


@pytest.mark.parametrize("metadata", [None, {}])
def test_pictures_of_other_shapes_stay_pages_in_their_order(metadata):
    pictures = [PLANE[:5, :2], STACK[0], PLANE.T, STACK[1]]
    content = pages(*((each, {}) for each in pictures), metadata=metadata)
    assert read_image(content).page == 1
    for page, picture in enumerate(pictures):
        np.testing.assert_array_equal(read_image(content, page).pixels, picture)


def test_pixel_sizes():
    sizes = {"PhysicalSizeX": 0.5, "PhysicalSizeY": 1500, "PhysicalSizeYUnit": "nm"}
    assert read_image(tiff(PLANE, ome=True, metadata=sizes)).pixel_aspect == 3
    assert read_image(tiff(PLANE, imagej=True, resolution=(4, 1))).pixel_aspect == 4
    assert read_image(tiff(PLANE, extratags=[(33550, "d", 3, (30, 20, 0))])).pixel_aspect == 2 / 3


def test_an_ome_header_opens_no_other_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    header = """<?xml version="1.0"?>
<OME xmlns="http://www.openmicroscopy.org/Schemas/OME/2016-06" UUID="urn:uuid:{}"><Image ID="0">
<Pixels DimensionOrder="XYZCT" Type="uint16" SizeX="16" SizeY="12" SizeZ="2" SizeC="1" SizeT="1">
<TiffData FirstZ="0" PlaneCount="1"><UUID FileName="a.tif">urn:uuid:a</UUID></TiffData>
<TiffData FirstZ="1" PlaneCount="1"><UUID FileName="b.tif">urn:uuid:b</UUID></TiffData>
</Pixels></Image></OME>"""
    for name, plane in zip("ab", STACK, strict=False):
        tifffile.imwrite(f"{name}.tif", plane, description=header.format(name), metadata=None)
    np.testing.assert_array_equal(tifffile.imread("b.tif"), STACK[:2])
    image = read_image("b.tif")
    assert image.n_pages == 1
    np.testing.assert_array_equal(image.pixels, STACK[1])


INSIDE = PLANE % 7 == 0


@pytest.mark.parametrize(
    "content",
    [
        tiff(INSIDE),
        tiff(INSIDE, metadata=None, compression="zlib"),
        tiff(np.stack([INSIDE, ~INSIDE])),
        imagej(np.uint8(255 * INSIDE), photometric="miniswhite"),
        tiff(np.uint8(255 * INSIDE), imagej=True, colormap=FIRE[[2, 2, 2]]),
        tiff(np.uint8(INSIDE), imagej=True, colormap=FIRE[[2, 1, 0]]),
        tiff(~INSIDE, metadata=None, software="a scanner"),  # Here the look counts: 0 is white.
    ],
    ids=["booleans", "bare", "stack", "inverting", "inverting palette", "colours", "scanner"],
)
def test_a_mask_is_not_inside_out(content):
    np.testing.assert_array_equal(read_mask(content), INSIDE)
    np.testing.assert_array_equal(read_label_map(content), INSIDE)
