import gzip
import io
import re
import struct
import subprocess
import sys
import tomllib
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from chanviz.files import image_file, read_image, read_label_map, region_map_png, source
from chanviz.files.images import pixels

DEEP = np.array([[0, 300, 4095], [20000, 65535, 7]], np.uint16)
GREY = np.array([[0, 60, 120], [180, 240, 255]], np.uint8)


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def twelve_bit_tiff(array):
    """The packed bytes are written as 8 bits, and the header is then corrected."""
    bits = array[..., None] >> np.arange(11, -1, -1) & 1
    file = io.BytesIO(tiff(np.packbits(bits.reshape(len(array), -1), axis=1), metadata=None))
    with tifffile.TiffFile(file) as written:
        written.pages[0].tags["BitsPerSample"].overwrite(12)
        written.pages[0].tags["ImageWidth"].overwrite(array.shape[1])
    return file.getvalue()


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def deep_png(bands, extra=()):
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
        + b"".join(chunk(*each) for each in extra)
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )


COLOUR = np.dstack([GREY, GREY[::-1], GREY // 3])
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
    "16-bit colour tiff, planar lzw": (
        tiff(np.moveaxis(DEEP_COLOUR, 2, 0), photometric="rgb", planarconfig=2, compression="lzw"),
        DEEP_COLOUR,
    ),
    "16-bit colour tiff, premultiplied": (
        tiff(
            np.dstack([DEEP_COLOUR // 3, np.full_like(DEEP, 65535 // 3)]),
            photometric="rgb",
            extrasamples=["assocalpha"],
        ),
        DEEP_COLOUR // 3 * 3,
    ),
    "16-bit cmyk": (
        tiff(np.dstack([65535 - DEEP_COLOUR, 0 * DEEP]), photometric="separated"),
        DEEP_COLOUR,
    ),
    "black ink": (tiff(np.dstack([0 * GREY] * 3 + [255 - GREY]), photometric="separated"), GREY),
    "float64 tiff": (tiff(DEEP / 7e5), DEEP / 7e5),
    "float64 tiff, predicted": (tiff(DEEP / 7, compression="lzw", predictor=True), DEEP / 7),
    "float colour tiff": (tiff(DEEP_COLOUR / 7, photometric="rgb"), DEEP_COLOUR / 7),
    "bigtiff": (tiff(DEEP, bigtiff=True), DEEP),
    "12-bit tiff": (twelve_bit_tiff(DEEP // 16), DEEP // 16),
    "int32 tiff": (tiff(SIGNED * np.int32(10**6)), SIGNED * np.int32(10**6)),
    "one-bit tiff, white is zero": (tiff(GREY > 100, photometric="miniswhite"), GREY <= 100),
    "fax": (saved(Image.fromarray(GREY > 100), "TIFF", compression="group4"), GREY > 100),
    "group 3 fax": (saved(Image.fromarray(GREY > 100), "TIFF", compression="group3"), GREY > 100),
    "bmp": (saved(Image.fromarray(GREY), "BMP"), GREY),
    "colour bmp": (saved(Image.fromarray(COLOUR), "BMP"), COLOUR),
    "gif": (saved(Image.fromarray(GREY), "GIF"), GREY),
    "colour gif": (saved(Image.fromarray(COLOUR), "GIF"), COLOUR),
    "pgm": (saved(Image.fromarray(GREY), "PPM"), GREY),
    "16-bit pgm": (saved(Image.fromarray(DEEP.astype(np.int32)), "PPM"), DEEP),
    "12-bit pgm": (b"P5 3 2 4095\n" + (DEEP // 16).astype(">u2").tobytes(), DEEP // 16),
    "4-bit pgm": (b"P5\n# by GIMP\n3 2\n15\n" + (GREY // 16).tobytes(), GREY // 16),
    "plain pgm": (b"P2\n3 2 1023\n0 4 63 # a row\n312 1023 0\n", DEEP // 64),
    "16-bit ppm": (b"P6 3 2 65535\n" + DEEP_COLOUR.astype(">u2").tobytes(), DEEP_COLOUR),
    "pbm": (saved(Image.fromarray(GREY > 100), "PPM"), GREY > 100),
    "pfm": (saved(Image.fromarray(DEEP / np.float32(7)), "PPM"), DEEP / np.float32(7)),
    "npy": (npy(DEEP / 7), DEEP / 7),
    "npy in Fortran order": (npy(np.asfortranarray(DEEP.astype(">u2"))), DEEP),
    "colour npy": (npy(COLOUR), COLOUR),
    "npy of booleans": (npy(GREY > 100), GREY > 100),
    "gzipped tiff": (gzip.compress(tiff(DEEP)), DEEP),
    "palette tiff": (
        saved(Image.fromarray(GREY).convert("RGB").quantize(6, Image.Quantize.MEDIANCUT), "TIFF"),
        GREY,
    ),
    "int8 tiff": (tiff(SIGNED), SIGNED),
    "int16 tiff": (tiff(SIGNED * np.int16(99)), SIGNED * np.int16(99)),
    "uint32 tiff": (tiff(LARGE), LARGE),
    "white is zero, 8 bits": (tiff(GREY, photometric="miniswhite"), 255 - GREY),
    "white is zero, 16 bits": (tiff(DEEP, photometric="miniswhite"), 65535 - DEEP),
    "turned tiff": (tiff(GREY, extratags=[(274, "H", 1, 6)]), np.rot90(GREY, -1)),
    "grey saved as colour": (saved(Image.fromarray(GREY).convert("RGB")), GREY),
    "palette": (
        saved(Image.fromarray(GREY).convert("RGB").quantize(6, Image.Quantize.MEDIANCUT)),
        GREY,
    ),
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
    assert image.pixels.dtype == (np.uint8 if expected.dtype == bool else expected.dtype)
    assert image.mask.all()
    assert (image.page, image.pixel_aspect, image.is_medical) == (0, 1, False)


@pytest.mark.parametrize(("mode", "kind"), [("CMYK", "JPEG"), ("RGB", "TIFF"), ("YCbCr", "TIFF")])
def test_jpeg_colours(mode, kind):
    picture = Image.new("RGB", (16, 16), (200, 90, 30)).convert(mode)
    image = read_image(saved(picture, kind, compression="jpeg"))
    np.testing.assert_allclose(image.pixels[8, 8], (200, 90, 30), atol=3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_matches_pillow(orientation, tmp_path):
    exif = Image.Exif()
    exif[274] = orientation
    expected = ImageOps.exif_transpose(
        Image.open(io.BytesIO(saved(Image.fromarray(GREY), exif=exif)))
    )
    path = tmp_path / "turned.tif"
    path.write_bytes(tiff(GREY, extratags=[(274, "H", 1, orientation)], resolution=(2, 1)))
    for file in (
        path,
        saved(Image.fromarray(GREY), "WEBP", lossless=True, exif=exif),
        saved(Image.fromarray(GREY).convert("P"), "TIFF", exif=exif),
        deep_png(np.dstack([GREY] * 3), [(b"eXIf", exif.tobytes()[6:])]),
    ):
        np.testing.assert_array_equal(read_image(file).pixels, expected)
    assert read_image(path).pixel_aspect == (2 if orientation < 5 else 0.5)


@pytest.mark.parametrize("mode", ["YCbCr", "LAB", "1"])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "packbits"])
def test_a_turned_tiff_that_pillow_wrote_looks_as_in_pillow(mode, compression, rng):
    if (mode, compression) == ("YCbCr", "raw") and Image.__version__.startswith("10."):
        pytest.skip("Pillow 10 cannot read the file that it writes")
    exif = Image.Exif()
    exif[274] = 6
    picture = Image.fromarray(rng.integers(0, 255, (6, 8, 3), np.uint8)).convert(mode)
    content = saved(picture, "TIFF", compression=compression, exif=exif)
    expected = Image.open(io.BytesIO(content)).convert("1" if mode == "1" else "RGB")
    assert expected.size == (6, 8)
    np.testing.assert_array_equal(read_image(content).pixels, expected)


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
        tiff(np.dstack([GREY, ALPHA]).astype(np.uint16), extrasamples=["unassalpha"]),
        deep_png(np.dstack([GREY] * 3), [(b"tRNS", struct.pack(">3H", 60, 60, 60))]),
        saved(Image.fromarray(GREY.astype(np.uint16)), transparency=60),
    ],
    ids=[
        "grey+alpha",
        "rgba",
        "grey key",
        "palette key",
        "colour key",
        "16-bit grey+alpha",
        "nan",
        "tiff alpha",
        "16-bit colour key",
        "16-bit grey key",
    ],
)
def test_hidden_pixels_are_outside_the_mask(content):
    image = read_image(content)
    np.testing.assert_array_equal(image.mask, ~HIDDEN)
    np.testing.assert_array_equal(image.pixels[~HIDDEN], GREY[~HIDDEN])
    assert re.fullmatch(r"1 (transparent|NaN or infinite) pixel is left out\.", *image.notes)


def test_only_what_is_left_out_or_changed_gets_a_note():
    assert read_image(saved(Image.fromarray(COLOUR), "JPEG")).notes == ()
    assert read_image(tiff(np.stack([DEEP, DEEP]), photometric="minisblack")).notes == ()
    faint = saved(Image.fromarray(np.dstack([GREY, GREY])))
    assert read_image(faint).notes == (
        "Partial transparency is ignored in 4 pixels.",
        "1 transparent pixel is left out.",
    )


def test_colour_under_transparency_changes_nothing():
    bands = np.dstack([GREY, GREY, np.where(HIDDEN, 9, GREY), ALPHA])
    image = read_image(saved(Image.fromarray(bands)))
    assert image.pixels.shape == read_image(image_file(image)).pixels.shape == GREY.shape


def test_a_phone_s_jpeg_is_one_picture():
    photo, depth_map = Image.new("RGB", (32, 16), (200, 90, 30)), Image.new("L", (8, 4))
    image = read_image(saved(photo, "MPO", save_all=True, append_images=[depth_map]))
    assert (image.n_pages, image.notes) == (1, ("1 extra picture is left out.",))
    np.testing.assert_allclose(image.pixels, photo, atol=3)


def test_the_pages_of_a_gif_and_of_an_array():
    frames = [GREY, GREY[::-1], 255 - GREY]
    first, *others = map(Image.fromarray, frames)
    film = saved(first, "GIF", save_all=True, append_images=others)
    for content in (film, npy(np.stack([np.dstack([frame] * 3) for frame in frames]))):
        for page, frame in enumerate(frames):
            image = read_image(content, page)
            assert image.n_pages == 3
            np.testing.assert_array_equal(image.pixels, frame)
    assert read_image(npy(np.zeros((3, 5, 6)))).notes == (
        "The 3 × 5 × 6 array is read as 3 grey pictures of 5 rows and 6 columns.",
    )


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (np.array([[print, print]]), "Python objects"),
        (np.arange(5), "rows and columns"),
        (np.array([["a", "b"]]), "real numbers"),
    ],
)
def test_an_array_that_is_no_image_is_explained(array, message):
    with pytest.raises(ValueError, match=message):
        read_image(npy(array))


def test_a_megabyte_is_a_million_bytes_as_in_the_upload_box(monkeypatch):
    settings = tomllib.loads((Path(__file__).parents[3] / ".streamlit/config.toml").read_text())
    assert settings["server"]["maxUploadSize"] == source.MOST_MEGABYTES
    monkeypatch.setattr(source, "MOST_MEGABYTES", 1)
    monkeypatch.setattr(source, "MOST_UNPACKED_MEGABYTES", 1)
    content = tiff(GREY).ljust(10**6)
    assert read_image(content).pixels.shape == GREY.shape
    with pytest.raises(ValueError, match=r"limit of 1 MB \(1,000,000 bytes\)"):
        read_image(content + b" ")
    with pytest.raises(ValueError, match=r"unpacked, .* limit of 1 MB"):
        read_image(gzip.compress(content + b" "))


def test_pages_of_a_stack():
    stack = tiff(np.stack([DEEP, DEEP[::-1]]), photometric="minisblack")
    assert read_image(stack).n_pages == 2
    np.testing.assert_array_equal(read_image(stack, page=1).pixels, DEEP[::-1])
    with pytest.raises(ValueError, match="page must be below 2"):
        read_image(stack, page=2)


def test_the_bands_of_a_grey_tiff_are_pages():
    image = read_image(tiff(DEEP_COLOUR, photometric="minisblack", planarconfig="contig"), page=2)
    assert (image.page, image.n_pages) == (2, 3)
    np.testing.assert_array_equal(image.pixels, DEEP // 3)


@pytest.mark.parametrize("dtype", ["u1", "i1", "u2", "i2", "u4", "i8", "f4", "f8"])
@pytest.mark.parametrize("shape", [(3, 4), (1, 1), (4, 3, 3), (3, 1, 3)])
@pytest.mark.parametrize("hidden", [0, 0.5])
def test_an_image_file_reads_back_the_same(dtype, shape, hidden, rng):
    values = rng.uniform(0 if "u" in dtype else -127, 127, shape).astype(dtype)
    image = pixels.Image(values, rng.random(shape[:2]) >= hidden, pixel_aspect=7 / 3)
    back = read_image(image_file(image))
    assert back.pixels.dtype == values.dtype
    np.testing.assert_array_equal(back.pixels[image.mask], values[image.mask], strict=True)
    assert not back.pixels[~image.mask].any()
    np.testing.assert_array_equal(back.mask, image.mask)
    assert back.pixel_aspect == 7 / 3


def labels(values, dtype=np.uint8, **options):
    return read_label_map(saved(Image.fromarray(np.array([values], dtype)), **options))[0].tolist()


def test_grey_values_and_colours_are_ranked():
    assert labels([255, 0, 0]) == [1, 0, 0]
    assert labels([255, 0, 128]) == [2, 0, 1]
    assert labels([255, 0, 1, 2]) == [255, 0, 1, 2]
    assert labels([255, 3, 1]) == [255, 1, 0]
    assert labels([255, 255]) == [0, 0]
    assert labels([900, 7, 60000], np.uint16) == [1, 0, 2]
    assert labels([9, 7, 80], transparency=9) == [255, 0, 1]
    assert labels([9, 9], transparency=9) == [255, 255]
    # Red and this green are the same grey to Pillow.
    assert labels([(255, 0, 0), (0, 130, 0), (0, 0, 255), (255, 0, 0)]) == [1, 2, 0, 1]
    with pytest.raises(ValueError, match="up to 255 different"):
        labels(range(256))


def test_palette_indices_are_kept():
    region_map = np.array([[0, 3, 255], [2, 3, 0]], np.uint8)
    content = region_map_png(region_map, ["#fff", "#000", "#ff0000", "#008200"])
    np.testing.assert_array_equal(read_label_map(content), region_map, strict=True)
    as_tiff = saved(Image.open(io.BytesIO(content)), "TIFF")
    np.testing.assert_array_equal(read_label_map(as_tiff), region_map)
    black_and_white = Image.fromarray(np.array([[0, 255]], np.uint8)).convert("P")
    assert read_label_map(saved(black_and_white)).tolist() == [[0, 1]]


def test_a_format_s_library_is_not_imported_before_its_file_arrives(tmp_path):
    (tmp_path / "a.png").write_bytes(saved(Image.fromarray(GREY)))
    (tmp_path / "a.tif").write_bytes(tiff(GREY))
    script = """
import sys
from chanviz.files import read_image, read_label_map, read_mask
for path in sys.argv[1:]:
    read_label_map(path, like=read_image(path)), read_mask(path)
    print(*{"tifffile", "pydicom", "nibabel", "python_calamine", "pandas"} & set(sys.modules), ".")
    print("imagecodecs" in sys.modules)
"""
    command = [sys.executable, "-c", script, tmp_path / "a.png", tmp_path / "a.tif"]
    lines = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    assert lines[:3] == [".", "False", "tifffile ."]


def test_bad_files_are_explained(monkeypatch, rng):
    noise = saved(Image.fromarray(rng.integers(0, 255, (1001, 1000), np.uint8)))
    with pytest.raises(ValueError, match="not a PNG, JPEG, WebP, TIFF, DICOM or NIfTI"):
        read_image(b"a,b\n1,2\n")
    with pytest.raises(ValueError, match="real numbers"):
        read_image(tiff(DEEP * 1j))
    with pytest.raises(ValueError, match="damaged or incomplete"):
        read_image(noise[:5000])
    monkeypatch.setattr(pixels, "MOST_MEGAPIXELS", 1)
    with pytest.raises(ValueError, match="limit of 1 megapixels"):
        read_image(noise[:5000])  # refused from its header, before decoding would fail
    with pytest.raises(ValueError, match="limit of 1 megapixels"):
        read_image(tiff(np.ones((1001, 1000)))[:5000])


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
