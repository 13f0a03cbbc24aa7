"""The files in which the segmentation lesson saves its map."""

import re
from functools import partial

from chanviz.engine.lesson import Download, Downloads, View
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.files import region_files
from chanviz.files.images.volumes.assembly import volume_of
from chanviz.files.texture_models import model_bytes
from chanviz.lessons.segmentation.model import Model

_LABELS = {"png": "Region map", "nifti": "Map as NIfTI", "tiff": "Map as TIFF"}


def file_stem(model: Model) -> str:
    """The image, its slice and the method."""
    name = region_files.safe_name(re.sub(r"\.\w+(\.gz)?$", "", model.title)) or "image"
    method = "thresholds" if model.result.settings.thresholds else model.result.settings.method
    return f"{region_files.with_slice(name, model.subject.image)}-{method}"


def downloads(view: View) -> Downloads:
    assert isinstance(view, Model)
    result, stem, whole = view.result, file_stem(view), view.subject.whole
    names, like = view.given_names(result), whole.volume or volume_of(whole.image)
    kind = region_files.usual_format(like)
    masks = partial(region_files.masks_zip, prefix=f"{stem}-", names=names, like=like, kind=kind)

    def file(label: str, ending: str, write: region_files.Writer) -> Download:
        return Download(label, f"{stem}-{ending}", lambda: write(result.in_full()))

    kinds: list[region_files.Format] = ["nifti", "tiff"] if kind == "nifti" else [kind]
    learned = Download(
        "Learned model", f"{stem}.model.json", lambda: model_bytes(result.model, names)
    )
    size = " × ".join(f"{side:,}" for side in whole.image.mask.shape[::-1])
    return Downloads(
        heading=f"{result.title}, at the full {size} {'voxels' if view.cut else 'pixels'}.",
        files=[
            *(
                file(_LABELS[each], *region_files.map_writer(CLASS_COLOURS, like, each))
                for each in kinds
            ),
            file("Masks", "masks.zip", masks),
            file("Statistics", *region_files.statistics_writer(names, like)),
            *([learned] if result.settings.method == "texture" else []),
        ],
        footnote=f"The map’s {'values' if view.cut else 'palette indices'} are the regions; "
        "255 is outside the mask.",
    )
