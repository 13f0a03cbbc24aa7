"""A pinned scene beside the present one."""

import math
from dataclasses import dataclass, replace
from typing import Any

from chanviz.engine.controls.stage import Grid
from chanviz.engine.data.references import Reference
from chanviz.engine.exploring.figures import differences_figure
from chanviz.engine.params import as_text, limits_of
from chanviz.engine.scene import Scene, Screen
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import retitled
from chanviz.figures.theme import LIGHT, Scales, Theme
from chanviz.files import csv_bytes


@dataclass(eq=False)
class Pin:
    """`figure` is the one that is compared; the main one if it is empty or not there."""

    pinned: Scene
    figure: str = ""

    def __post_init__(self) -> None:
        self._measures = self.pinned.measures()
        self._scales = [Scales(holds_places=holds) for holds in (False, True)]
        for scales in self._scales:
            self.pinned.figures_on(scales, LIGHT)
        self._drawn: tuple[Any, dict[str, Figure]] = None, {}

    def settings_that_differ(self, scene: Scene) -> list[tuple[str, str, str]]:
        """Each one's title, and its values as the page names them."""

        def text(of: Scene, value: Any) -> str:
            named = Reference.parsed(value) if isinstance(value, str) else None
            if not (named and named.file in of.uploads):
                return as_text(value, ", ")
            label = of.uploads[named.file].label
            return f"{label}, part {named.part}" if named.part else label

        return [
            (
                limits_of(type(scene.params), name)["title"],
                text(self.pinned, before),
                text(scene, now),
            )
            for (name, before), (_, now) in zip(self.pinned.params, scene.params, strict=True)
            if before != now
        ]

    def rows(self, scene: Scene) -> list[tuple[str, float, float]]:
        """Each number's name, pinned value and value now; those that both scenes have come first.

        NaN stands for a number that only the other scene has.
        """
        now = scene.measures()
        rows = [
            (name, self._measures.get(name, math.nan), now.get(name, math.nan))
            for name in now | self._measures
        ]
        known = [row for row in rows if not (math.isnan(row[1]) and math.isnan(row[2]))]
        return sorted(known, key=lambda row: math.isnan(row[1]) or math.isnan(row[2]))

    def csv(self, scene: Scene) -> bytes:
        rows = [(name, pinned, now, now - pinned) for name, pinned, now in self.rows(scene)]
        return csv_bytes(["name", "pinned", "now", "difference"], rows)

    def screen(self, scene: Scene, theme: Theme) -> Screen:
        name, before, now = self._on_shared_scales(scene, theme)
        changed = [row for row in self.rows(scene) if not math.isclose(*row[1:], abs_tol=1e-300)]
        shown = {
            name: retitled(now, "Now: "),
            "pinned": retitled(before, "Pinned: "),
            "differences": differences_figure(changed, theme),
        }
        grid = Grid([f"pinned {name}", "differences differences"], [1, 1], [3.1, 1])
        return Screen(shown, replace(scene.stage, grid=grid))

    def _on_shared_scales(self, scene: Scene, theme: Theme) -> tuple[str, Figure, Figure]:
        """The compared figure's name, and that figure as it was pinned and as it is now."""
        for own in self._scales:
            scales = own.copy()
            figures = scene.figures_on(scales, theme)
            name = self.figure if self.figure in figures else next(iter(figures))
            if scene.stage.hears_pointer_on(name):
                break
        key, earlier = self._drawn
        if key != (wanted := (theme, scales.holds_places, dict(scales.spans))):
            self._drawn = wanted, (earlier := self.pinned.figures_on(scales, theme))
        return name, earlier.get(name) or next(iter(earlier.values())), figures[name]
