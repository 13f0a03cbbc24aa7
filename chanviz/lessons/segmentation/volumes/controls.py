"""The slider and the menu that move the cut through a volume."""

from dataclasses import replace

from chanviz.engine.controls.fields import Choice, menu
from chanviz.engine.controls.stage import Slider
from chanviz.engine.params import Changes, rounded
from chanviz.lessons.segmentation.params import Params
from chanviz.lessons.segmentation.volumes.solid import Cut
from chanviz.lessons.shared.pixels import Lattice, Pixel


def slice_slider(cut: Cut) -> Slider:
    n_cuts = cut.plane.shape[0]
    return Slider(
        name="slice",
        label=f"Slice of {n_cuts:,}",
        value=cut.index + 1,
        low=1,
        high=n_cuts,
        move=lambda value: {"slice": round(value)},
        step=1,
        speed=12,
    )


def plane_menu(params: Params, cut: Cut, probe: Pixel) -> Choice:
    """Another plane opens at the slice through the probe, which keeps its voxel."""
    planes = {plane.name.lower(): plane for plane in cut.solid.planes}

    def turn_to(name: str) -> Changes:
        plane = planes[name]
        index, *pixel = plane.pixel(*cut.voxel(probe))
        shares = Lattice(plane.shape[1], plane.shape[2]).shares_of(tuple(pixel))
        place = rounded(shares, len(str(max(plane.shape))))
        return {"plane": name, "slice": index + 1, "probe": place, "zoom": ()}

    options = {name: name.capitalize() if cut.plane.sides else name.upper() for name in planes}
    return replace(menu(params, "plane", options, move=turn_to), value=cut.plane.name.lower())
