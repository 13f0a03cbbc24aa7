"""The point P on its simplex, and the controls that move it. Every view has them."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from chanviz.engine.controls.sliders import share_slider, view_handle
from chanviz.engine.controls.stage import Handle, Stage
from chanviz.engine.params import Changes, rounded, window_of
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.simplex.params import Params
from chanviz.maths import simplex
from chanviz.maths.arrays import Floats


class Point:
    """`corners` are [N, 2], or for a solid [N, 3] with their depth. `names` may be empty."""

    def __init__(self, params: Params, names: Sequence[str]) -> None:
        self.params, self.names, self.zoom = params, names, window_of(params.zoom)
        self.probs, self.n_bins = np.array(params.probs) / sum(params.probs), len(params.probs)
        if self.n_bins > 3:
            self.corners = simplex.turned_corners(
                self.n_bins, turn=params.turn, tilt=params.tilt, phase=params.phase
            )
        else:
            self.corners = simplex.TRIANGLE if self.n_bins == 3 else simplex.INTERVAL
        self.flat_corners = self.corners[:, :2]

    def added_to(
        self, stage: Stage, labels: Sequence[str], hover: Callable[[Floats], str]
    ) -> Stage:
        """`labels` name the sliders of the shares; `hover` describes a point of the simplex."""

        def move(x: float, y: float) -> Changes:
            moved = simplex.moved_to(self.probs, self.flat_corners, np.array([x, y]))
            return {"probs": rounded(simplex.nearest_counts(moved, 1000) / 1000)}

        def describe(x: float, y: float) -> str:
            probs = simplex.probs_at(self.n_bins, x, y)
            return "" if probs.min() < 0 else hover(probs)

        x, y = self.probs @ self.flat_corners
        handle = Handle(name="P", label="The point P", figure="simplex", x=x, y=y, move=move)
        shares = [
            share_slider("probs", self.probs, index, label=name, colour=CLASS_COLOURS[index])
            for index, name in enumerate(labels)
        ]
        stage = replace(stage, sliders=[*stage.sliders, *shares])
        if self.n_bins > 3:
            view = view_handle("simplex", self.params.turn, self.params.tilt, tilts=(-90, 90))
            return replace(stage, handles=[handle, view])
        handles = [replace(handle, kind="across") if self.n_bins == 2 else handle]
        return replace(
            stage, handles=handles, hovers={"simplex": describe}, zooms={"simplex": "zoom"}
        )
