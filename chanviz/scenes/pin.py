"""A pinned scene beside the present one."""

import math
from dataclasses import dataclass, field, replace

from chanviz.figures.exploring import differences_figure
from chanviz.figures.marks import Figure
from chanviz.figures.restyling import on_shared_axes, retitled
from chanviz.figures.theme import Scales, Theme
from chanviz.scenes.params import as_text
from chanviz.scenes.scene import Scene, View
from chanviz.scenes.stage import Grid


@dataclass(eq=False)
class Pin:
    """`figure` is the one that is compared; the main one if it is empty or not there."""

    pinned: Scene
    figure: str = ""
    _drawn: dict[Theme, dict[str, Figure]] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._measures = self.pinned.measures()

    def settings_that_differ(self, scene: Scene) -> list[tuple[str, str, str]]:
        return [
            (name, as_text(before, ", "), as_text(now, ", "))
            for (name, before), (_, now) in zip(self.pinned.params, scene.params, strict=True)
            if before != now
        ]

    def rows(self, scene: Scene) -> list[tuple[str, float, float]]:
        """Each number that both scenes have: its name, its pinned value and its value now."""
        return [
            (name, self._measures[name], now)
            for name, now in scene.measures().items()
            if math.isfinite(self._measures.get(name, math.nan) - now)
        ]

    def view(self, scene: Scene, theme: Theme) -> View:
        if theme not in self._drawn:
            self._drawn[theme] = self.pinned.figures(theme)
        earlier, figures = self._drawn[theme], scene.figures(theme)
        name = self.figure if self.figure in figures else next(iter(figures))
        earlier_name = name if name in earlier else next(iter(earlier))

        shared = replace(theme, scales=Scales())
        on_shared_axes(earlier_name, earlier[earlier_name], shared)
        now = on_shared_axes(name, figures[name], shared)
        before = on_shared_axes(earlier_name, earlier[earlier_name], shared)
        changed = [row for row in self.rows(scene) if not math.isclose(*row[1:], abs_tol=1e-300)]
        shown = {
            name: retitled(now, "Now: "),
            "pinned": retitled(before, "Pinned: "),
            "differences": differences_figure(changed, theme),
        }
        grid = Grid([f"pinned {name}", "differences differences"], [1, 1], [3.1, 1])
        return View(shown, replace(scene.stage, grid=grid))
