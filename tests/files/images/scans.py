"""Small scans whose values name their voxels, so that geometry can be checked without trust."""

import io
import zipfile

import nibabel
import numpy as np
from pydicom import Dataset, dcmread, uid
from scipy.spatial.transform import Rotation

NAME = "Mustermann"
VOXELS = np.arange(6 * 7 * 5, dtype=np.uint16).reshape(6, 7, 5)
LABELS = np.random.default_rng(0).integers(0, 3, VOXELS.shape, np.uint8)
AFFINE = nibabel.affines.from_matvec(np.diag([0.7, 0.9, 3]), [-20.5, 31, 8])
OBLIQUE = nibabel.affines.from_matvec(Rotation.from_rotvec([0.5, 0.2, -0.3]).as_matrix()) @ AFFINE
TILTED = AFFINE + np.outer([0, 0.8, 0, 0], [0, 0, 1, 0])  # a gantry's shear


def dicom(array, **elements):
    scan, file = Dataset(), io.BytesIO()
    scan.update({"SOPClassUID": uid.CTImageStorage, "PatientName": NAME, "Modality": "CT"})
    scan.update({"SeriesDescription": NAME, "SeriesInstanceUID": "1.2.3", **elements})
    scan.set_pixel_data(np.ascontiguousarray(array), "MONOCHROME2", 16)
    scan.save_as(file, enforce_file_format=True)
    return file.getvalue()


def placed(frame, affine):
    """The elements of a frame of VOXELS: PS3.3, C.7.6.2.1.1."""
    indices = np.stack(np.unravel_index(frame, VOXELS.shape), axis=-1)
    points = nibabel.affines.apply_affine(affine, indices) * [-1, -1, 1]
    down, across = points[1, 0] - points[0, 0], points[0, 1] - points[0, 0]
    height, width = np.linalg.norm([down, across], axis=1)
    return {
        "ImagePositionPatient": points[0, 0].round(3).tolist(),
        "ImageOrientationPatient": np.r_[across / width, down / height].round(6).tolist(),
        "PixelSpacing": [round(height, 6), round(width, 6)],
    }


def series(frames=VOXELS.T, affine=AFFINE, values=VOXELS, **elements):
    """A file for each frame of VOXELS, which holds the `values` of those voxels."""
    return [
        dicom(values.flat[frame].astype(np.uint16), **placed(frame, affine), **elements)
        for frame in frames
    ]


def world_points(content):
    """Each pixel's value, and its place towards the right, front and head, by pydicom alone."""
    scan = dcmread(io.BytesIO(content))
    across, down = np.reshape(scan.ImageOrientationPatient, (2, 3)).astype(float)
    rows, columns = np.indices(scan.pixel_array.shape)[..., None]
    height, width = map(float, scan.PixelSpacing)
    first = np.array(scan.ImagePositionPatient, float)
    return scan.pixel_array, (first + rows * height * down + columns * width * across) * [-1, -1, 1]


def values_at(image, points):
    """The values of a nibabel image at points that must be the centres of its voxels."""
    indices = nibabel.affines.apply_affine(np.linalg.inv(image.affine), points)
    np.testing.assert_allclose(indices, indices.round(), atol=0.01)
    assert indices.min() > -0.5
    return np.asarray(image.dataobj)[*np.moveaxis(indices.round().astype(int), -1, 0)]


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()
