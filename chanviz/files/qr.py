"""QR codes, for links that a class scans from the projector."""

import segno


def qr_svg(text: str) -> str:
    """An `<svg>` element with no size of its own: black on white, with a quiet zone."""
    try:
        code = segno.make_qr(text)
    except segno.DataOverflowError:
        raise ValueError(f"{len(text):,} characters are too many for a QR code") from None
    return code.svg_inline(omitsize=True, light="white", svgclass=None, lineclass=None)
