"""The slider and the buttons that move the cut through a volume."""

from functools import partial

from chanviz.engine.controls.stage import Button, Slider
from chanviz.engine.params import Changes, rounded
from chanviz.files.images.volumes.planes import Plane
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


def plane_buttons(cut: Cut, probe: Pixel) -> list[Button]:
    """Each leads to the slice through the probe, which keeps its voxel."""

    def turn_to(plane: Plane) -> Changes:
        if plane == cut.plane:
            return {}
        index, *pixel = plane.pixel(*cut.voxel(probe))
        shares = Lattice(plane.shape[1], plane.shape[2]).shares_of(tuple(pixel))
        place = rounded(shares, len(str(max(plane.shape))))
        return {"plane": plane.name.lower(), "slice": index + 1, "probe": place, "zoom": ()}

    return [
        Button(
            name=f"plane-{plane.name.lower()}",
            label=("✓ " if plane == cut.plane else "") + plane.name[0].upper() + plane.name[1:],
            description=f"Show the {plane.name} slice through the probe",
            move=partial(turn_to, plane),
        )
        for plane in cut.solid.planes
    ]
