"""The parameters of the segmentation lesson, and the settings of one method."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, field_validator

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.data.references import MOST_PARTS, Reference
from chanviz.engine.names import Names
from chanviz.engine.params import Coordinate, Parameters, Position, Share, Vector, Zoom
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.shared.strokes import Eraser, StackStrokes
from chanviz.maths.discrete_gaussians import MOST_CORRECTIONS
from chanviz.maths.image_sample import MOST_BANDS
from chanviz.maths.mixture.em import Family
from chanviz.maths.segmentation.methods import MOST_STRENGTH, Method
from chanviz.maths.segmentation.presmoothing import MOST_SMOOTHING
from chanviz.maths.segmentation.texture.features import KINDS, Kind

MOST_REGIONS = len(CLASS_COLOURS)
METHODS: dict[Method, str] = {
    "otsu": "Thresholds",
    "mixture": "Mixture",
    "strokes": "Strokes",
    "gain": "Gain field",
    "potts": "Potts prior",
    "texture": "Texture",
}
WITH_GAIN: tuple[Method, ...] = ("gain", "potts")
WITH_NEIGHBOURS: tuple[Method, ...] = ("potts", "texture")
NEED_STROKES: tuple[Method, ...] = ("strokes", "texture")
TAUGHT_BY_STROKES: tuple[Method, ...] = (*NEED_STROKES, *WITH_GAIN)

FEATURES = {kind: " ".join(kind.split("-")[::-1]).capitalize() for kind in KINDS}

ViewName = Literal["compare", "paint", "probe", "gain", "errors", "fit", "bands"]
Upload = Annotated[DataName, names_data({}, optional=True)]


class Params(Parameters):
    data: Annotated[DataName, names_data(IMAGES)] = "brain-uneven"
    stack: Literal["auto", "whole", "page"] = Field(
        "auto",
        title="Segment",
        description="All slices and bands with one model, or one page by itself. Auto takes them "
        "all, unless the upload’s name has a page’s number.",
    )
    plane: Literal["auto", "axial", "coronal", "sagittal", "xy", "xz", "yz"] = Field(
        "auto", title="Plane", description="How a volume is cut. Auto shows the file’s own slices."
    )
    slice: int = Field(
        0,
        ge=0,
        le=MOST_PARTS,
        title="Slice",
        description="The one on show, counted from 1 in that plane. 0 is the middle of the mask.",
    )
    band: int = Field(
        0,
        ge=0,
        le=MOST_BANDS,
        title="Band shown",
        description="The band in the picture, or 0 for all. The map always uses all.",
    )
    band_x: int = Field(
        1, ge=1, le=MOST_BANDS, title="Across", description="A band of the joint histogram."
    )
    band_y: int = Field(2, ge=1, le=MOST_BANDS, title="Up", description="Its other band.")
    mask: Upload = Field(
        "", title="Mask", description="An upload of the image’s size. Black pixels are left out."
    )
    invert_mask: bool = Field(
        False, title="Invert the mask", description="Keeps only what the uploaded mask leaves out."
    )
    true_map: Upload = Field(
        "", title="True map", description="An upload of the image’s size, to score the map against."
    )
    background: Literal["keep", "ignore"] = Field(
        "keep",
        title="Background",
        description="Whatever joins the image’s edge through pixels of about the edge’s grey "
        "level. Enclosed holes stay.",
    )
    view: ViewName = Field("compare", title="View", description="What the pictures show.")
    n_regions: int = Field(
        3, ge=2, le=MOST_REGIONS, title="Regions", description="How many regions the map has."
    )
    names: Names = Field(
        (), title="Names", description="The regions’ names from the darkest, or as you paint them."
    )
    method: Method = Field("potts", title="Method", description="Each method adds one idea.")
    rival: Method = Field("otsu", title="Compared with", description="The method on the left.")
    thresholds: Vector[Coordinate] = Field(
        (),
        max_length=MOST_REGIONS - 1,
        title="Thresholds",
        description="Rising; each is the top level of its darker region. Otsu’s method adds any "
        "that are missing, and any extra ones wait for more regions.",
    )
    family: Family = Field(
        "gaussian",
        title="Marginals",
        description="Their shape in the mixture and gain field methods, on grey images.",
    )
    gain: Literal["auto", "on", "off"] = Field(
        "auto", title="Gain field", description="Auto keeps a field only if the data support it."
    )
    strength: Vector[Annotated[float, Field(ge=0, le=MOST_STRENGTH)]] = Field(
        (),
        max_length=1,
        title="Potts strength β",
        description="Empty estimates it, or for Texture takes 1.",
    )
    smoothing: Vector[Annotated[float, Field(ge=0, le=MOST_SMOOTHING)]] = Field(
        (),
        max_length=1,
        title="Smoothing, in pixels",
        description="A blur before the Potts method. Empty decides from the data.",
    )
    strokes: StackStrokes = Field(
        "", description="They teach the last four methods. In a volume they teach Texture."
    )
    region: int = Field(
        1,
        ge=0,
        le=MOST_REGIONS - 1,
        title="Region",
        description="The one that is painted, or whose posterior is shown.",
    )
    eraser: Eraser = False
    brush: float = Field(
        1, ge=0.2, le=8, title="Brush, %", description="Its radius, in percent of the longer side."
    )
    feature: Literal["best", Kind] = Field(
        "best", title="Feature", description="The one on show while you paint for Texture."
    )
    probe: Position[Share] = Field(
        (0.35, 0.35),
        title="Probe: across, down (0 to 1)",
        description="The place of the pixel that the charts and formulas follow.",
    )
    outlines: bool = Field(
        False, title="Outlines", description="Draws the regions’ outlines on the image."
    )
    n_corrections: int = Field(
        4,
        ge=0,
        le=MOST_CORRECTIONS,
        title="Terms of each sign",
        description="The Gaussians that correct the mixture in the Fit view.",
    )
    zoom: Zoom = ()
    level_zoom: Zoom = Field((), title="Histogram zoom", description="The same for the histograms.")

    @property
    def takes_whole(self) -> bool:
        upload = Reference.parsed(self.data)
        return self.stack == "whole" or (self.stack == "auto" and not (upload and upload.part))

    @property
    def shows_features(self) -> bool:
        return self.view == "paint" and self.method == "texture"

    @field_validator("thresholds")
    @classmethod
    def _rising(cls, values: tuple[float, ...]) -> tuple[float, ...]:
        if list(values) != sorted(values):
            raise ValueError("levels in rising order")
        return values


class Settings(NamedTuple):
    """A method with only the options that it uses, so that no other change refits it."""

    method: Method
    n_regions: int
    family: Family = "gaussian"
    gain: bool | None = None
    smoothing: float | None = None
    strength: float | None = None
    thresholds: tuple[float, ...] = ()
    strokes: str = ""

    @property
    def fitted(self) -> "Settings":
        """Without what can be changed after the fit."""
        return self._replace(strength=None, thresholds=(), strokes="")
