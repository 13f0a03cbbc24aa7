"""The files in which the segmentation lesson saves its map."""

import re
from functools import partial

from chanviz.engine.lesson import Download, Downloads, View
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files import region_files
from chanviz.files.texture_models import model_bytes
from chanviz.lessons.segmentation.model import Model


def file_stem(model: Model) -> str:
    """The image, its slice and the method."""
    name = region_files.safe_name(re.sub(r"\.\w+(\.gz)?$", "", model.title)) or "image"
    method = "thresholds" if model.result.settings.thresholds else model.result.settings.method
    return f"{region_files.with_slice(name, model.subject.image)}-{method}"


def downloads(view: View) -> Downloads:
    assert isinstance(view, Model)
    result, stem, (height, width) = view.result, file_stem(view), view.subject.shape
    names = view.given_names(result)
    masks = partial(region_files.masks_zip, prefix=f"{stem}-", names=names)

    def file(label: str, ending: str, write: region_files.Writer) -> Download:
        return Download(label, f"{stem}-{ending}", lambda: write(result.in_full()))

    learned = Download(
        "Learned model", f"{stem}.model.json", lambda: model_bytes(result.model, names)
    )
    return Downloads(
        heading=f"{result.title}, at the full {width:,} × {height:,} pixels.",
        files=[
            file("Region map", *region_files.map_writer(CLASS_COLOURS)),
            file("Masks", "masks.zip", masks),
            file("Statistics", *region_files.statistics_writer(names)),
            *([learned] if result.settings.method == "texture" else []),
        ],
        footnote="The map’s palette indices are the regions; 255 is outside the mask.",
    )
