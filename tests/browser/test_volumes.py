"""A volume on the segmentation page."""

import gzip

import nibabel
import numpy as np
import pytest

from tests.files.images.scans import dicom

pytestmark = pytest.mark.browser


def test_a_series_of_files_is_stepped_through_and_saved_whole(viewer, tmp_path):
    ball = np.square(np.indices((12, 40, 40)).T - (6, 20, 20)).sum(axis=-1).T < 30
    levels = np.random.default_rng(0).normal(300 + 600 * ball, 30).astype(np.uint16)
    place = {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "PixelSpacing": [1, 1]}
    for k, pixels in enumerate(levels):
        content = dicom(pixels, ImagePositionPatient=[0, 0, 2 * k], **place)
        (tmp_path / f"{5 * k % 12}.dcm").write_bytes(content)
    with viewer.open("segmentation?n_regions=2").redrawn():
        viewer.page.locator("input[type=file]").first.set_input_files(list(tmp_path.iterdir()))
    assert f"{2 * ball.sum():,} mm³" in "".join(viewer.figures())

    with viewer.redrawn():
        viewer.set_field("plane", "Coronal")
    before, (x, y) = viewer.figures(), viewer.centre("slice")
    viewer.drag("slice", (x + 25, y), release=False)
    viewer.release()
    assert viewer.figures() != before

    viewer.press("Save")
    saved = nibabel.Nifti1Image.from_bytes(gzip.decompress(viewer.download("Map as NIfTI")))
    np.testing.assert_array_equal(np.asarray(saved.dataobj).T, ball)
