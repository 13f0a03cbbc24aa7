"""Tables against pandas, and volumes against their formats' own libraries."""

import gzip
import io
from functools import partial

import nibabel
import numpy as np
import pandas as pd
import pydicom
import tifffile

from benchmarks.inputs import table_file
from chanviz.files import read_table, read_volume, region_map_nifti
from chanviz.files.export import csv_from_columns


def read_excel(content, engine):
    return pd.read_excel(io.BytesIO(content), engine=engine)


def dicom_files(voxels):
    for depth, plane in enumerate(voxels):
        scan, file = pydicom.Dataset(), io.BytesIO()
        scan.SOPClassUID, scan.SeriesInstanceUID = pydicom.uid.CTImageStorage, "1.2.3"
        scan.ImagePositionPatient, scan.PixelSpacing = [0, 0, depth], [1, 1]
        scan.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
        scan.RescaleSlope, scan.RescaleIntercept = 1, -1024
        scan.set_pixel_data(plane, "MONOCHROME2", 16)
        scan.save_as(file, enforce_file_format=True)
        yield file.getvalue()


def read_dicom(files):
    scans = [pydicom.dcmread(io.BytesIO(file)) for file in files]
    scans.sort(key=lambda scan: scan.ImagePositionPatient[2])
    return np.stack([pydicom.pixels.apply_modality_lut(scan.pixel_array, scan) for scan in scans])


def read_nifti(content):
    with gzip.open(io.BytesIO(content)) as file:
        image = nibabel.Nifti1Image.from_stream(file)
        return np.asarray(nibabel.as_closest_canonical(image).dataobj)


def write_nifti(voxels):
    """As `nibabel.save` does."""
    return gzip.compress(nibabel.Nifti1Image(voxels.T, np.eye(4)).to_bytes(), 1)


def read_tiff(content):
    return tifffile.imread(io.BytesIO(content))


def volume_jobs(n_slices, side):
    squares = np.square(np.linspace(-1, 1, side))
    shells = (squares[:: side // n_slices, None, None] + squares[:, None] + squares) * 3
    labels = np.minimum(shells, 3).astype(np.uint8)
    voxels = np.random.default_rng(0).poisson(np.array([300, 200, 100, 0])[labels]).astype(np.int16)
    stack, packed = io.BytesIO(), write_nifti(voxels)
    tifffile.imwrite(stack, voxels, compression="zlib")
    size = f"{side} x {side} x {n_slices}"
    for name, peer, source, read in (
        ("nii.gz", "nibabel", packed, read_nifti),
        ("DICOM series", "pydicom", list(dicom_files(voxels)), read_dicom),
        ("TIFF", "tifffile", stack.getvalue(), read_tiff),
    ):
        yield (
            f"`read_volume`, {name} of {size}",
            peer,
            partial(read_volume, source),
            partial(read, source),
        )
    ours = partial(region_map_nifti, labels, read_volume(packed))
    yield f"`region_map_nifti`, {size}", "nibabel", ours, partial(write_nifti, labels)


def read_csv(content, **form):
    return pd.read_csv(io.BytesIO(content), **form)


def text_jobs(n_rows):
    rng, mixed = np.random.default_rng(0), read_csv(table_file(n_rows))
    wide = pd.DataFrame(rng.normal(size=(n_rows // 100, 500)).round(4)).add_prefix("x")
    for name, table, form in (
        ("numbers", mixed.drop(columns="kind"), {}),
        ("semicolons and decimal commas", mixed, {"sep": ";", "decimal": ","}),
        ("5% missing cells", mixed.mask(rng.random(mixed.shape) < 0.05), {}),
        ("500 columns", wide, {}),
    ):
        content = table.to_csv(index=False, **form).encode()
        yield (
            f"`read_table`, {name}, {len(table):,} rows",
            "pandas",
            partial(read_table, content),
            partial(read_csv, content, **form),
        )
    results = mixed.head(n_rows // 10).assign(posterior=rng.random(n_rows // 10))
    yield (
        f"A CSV file of results, {len(results):,} rows",
        "pandas",
        partial(csv_from_columns, results.columns, [results[name].to_numpy() for name in results]),
        partial(results.to_csv, index=False),
    )


def jobs():
    yield from text_jobs(10**6)
    yield from volume_jobs(16, 64)
    yield from volume_jobs(128, 256)
    for n_rows in (150, 10_000):
        file = io.BytesIO()
        pd.read_csv(io.BytesIO(table_file(n_rows))).to_excel(file, index=False)
        for peer, engine in (("pandas", None), ("pandas with calamine", "calamine")):
            yield (
                f"`read_table`, xlsx of {n_rows:,} rows",
                peer,
                partial(read_table, file.getvalue()),
                partial(read_excel, file.getvalue(), engine),
            )
