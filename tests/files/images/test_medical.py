import gzip
import io
import itertools
import pickle
import sys
import traceback

import imagecodecs
import nibabel
import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate

from chanviz.files import image_file, read_image, read_label_map, source
from chanviz.files.images import pixels

STORED = np.array([[0, 128, 1024], [2191, 4095, 7]], np.uint16)
NAME = "Mustermann"


def dataset(array=STORED, photometric="MONOCHROME2", bits=12, **elements):
    scan = Dataset()
    scan.SOPClassUID, scan.PatientName = uid.CTImageStorage, NAME
    scan.set_pixel_data(array, photometric, bits)
    scan.update(elements)
    return scan


def saved(scan):
    file = io.BytesIO()
    scan.save_as(file, enforce_file_format=True)
    return file.getvalue()


def dicom(*arguments, **elements):
    return saved(dataset(*arguments, **elements))


def compressed(syntax, frame):
    scan = dataset(STORED.astype(np.uint8), bits=8, PixelData=encapsulate([frame]))
    scan.file_meta.TransferSyntaxUID = syntax
    return saved(scan)


def item(**elements):
    made = Dataset()
    made.update(elements)
    return [made]


def test_dicom_is_rescaled():
    image = read_image(dicom(RescaleSlope=1, RescaleIntercept=-1024, PixelSpacing=[0.6, 0.4]))
    np.testing.assert_array_equal(image.pixels, STORED.astype(np.int16) - 1024, strict=True)
    assert (image.pixel_aspect, image.is_medical) == (1.5, True)
    halved = read_image(dicom(RescaleSlope=0.5, RescaleIntercept=1))
    np.testing.assert_array_equal(halved.pixels, STORED / 2 + 1)
    blank = read_image(dicom(RescaleSlope="", RescaleIntercept="", PixelSpacing=""))
    np.testing.assert_array_equal(blank.pixels, STORED)


@pytest.mark.parametrize(
    ("elements", "slope", "intercept"),
    [
        ({"RescaleIntercept": -1024}, 1, -1024),
        ({"RescaleIntercept": -1024, "RescaleSlope": ""}, 1, -1024),
        ({"RescaleSlope": 0.25}, 0.25, 0),
        ({"DoseGridScaling": 0.001}, 0.001, 0),
    ],
)
def test_each_part_of_the_scaling_counts_alone(elements, slope, intercept):
    expected = STORED.astype(float) * slope + intercept
    np.testing.assert_array_equal(read_image(dicom(**elements)).pixels, expected)


def test_monochrome1_is_inverted_after_rescaling():
    np.testing.assert_array_equal(read_image(dicom(STORED, "MONOCHROME1")).pixels, 4095 - STORED)
    image = read_image(dicom(STORED, "MONOCHROME1", RescaleSlope=2, RescaleIntercept=10))
    np.testing.assert_array_equal(image.pixels, 2 * (4095 - STORED) + 10)


def test_padding_is_outside_the_mask():
    scan = dataset()
    scan.add_new("PixelPaddingValue", "US", 4095)
    np.testing.assert_array_equal(read_image(saved(scan)).mask, STORED != 4095)
    assert read_image(saved(scan)).notes == ("1 padding pixel is left out.",)


def test_frames_have_their_own_scaling():
    content = dicom(
        np.stack([STORED, STORED // 2, STORED // 3]),
        PerFrameFunctionalGroupsSequence=[
            *itertools.chain.from_iterable(
                item(PixelValueTransformationSequence=item(RescaleSlope=1, RescaleIntercept=shift))
                for shift in (10, 20, 30)
            )
        ],
        SharedFunctionalGroupsSequence=item(PixelMeasuresSequence=item(PixelSpacing=[1, 2])),
    )
    middle = read_image(content)
    assert (middle.page, middle.n_pages, middle.pixel_aspect) == (1, 3, 0.5)
    np.testing.assert_array_equal(middle.pixels, STORED // 2 + 20)
    np.testing.assert_array_equal(read_image(content, page=0).pixels, STORED + 10)
    with pytest.raises(ValueError, match="page must be below 3"):
        read_image(content, page=3)


def test_palette_and_ybr_become_rgb():
    table = np.array([[65535, 0, 0], [0, 300, 0]], "<u2")
    scan = dataset(np.array([[1, 0]], np.uint8), "PALETTE COLOR", 8)
    for colour, entries in zip(("Red", "Green", "Blue"), table.T, strict=True):
        scan.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [2, 0, 16])
        scan.add_new(f"{colour}PaletteColorLookupTableData", "OW", entries.tobytes())
    np.testing.assert_array_equal(read_image(saved(scan)).pixels, [table[::-1]])
    ybr = np.asarray(Image.new("RGB", (2, 2), (200, 90, 30)).convert("YCbCr"))
    np.testing.assert_allclose(
        read_image(dicom(ybr, "YBR_FULL", 8)).pixels[0, 0], (200, 90, 30), atol=2
    )


@pytest.mark.parametrize("form", ["bare", "bare implicit", "no preamble", "rle", "deflated"])
def test_ways_of_storing_dicom(form):
    scan, file = dataset(), io.BytesIO()
    if form == "rle":
        scan.compress(uid.RLELossless)
    if form == "deflated":
        scan.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    if form.startswith("bare"):
        del scan.file_meta
        scan.save_as(file, implicit_vr="implicit" in form, little_endian=True)
    content = file.getvalue() or saved(scan)[132 if form == "no preamble" else 0 :]
    np.testing.assert_array_equal(read_image(content).pixels, STORED)
    np.testing.assert_array_equal(read_image(gzip.compress(content)).pixels, STORED)


def test_a_missing_decoder_is_named():
    with pytest.raises(ValueError, match=r"no decoder is installed .* High-Throughput"):
        read_image(compressed(uid.HTJ2KLossless, b"\xff\x4f"))


def lossless_jpeg(frame):
    colours = {"colorspace": "RGB", "outcolorspace": "RGB"} if frame.ndim == 3 else {}
    bits = 8 if frame.itemsize == 1 else 12
    return imagecodecs.jpeg8_encode(frame, lossless=True, bitspersample=bits, **colours)


@pytest.mark.parametrize("form", ["unsigned", "signed", "8 bits", "colour"])
@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        (uid.JPEGLosslessSV1, lossless_jpeg),
        (uid.JPEGLossless, lossless_jpeg),
    ],
)
def test_lossless_jpeg_frames(form, syntax, encode, rng):
    frames = {
        "unsigned": rng.integers(0, 4096, (2, 9, 12), np.uint16),
        "signed": rng.integers(-2048, 2048, (2, 9, 12), np.int16),
        "8 bits": rng.integers(0, 256, (2, 9, 12), np.uint8),
        "colour": rng.integers(0, 256, (2, 9, 12, 3), np.uint8),
    }[form]
    bits = 8 if frames.itemsize == 1 else 12
    scan = dataset(frames, "RGB" if form == "colour" else "MONOCHROME2", bits)
    patterns = frames.view(f"u{frames.itemsize}")
    patterns = patterns if encode is imagecodecs.jpegls_encode else patterns & (2**bits - 1)
    scan.PixelData = encapsulate([encode(frame) for frame in patterns])
    scan.file_meta.TransferSyntaxUID = syntax
    np.testing.assert_array_equal(read_image(saved(scan), 1).pixels, frames[1], strict=True)


def test_twelve_bit_jpeg():
    ramp = np.add.outer(np.arange(16) * 200, np.arange(24) * 40).astype(np.uint16)
    frame = imagecodecs.jpeg8_encode(ramp, level=100, bitspersample=12)
    scan = dataset(ramp, PixelData=encapsulate([frame]))
    scan.file_meta.TransferSyntaxUID = uid.JPEGExtended12Bit
    np.testing.assert_allclose(read_image(saved(scan)).pixels, ramp, atol=2)


def test_a_frame_that_is_larger_than_its_header_says_is_refused():
    frame = imagecodecs.jpegls_encode(np.zeros((300, 300), np.uint8))
    with pytest.raises(ValueError, match="damaged"):
        read_image(compressed(uid.JPEGLSLossless, frame))


def test_compressed_dicom_is_refused_before_decoding(monkeypatch):
    monkeypatch.setattr(pixels, "MOST_MEGAPIXELS", 1)
    monkeypatch.setattr(source, "MOST_UNPACKED_MEGABYTES", 1)
    jpeg = io.BytesIO()
    Image.new("L", (1001, 1000)).save(jpeg, "JPEG")
    for content in (
        dicom(Rows=1001, Columns=1000),
        compressed(uid.JPEGBaseline8Bit, jpeg.getvalue()),
    ):
        with pytest.raises(ValueError, match="limit of 1 megapixels"):
            read_image(content)
    scan = dataset(np.zeros((800, 800), np.uint16))
    scan.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    with pytest.raises(ValueError, match=r"unpacked, .* limit of 1 MB"):
        read_image(saved(scan))


def test_no_patient_detail_is_kept_or_quoted():
    image = read_image(dicom())
    assert NAME.encode() not in pickle.dumps(image) + image_file(image)
    assert read_image(image_file(image)).geometry.corners is None
    with pytest.raises(ValueError, match="damaged") as caught:
        read_image(dicom().replace(b"MONOCHROME2", NAME.encode().ljust(11)))
    assert NAME not in "".join(traceback.format_exception(caught.value))


VOLUME = np.arange(3 * 4 * 5, dtype=np.int16).reshape(3, 4, 5)  # right, forward, up
AFFINE = np.diag([1.0, 2, 3, 1])


def seen(plane):
    """The second axis runs up the picture."""
    return plane.T[::-1]


@pytest.mark.parametrize("axes", list(itertools.permutations(range(3))))
def test_nifti_looks_the_same_however_it_is_stored(axes):
    for signs in itertools.product((1, -1), repeat=3):
        stored = nibabel.Nifti1Image(VOLUME, AFFINE).as_reoriented(np.c_[axes, signs])
        image = read_image(stored.to_bytes(), page=1)
        np.testing.assert_array_equal(image.pixels, seen(VOLUME[..., 1]), strict=True)
        assert (image.n_pages, image.pixel_aspect, image.is_medical) == (5, 2, True)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_a_scaled_gzipped_series(kind):
    series = kind(np.stack([VOLUME, -VOLUME], axis=3), AFFINE)
    series.header.set_slope_inter(0.5, 100)
    content = gzip.compress(series.to_bytes())
    image = read_image(content)
    assert (image.page, image.n_pages) == (2, 10)
    np.testing.assert_array_equal(image.pixels, seen(VOLUME[..., 2]) / 2 + 100)
    np.testing.assert_array_equal(read_image(content, 9).pixels, 100 - seen(VOLUME[..., 4]) / 2)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_freesurfer_volumes_look_like_nifti(pack):
    stored = nibabel.Nifti1Image(VOLUME, AFFINE).as_reoriented([[0, -1], [2, 1], [1, -1]])
    image = read_image(pack(nibabel.MGHImage(stored.dataobj, stored.affine).to_bytes()), page=1)
    np.testing.assert_array_equal(image.pixels, seen(VOLUME[..., 1]), strict=True)
    assert (image.n_pages, image.pixel_aspect, image.is_medical) == (5, 2, True)


def test_a_single_slice_is_shown_in_its_own_plane():
    coronal = read_image(nibabel.Nifti1Image(VOLUME[:, :1], AFFINE).to_bytes())
    np.testing.assert_array_equal(coronal.pixels, seen(VOLUME[:, 0]))
    assert (coronal.n_pages, coronal.pixel_aspect) == (1, 3)
    flat = nibabel.Nifti1Image(VOLUME[..., 0] % 2 * 7, AFFINE).to_bytes()
    np.testing.assert_array_equal(read_label_map(flat), seen(VOLUME[..., 0] % 2))


def test_nifti_is_refused_from_its_header():
    header = nibabel.Nifti1Header()
    header.set_data_shape((1000, 1000, 101))
    with pytest.raises(ValueError, match="limit of 100 megapixels"):
        read_image(gzip.compress(header.binaryblock))
    with pytest.raises(ValueError, match="damaged or incomplete"):
        read_image(nibabel.Nifti1Image(VOLUME, AFFINE).to_bytes()[:370])


def test_without_the_extra_the_command_is_named(monkeypatch):
    files = dicom(), nibabel.Nifti1Image(VOLUME, AFFINE).to_bytes()
    for library, reader in (("pydicom", "dicom.frames"), ("nibabel", "nifti")):
        monkeypatch.setitem(sys.modules, library, None)
        monkeypatch.delitem(sys.modules, f"chanviz.files.images.{reader}", raising=False)
    for content in files:
        with pytest.raises(ValueError, match=r"pip install .*\[medical\]"):
            read_image(content)
