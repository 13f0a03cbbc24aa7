"""A plugin for pydicom that decodes with imagecodecs what Pillow cannot."""

from typing import Any

import imagecodecs
from pydicom import uid
from pydicom.pixels.decoders.base import Decoder, DecodeRunner

SYNTAXES = (
    uid.JPEGExtended12Bit,
    uid.JPEGLossless,
    uid.JPEGLosslessSV1,
    *uid.JPEGLSTransferSyntaxes,
)


def decoder_for(syntax: uid.UID) -> Decoder:
    """A decoder of our own, so that pydicom behaves as before for the rest of the program."""
    decoder = Decoder(syntax)
    decoder.add_plugin("imagecodecs", (__name__, "decode_frame"))
    return decoder


def is_available(syntax: str) -> bool:
    return syntax in SYNTAXES


def decode_frame(frame: bytes, runner: DecodeRunner) -> bytes:
    # A frame that claims to be larger than the header says does not fit, and is not decoded.
    out: Any = bytearray(runner.rows * runner.columns * runner.samples_per_pixel * 2)
    if runner.transfer_syntax in uid.JPEGLSTransferSyntaxes:
        samples = imagecodecs.jpegls_decode(frame, out=out)
    else:
        # pydicom converts the colours, as the DICOM header says.
        colours = "RGB" if runner.samples_per_pixel == 3 else None
        samples = imagecodecs.jpeg_decode(frame, colorspace=colours, outcolorspace=colours, out=out)
    runner.set_option("planar_configuration", 0)
    runner.set_option("bits_allocated", 8 * samples.itemsize)
    return samples.tobytes()
