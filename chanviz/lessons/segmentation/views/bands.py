"""Each pixel as a point in the plane of two bands."""

from dataclasses import replace

from chanviz.cache import lazy
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.stage import Grid, Stage
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.segmentation.bands import BandPlane
from chanviz.lessons.segmentation.figures import Painter
from chanviz.lessons.segmentation.views.base import ImageView


class BandsView(ImageView):
    @lazy
    def plane(self) -> BandPlane | None:
        return BandPlane(self) if self.subject.n_bands > 1 else None

    def figures(self, theme: Theme) -> dict[str, Figure]:
        draw = Painter(self, theme)
        figures = {"image": draw.image(), "map": draw.with_probe(draw.map(self.result))}
        return {"bands": self.plane.figure(theme), **figures} if self.plane else figures

    def stage(self) -> Stage:
        if not self.plane:
            advice = "This image has one band. Choose Tissue in colour, or upload several bands."
            return self._method_stage(Grid(["image map"], [1, 1], [1]), notes=[advice])
        stage = self._method_stage(Grid(["image bands", "map bands"], [1, 1.7], [1, 1]))
        return replace(stage, panel_notes={**stage.panel_notes, "bands": self.plane.notes()})

    def toolbar(self) -> Toolbar:
        if not self.plane:
            return super().toolbar()
        across, up = (band + 1 for band in self.plane.pair)

        def menu(name: str, value: int, other_name: str, other: int) -> fields.Choice:
            """Choosing the other axis's band swaps the two."""
            field = fields.menu(
                self.params,
                name,
                self.band_options,
                move=lambda band: {name: band, other_name: value if band == other else other},
            )
            return replace(field, value=value)

        menus = [menu("band_x", across, "band_y", up), menu("band_y", up, "band_x", across)]
        return super().toolbar() + Toolbar(fields=menus)
