"""An upload's smoothed versions, as files at its full size and depth."""

import re
from functools import partial

from chanviz.engine.lesson import Download, Downloads, View
from chanviz.files.picture_files import picture_ending, picture_file
from chanviz.files.region_files import safe_name, with_slice
from chanviz.lessons.smoothing.figures import FILTER_TITLES
from chanviz.lessons.smoothing.own_image import OwnImage

MOST_MEGAPIXELS = 50


def downloads(view: View) -> Downloads | None:
    if not isinstance(view, OwnImage):
        return None
    image, (height, width) = view.data.content, view.given.noisy.shape
    if height * width > MOST_MEGAPIXELS * 1e6:
        heading = f"Smoothed images are saved up to {MOST_MEGAPIXELS} megapixels."
        return Downloads(heading=heading, files=[], footnote="Crop this one, and upload it again.")
    stem = with_slice(safe_name(re.sub(r"\.\w+(\.gz)?$", "", view.data.title)) or "image", image)

    def content(name: str) -> bytes:
        return picture_file(view.given.noisy.in_full(name, view.settings[name]), image.alpha)

    return Downloads(
        heading=f"Your image smoothed, at the full {width:,} × {height:,} pixels.",
        files=[
            Download(
                FILTER_TITLES[name],
                f"{stem}-{name}.{picture_ending(image.pixels)}",
                partial(content, name),
            )
            for name in view.ranking
        ],
        footnote="The likely best is first. Each keeps the depth, the colour and the transparency.",
    )
