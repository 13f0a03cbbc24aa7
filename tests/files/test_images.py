import io
import struct
import zlib

import numpy as np
import pytest
import tifffile
from PIL import Image

from chanviz.files import images, read_image, region_map_png

DEEP = np.array([[0, 300, 4095], [20000, 65535, 7]], np.uint16)
GREY = np.array([[0, 60, 120], [180, 240, 255]], np.uint8)


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def tiff(pixels, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, pixels, **options)
    return file.getvalue()


def deep_png(bands):
    """Pillow cannot write 16-bit colour."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, n_bands = bands.shape
    header = struct.pack(">IIBBBBB", width, height, 16, {2: 4, 3: 2, 4: 6}[n_bands], 0, 0, 0)
    rows = b"".join(b"\0" + row.astype(">u2").tobytes() for row in bands)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


DEEP_COLOUR = np.dstack([DEEP, DEEP[::-1], DEEP // 3])
SIGNED, LARGE = (GREY.astype(int) - 128).astype(np.int8), DEEP.astype(np.uint32) * 65536
IN_OWN_UNITS = {
    "16-bit png": (saved(Image.fromarray(DEEP)), DEEP),
    "big-endian tiff": (tiff(DEEP, byteorder=">"), DEEP),
    "lzw tiff": (saved(Image.fromarray(DEEP), "TIFF", compression="tiff_lzw"), DEEP),
    "16-bit colour png": (deep_png(DEEP_COLOUR), DEEP_COLOUR),
    "16-bit colour tiff": (tiff(DEEP_COLOUR, photometric="rgb"), DEEP_COLOUR),
    "16-bit colour tiff, deflated": (
        tiff(DEEP_COLOUR, photometric="rgb", compression="zlib"),
        DEEP_COLOUR,
    ),
    "16-bit colour tiff, big-endian": (
        tiff(DEEP_COLOUR, photometric="rgb", byteorder=">"),
        DEEP_COLOUR,
    ),
    "float tiff": (tiff(DEEP / np.float32(1e5)), DEEP / np.float32(1e5)),
    "int8 tiff": (tiff(SIGNED), SIGNED),
    "int16 tiff": (tiff(SIGNED * np.int16(99)), SIGNED * np.int16(99)),
    "uint32 tiff": (tiff(LARGE), LARGE),
    "white is zero, 8 bits": (tiff(GREY, photometric="miniswhite"), 255 - GREY),
    "white is zero, 16 bits": (tiff(DEEP, photometric="miniswhite"), 65535 - DEEP),
    "turned tiff": (tiff(GREY, extratags=[(274, "H", 1, 6)]), np.rot90(GREY, -1)),
    "grey saved as colour": (saved(Image.fromarray(GREY).convert("RGB")), GREY),
    "palette": (saved(Image.fromarray(GREY).convert("RGB").quantize(6)), GREY),
    "cmyk": (saved(Image.fromarray(GREY).convert("CMYK"), "TIFF"), GREY),
    "one bit": (saved(Image.fromarray(GREY > 100)), GREY > 100),
    "webp": (saved(Image.fromarray(GREY), "WEBP", lossless=True), GREY),
}


@pytest.mark.parametrize("name", IN_OWN_UNITS)
def test_pixels_keep_their_own_units(name):
    content, expected = IN_OWN_UNITS[name]
    image = read_image(content)
    np.testing.assert_array_equal(image.pixels, expected)
    assert image.pixels.dtype.isnative
    assert image.mask.all()


def test_exif_rotation_is_applied():
    exif = Image.Exif()
    exif[274] = 6
    np.testing.assert_array_equal(
        read_image(saved(Image.fromarray(GREY), exif=exif)).pixels, np.rot90(GREY, -1)
    )
    assert read_image(saved(Image.fromarray(GREY), "JPEG", exif=exif)).pixels.shape == (3, 2)


HIDDEN = GREY == 60
ALPHA = np.where(HIDDEN, 0, 200).astype(np.uint8)


@pytest.mark.parametrize(
    "content",
    [
        saved(Image.fromarray(np.dstack([GREY, ALPHA]))),
        saved(Image.fromarray(np.dstack([GREY, GREY, GREY, ALPHA]))),
        saved(Image.fromarray(GREY), transparency=60),
        saved(Image.fromarray(GREY).convert("P"), transparency=60),
        saved(Image.fromarray(GREY).convert("RGB"), transparency=(60, 60, 60)),
        deep_png(np.dstack([GREY, ALPHA])),
        tiff(np.where(HIDDEN, np.nan, GREY).astype(np.float32)),
    ],
    ids=["grey+alpha", "rgba", "grey key", "palette key", "colour key", "16-bit grey+alpha", "nan"],
)
def test_hidden_pixels_are_outside_the_mask(content):
    image = read_image(content)
    np.testing.assert_array_equal(image.mask, ~HIDDEN)
    np.testing.assert_array_equal(image.pixels[~HIDDEN], GREY[~HIDDEN])


def test_pages_of_a_stack():
    stack = tiff(np.stack([DEEP, DEEP[::-1]]), photometric="minisblack")
    assert read_image(stack).n_pages == 2
    np.testing.assert_array_equal(read_image(stack, page=1).pixels, DEEP[::-1])
    with pytest.raises(ValueError, match="page must be below 2"):
        read_image(stack, page=2)


def test_bad_files_are_explained(monkeypatch, rng):
    noise = saved(Image.fromarray(rng.integers(0, 255, (1001, 1000), np.uint8)))
    with pytest.raises(ValueError, match="not a PNG, JPEG, WebP or TIFF"):
        read_image(b"a,b\n1,2\n")
    with pytest.raises(ValueError, match="damaged or incomplete"):
        read_image(noise[:5000])
    monkeypatch.setattr(images, "MOST_MEGAPIXELS", 1)
    with pytest.raises(ValueError, match="limit of 1 megapixels"):
        read_image(noise[:5000])  # refused from its header, before decoding would fail


def test_an_exported_map_is_coloured_and_keeps_its_indices():
    region_map = np.array([[0, 1, 255], [2, 1, 0]], np.uint8)
    picture = Image.open(io.BytesIO(region_map_png(region_map, ["#0000ff", "#ff0000", "#00ff00"])))
    assert picture.mode == "P"
    np.testing.assert_array_equal(picture, region_map)
    assert np.asarray(picture.convert("RGBA"))[0].tolist() == [
        [0, 0, 255, 255],
        [255, 0, 0, 255],
        [0, 0, 0, 0],
    ]
