"""The parameters of the segmentation lesson, and the settings that they give one method."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field, ValidationInfo, field_validator

from chanviz.engine.data.datasets import IMAGES, DataName, names_data
from chanviz.engine.params import Commas, Coordinate, Parameters, Zoom
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.shared.strokes import StackStrokes, of_page
from chanviz.maths.discrete_gaussians import MOST_CORRECTIONS
from chanviz.maths.mixture.em import Family
from chanviz.maths.segmentation.methods import MOST_STRENGTH, Method
from chanviz.maths.segmentation.presmoothing import MOST_SMOOTHING

MOST_REGIONS = len(CLASS_COLOURS)
BRUSH_RANGE = (0.2, 8)
METHODS: dict[Method, str] = {
    "otsu": "Thresholds",
    "mixture": "Mixture",
    "strokes": "Strokes",
    "gain": "Gain field",
    "potts": "Potts prior",
}
WITH_GAIN = ("gain", "potts")
TAUGHT_BY_STROKES = ("strokes", *WITH_GAIN)

Upload = Annotated[DataName, names_data({}, optional=True)]


class Params(Parameters):
    data: Annotated[DataName, names_data(IMAGES)] = "brain-uneven"
    mask: Upload = Field("", title="Mask")
    invert_mask: bool = Field(False, title="Invert the mask")
    true_map: Upload = Field("", title="True map")
    background: Literal["keep", "ignore"] = Field("keep", title="Background")
    view: Literal["compare", "paint", "probe", "gain", "errors", "fit"] = Field(
        "compare", title="View"
    )
    n_regions: int = Field(3, ge=2, le=MOST_REGIONS, title="Regions")
    method: Method = Field("potts", title="Method")
    rival: Method = Field("otsu", title="Compared with")
    thresholds: Annotated[tuple[Coordinate, ...], Field(max_length=MOST_REGIONS - 1), Commas] = ()
    family: Family = "gaussian"
    gain: Literal["auto", "on", "off"] = "auto"
    strength: Annotated[
        tuple[Annotated[float, Field(ge=0, le=MOST_STRENGTH)], ...], Field(max_length=1), Commas
    ] = ()
    smoothing: Annotated[
        tuple[Annotated[float, Field(ge=0, le=MOST_SMOOTHING)], ...],
        Field(max_length=1, title="Smoothing, in pixels"),
        Commas,
    ] = ()
    strokes: StackStrokes = ""
    region: int = Field(1, ge=0, le=MOST_REGIONS - 1)
    brush: float = Field(1, ge=BRUSH_RANGE[0], le=BRUSH_RANGE[1])
    probe: Annotated[
        tuple[Annotated[float, Field(ge=0, le=1)], ...],
        Field(min_length=2, max_length=2, title="Probe: across, down (0 to 1)"),
        Commas,
    ] = (0.35, 0.35)
    outlines: bool = False
    n_corrections: int = Field(4, ge=0, le=MOST_CORRECTIONS)
    zoom: Zoom = ()
    level_zoom: Zoom = ()

    @field_validator("thresholds")
    @classmethod
    def _between_regions(cls, values: tuple[float, ...], info: ValidationInfo) -> tuple[float, ...]:
        n_needed = info.data.get("n_regions", len(values) + 1) - 1
        if values and (len(values) != n_needed or list(values) != sorted(values)):
            raise ValueError(
                f"empty, or {n_needed} levels in rising order, one fewer than n_regions"
            )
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


def settings_of(params: Params, method: Method, is_colour: bool, page: int) -> Settings:
    is_potts, has_bells = method == "potts", method in ("mixture", "gain") and not is_colour
    has_gain = method in WITH_GAIN and params.gain != "auto"
    on_this_page = of_page(params.strokes, page) if method in TAUGHT_BY_STROKES else ""
    strokes = filter(None, on_this_page.split("_"))
    return Settings(
        method,
        params.n_regions,
        params.family if has_bells else "gaussian",
        params.gain == "on" if has_gain else None,
        params.smoothing[0] if is_potts and params.smoothing else None,
        params.strength[0] if is_potts and params.strength else None,
        params.thresholds if method == "otsu" else (),
        "_".join(stroke for stroke in strokes if int(stroke[0]) < params.n_regions),
    )
