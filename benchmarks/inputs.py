"""Seeded inputs of any size."""

import io

import numpy as np
import pandas as pd
from PIL import Image
from scipy.ndimage import zoom


def labelled_rows(n_rows, n_features=2, n_classes=3):
    rng = np.random.default_rng(n_rows)
    labels = np.arange(n_rows) % n_classes
    centres = rng.normal(0, 2, (n_classes, n_features))
    return rng.normal(size=(n_rows, n_features)) * (1 + labels[:, None] / 2) + centres[
        labels
    ], labels


def table_file(n_rows):
    rows, labels = labelled_rows(n_rows, 4)
    table = pd.DataFrame(rows.round(4), columns=list("wxyz"))
    return table.assign(kind=np.array(["ash", "elm", "oak"])[labels]).to_csv(index=False).encode()


def noisy_regions(side, bits=8):
    rng = np.random.default_rng(side)
    regions = np.digitize(zoom(rng.normal(size=(8, 8)), side / 8, order=1), [-0.4, 0.4])
    levels = np.array([0.25, 0.5, 0.7])[regions] + rng.normal(0, 0.06, regions.shape)
    return (levels.clip(0, 1) * (2**bits - 1)).astype(f"uint{bits}")


def image_file(side, bits):
    file = io.BytesIO()
    Image.fromarray(noisy_regions(side, bits)).save(file, "PNG", compress_level=1)
    return file.getvalue()
