"""The view that places an image's patches on the flat / edge / junction triangle."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from chanviz.cache import Cache, lazy
from chanviz.engine.controls.fields import Toolbar, switch
from chanviz.engine.controls.formulas import Formula, in_class_colour, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure, in_layer, line, points
from chanviz.figures.regions import with_key
from chanviz.figures.text import fixed, percent
from chanviz.figures.theme import CLASS_COLOURS, Theme
from chanviz.lessons.smoothing import dimension_figures as figures
from chanviz.lessons.smoothing.dimension_figures import KINDS
from chanviz.lessons.smoothing.figures import PROBE_COLOUR, Crop, indexed_source
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.probe import ImageProbe, Picture, grey_of, noise_sliders
from chanviz.lessons.smoothing.subject import Subject, image_subject, notes_on
from chanviz.maths.arrays import Bools, Floats, Ints
from chanviz.maths.channels.intrinsic_dimension import intrinsic_dimension
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.denoising.images import NoisyImage
from chanviz.maths.denoising.tuning import Setting, smoothed
from chanviz.maths.simplex import TRIANGLE

_MOST_DOTS = 900
_PATCH_RADIUS = 16
_TURN = np.linspace(0, 2 * np.pi, 49)


@dataclass(frozen=True, eq=False)
class Dimensions(Cache):
    shares: Reals  # [height, width, 3]
    mask: Bools | None

    @lazy
    def pixels(self) -> Ints:
        """The flat indices of the pixels inside the mask."""
        return np.flatnonzero(np.isfinite(self.shares[..., 0]))

    @lazy
    def places(self) -> Floats:
        """x and y [2, pixels] on the triangle."""
        return np.einsum("pk,kd->dp", self.shares.reshape(-1, 3)[self.pixels], TRIANGLE, order="C")

    @lazy
    def sample(self) -> Floats:
        """The shares of pixels spread evenly, by steps that do not fall into columns."""
        n_pixels = len(self.pixels)
        picks = np.unique((np.arange(_MOST_DOTS) * 0.6180339887 % 1 * n_pixels).astype(int))
        return self.shares.reshape(-1, 3)[self.pixels[picks]].astype(float)


def _dimensions_of(picture: Picture, sigma: float, contrast: float) -> Dimensions:
    shares = intrinsic_dimension(picture.values, sigma, contrast, picture.mask)
    return Dimensions(shares, picture.mask)


def _map_of(dimensions: Dimensions, crop: Crop) -> str:
    indices = figures.colour_indices(dimensions.shares)
    return indexed_source(indices, figures.mixed_colours(), dimensions.mask, crop)


def _smoothed(subject: Subject, asked: Setting) -> Subject:
    setting = subject.derived(_as_noisy).completed("channels", asked)
    return Subject(smoothed(subject.values, "channels", setting, subject.mask)[0], subject.mask)


def _as_noisy(subject: Subject) -> NoisyImage:
    return NoisyImage(subject.values, subject.mask)


class Patches:
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        assert data is not None
        subject = data.derived(image_subject)
        self.params, self.subject, self.probe = params, subject, ImageProbe(params, subject)
        self.picture: Picture = subject
        self.adds_noise = params.patches != "clean" and not params.is_as_given
        if params.is_as_given and params.patches == "smoothed":
            self.picture = subject.derived(_smoothed, (params.n_channels, params.sigma))
        elif self.adds_noise:
            contest = subject.contest(params)
            is_noisy = params.patches == "noisy"
            asked = params.n_channels, params.sigma
            self.picture = contest if is_noisy else contest.entry("channels", asked)
        self.dimensions = self.picture.derived(_dimensions_of, params.patch_sigma, params.contrast)
        self.shares: Floats = self.dimensions.shares[self.probe.index].astype(float)

    def numbers(self) -> dict[str, Any]:
        return {
            **{f"probe_{kind}": float(self.shares[k]) for k, kind in enumerate(KINDS)},
            "mean_shares": np.nanmean(self.dimensions.shares, axis=(0, 1), dtype=float),
            "shape": self.probe.shape,
            "probe_index": self.probe.index,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        probe, sample = self.probe, self.dimensions.sample
        grey = self.picture.derived(grey_of, probe.crop)
        coloured = self.dimensions.derived(_map_of, probe.crop)
        circle = 2 * self.params.patch_sigma * points(np.cos(_TURN), np.sin(_TURN))
        marks = in_layer("guides", line("reach", circle, PROBE_COLOUR, 1.5))
        title, levels = f"{self.params.patches.capitalize()} image", self.picture.values
        if self.params.is_as_given and self.picture is self.subject:
            title = "Your image"
        kinds = probe.picture("Flat, edge or junction", coloured, "", theme)
        return {
            "picture": probe.picture(title, grey, "", theme, is_given=True),
            "triangle": figures.triangle_figure(sample, self.shares, PROBE_COLOUR, theme),
            "kinds": with_key(kinds, dict(enumerate(KINDS)), theme),
            "patch": probe.patch(
                "The probe’s patch", levels, _PATCH_RADIUS, marks, "the circle is at 2σ", theme
            ),
        }

    def stage(self) -> Stage:
        params, dimensions = self.params, self.dimensions

        def to_nearest_patch(x: float, y: float) -> Changes:
            across, up = dimensions.places
            nearest = dimensions.pixels[np.argmin((across - x) ** 2 + (up - y) ** 2)]
            return self.probe.moved_to(divmod(int(nearest), self.probe.shape[1]))

        x, y = self.shares @ TRIANGLE
        seeker = Handle(
            name="patch",
            label="Probe, on the triangle",
            figure="triangle",
            x=x,
            y=y,
            move=to_nearest_patch,
            colour=PROBE_COLOUR,
        )
        headlines = [
            Headline(f"Probe: {kind}", percent(self.shares[k]), CLASS_COLOURS[k])
            for k, kind in enumerate(KINDS)
        ]
        sliders = [
            parameter_slider(params, "patch_sigma", step=0.1),
            parameter_slider(params, "contrast", step=0.01),
            *(noise_sliders(params) if self.adds_noise else []),
        ]
        notes = notes_on(self.subject, params)
        if (n_dots := len(dimensions.sample)) < (n_patches := len(dimensions.pixels)):
            notes.append(f"The triangle shows {n_dots:,} of the {n_patches:,} patches.")
        return Stage(
            grid=Grid(
                ["picture kinds triangle", "picture patch triangle"], [1.45, 1, 1.75], [1, 1]
            ),
            headlines=headlines,
            handles=[self.probe.handle("picture"), seeker],
            sliders=sliders,
            notes=notes,
            zooms={"picture": "zoom", "kinds": "zoom"},
        )

    def toolbar(self) -> Toolbar:
        options = {"clean": "As it is", "smoothed": "Smoothed"} if self.params.is_as_given else None
        return Toolbar(fields=[switch(self.params, "patches", options)])

    def formulas(self) -> list[Formula]:
        flat, edge, junction = self.shares
        measures = [rf"E &= \frac{{e_1 + e_2}}{{e_1 + e_2 + e_0}} = {fixed(1 - flat)}"]
        if edge + junction > 1e-9:
            ratio = fixed(edge / (edge + junction))
            measures.append(rf"q &= \frac{{e_1 - e_2}}{{e_1 + e_2}} = {ratio}")
        shares = [
            in_class_colour(k, rf"\text{{{KINDS[k]}}}")
            + f" &= {rule} = {in_class_colour(k, tex(fixed(self.shares[k])))}"
            for k, rule in enumerate(("1 - E", "Eq", "E(1 - q)"))
        ]
        return [
            Formula(shares, "E is how much the level changes, q how one-sidedly"),
            Formula(measures),
        ]
