"""Pixels as a lossless file of their own depth."""

import io
from typing import Any

import numpy as np
from numpy.typing import NDArray


def picture_ending(pixels: NDArray[Any]) -> str:
    return "png" if pixels.dtype in (np.uint8, np.uint16) else "tif"


def picture_file(pixels: NDArray[Any], alpha: NDArray[Any] | None = None) -> bytes:
    """Grey [height, width] or colour [height, width, 3], in the format of `picture_ending`."""
    import imagecodecs
    import tifffile

    bands = pixels if alpha is None else np.dstack([pixels, alpha.astype(pixels.dtype)])
    if picture_ending(pixels) == "png":
        return bytes(imagecodecs.png_encode(bands, level=1))
    file = io.BytesIO()
    tifffile.imwrite(
        file,
        bands,
        photometric="minisblack" if pixels.ndim == 2 else "rgb",
        extrasamples=None if alpha is None else ["unassalpha"],
        metadata=None,
    )
    return file.getvalue()
