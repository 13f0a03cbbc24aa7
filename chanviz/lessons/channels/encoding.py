"""The channels lesson's views of a few dragged values: encoded and read back, and on a triangle."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, adding_up, coloured, tex, tex_vector, word
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Grid, Handle, Headline, Slider, Stage
from chanviz.engine.controls.vectors import significant, with_entry
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, indexed, number, plain, shortened
from chanviz.figures.theme import Theme
from chanviz.lessons.channels import encoding_figures as figures
from chanviz.lessons.channels.params import (
    LENGTHS,
    MOST_VALUES,
    SAMPLE_IDLE,
    Params,
    axis_name,
    shared_basis,
)
from chanviz.maths.arrays import Floats
from chanviz.maths.channels.experiments import reachable_region
from chanviz.maths.simplex import TRIANGLE, probs_at

_POINTS_PER_SPACING = 16
_SPOTS = np.linspace(0.1, 0.9, 17).round(2)  # for a new value
_IDLE = {"spare_values": (), **SAMPLE_IDLE}  # so that no sweep offers them
_INRADIUS = np.sqrt(3) / 6
_SHAPES = {
    "rect": [r"K(u) &= 1 \text{ for } {|u|} < 1/2"],
    "linear": [r"K(u) &= 1 - {|u|} \text{ for } {|u|} < 1"],
    "cos2": [r"K(u) &= \tfrac{2}{3} \cos^2 (\pi u / 3) \text{ for } {|u|} < 3/2"],
    "bspline": [
        r"K(u) &= 3/4 - u^2 \text{ for } {|u|} < 1/2",
        r"K(u) &= (3/2 - {|u|})^2 / 2 \text{ up to } 3/2",
    ],
    "gauss": [r"K(u) &= e^{-u^2 / (2 \cdot 0.6^2)}", r"& \text{ over its sum across channels}"],
}


class Values:
    """One to three values, their channel vector and its modes."""

    def __init__(self, params: Params, n_channels: int, domain: str) -> None:
        self.params, self.length = params, LENGTHS[domain]
        feature = shortened(params.feature, 24)
        self.x_title = plain(axis_name(domain, feature), 40)
        self.quantity = feature or ("value" if domain == "interval" else domain)
        basis = shared_basis(n_channels, params.kernel, (0, self.length), domain != "interval")
        self.basis, self.values = basis, self.length * np.array(params.values)
        self.encoded = basis.encode(self.values)
        self.coefficients = self.encoded.sum(axis=0)
        self.modes = basis.modes(self.coefficients.round(14))  # or rounding would pass for a mode

    def text(self, value: float | None) -> str:
        if value is None:
            return "nothing"
        return f"{fixed(value, 1)}°" if self.basis.periodic else fixed(value, 3)

    def distance(self, first: Floats, second: Floats) -> Floats:
        apart = np.abs(first - second)
        return np.minimum(apart, self.length - apart) if self.basis.periodic else apart

    def curves(self) -> figures.Curves:
        """The kernels, with a point on either side of every jump of a rectangular one."""
        basis = self.basis
        n_cells = round(self.length / basis.spacing)
        x = np.linspace(0, self.length, n_cells * max(_POINTS_PER_SPACING, 2 * (80 // n_cells)) + 1)
        if basis.kernel == "rect":
            x = np.add.outer(x, [-1e-9, 1e-9]).ravel()[1:-1]
        return figures.Curves(basis, x, basis.encode(x), self.x_title, plain(self.quantity))

    def toolbar(self) -> Toolbar:
        menu = fields.switch(self.params, "values", fields.counts(1, MOST_VALUES), move=self._with)
        count = replace(menu, name="count", value=len(self.values), help="How many are encoded.")
        return Toolbar(
            fields=[count, fields.box(self.params, "feature", placeholder=self.quantity)]
        )

    def _with(self, n_values: int) -> Changes:
        """Values that were put aside come back first. A new one goes far from the others."""
        values = [*self.params.values, *self.params.spare_values][:MOST_VALUES]
        while len(values) < n_values:
            values.append(float(_SPOTS[np.abs(_SPOTS[:, None] - values).min(axis=1).argmax()]))
        return {"values": values[:n_values], "spare_values": values[n_values:]}

    def set_value(self, index: int, share: float) -> Changes:
        return {"values": with_entry(self.params.values, index, significant(share))}

    def handles(
        self, figure: str, places: Floats, share_at: Callable[[float, float], float], name: str
    ) -> list[Handle]:
        steps = 10 * self.length if self.basis.periodic else 1000

        def move(index: int, x: float, y: float) -> Changes:
            return self.set_value(index, round(min(max(share_at(x, y), 0), 1) * steps) / steps)

        return [
            Handle(
                name=f"{name}-{index + 1}",
                label=f"Value {index + 1}",
                figure=figure,
                x=x,
                y=y,
                move=partial(move, index),
                kind="point" if self.basis.periodic else "across",
            )
            for index, (x, y) in enumerate(places.tolist())
        ]

    def dial_handles(self, figure: str, name: str) -> list[Handle]:
        places = figures.on_dial(self.values / self.length, 0)
        return self.handles(figure, places, lambda x, y: np.arctan2(y, x) / (2 * np.pi) % 1, name)

    def sliders(self) -> list[Slider]:
        def move(index: int, value: float) -> Changes:
            return self.set_value(index, value / self.length)

        name = self.quantity if self.params.feature else "Value"
        unit, step = (", degrees", 0.1) if self.basis.periodic else ("", 0.001)
        return [
            Slider(
                name=f"values-{index + 1}",
                label=f"{name} {indexed('x', index)}{unit}",
                value=value,
                low=0,
                high=self.length,
                move=partial(move, index),
                step=step,
                speed=self.length / 10 if index == 0 else 0,
            )
            for index, value in enumerate(self.values.tolist())
        ]


class Encoding(Values):
    def __init__(self, params: Params, _: Dataset | None, draft: bool) -> None:
        super().__init__(params, params.n_channels, params.domain)
        bins = shared_basis(params.n_channels, "rect", (0, self.length), params.is_periodic)
        self.first_binned = float(bins.decode(bins.encode(self.values[0])))
        self.first_decoded = self.largest_error = self.closest = None
        if len(self.modes.values):
            errors = self.distance(self.values[:, None], self.modes.values)
            self.first_decoded = float(self.modes.values[errors[0].argmin()])
            self.largest_error = float(errors.min(axis=1).max())
        if gaps := [self.distance(*pair) for pair in combinations(self.values, 2)]:
            self.closest = float(np.min(gaps) / self.basis.spacing)

    def numbers(self) -> dict[str, Any]:
        binned = {"first_value_from_hard_bins": self.first_binned}
        return {
            "first_value_decoded": self.first_decoded,
            "largest_decoding_error": self.largest_error,
            **(binned if self.closest is None else {}),
            "modes_found": len(self.modes.values),
            "closest_pair_in_spacings": self.closest,
            "values_encoded": len(self.values),
            "coefficients": self.coefficients,
            "modes": self.modes._asdict(),
            "centres": self.basis.centres,
            "values": self.values,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        curves, texts = self.curves(), [self.text(value) for value in self.modes.values]
        kernels = figures.dial_figure if self.basis.periodic else figures.kernels_figure
        return {
            "kernels": kernels(curves, self.values, theme),
            "vector": figures.vector_figure(curves, self.encoded, theme),
            "decoded": figures.decoded_figure(
                curves, self.values, modes=self.modes, readings=texts, theme=theme
            ),
        }

    def toolbar(self) -> Toolbar:
        return Toolbar(fields=[fields.menu(self.params, "domain")]) + super().toolbar()

    def formulas(self) -> list[Formula]:
        basis, shares = self.basis, self.encoded[0]
        lit = np.flatnonzero(shares >= figures.LEAST_SHARE).tolist()
        names = ", ".join(str(channel + 1) for channel in lit)
        texts = ", ".join(coloured(figures.colour_of(n), tex(fixed(shares[n]))) for n in lit)
        name = f"{word(self.params.feature, 16)} = " if self.params.feature else ""
        first = [
            rf"k_n(x) &= K((x - \text{{centre}}_n) / {tex(basis.spacing)})",
            f"x_1 &= {name}{tex(self.text(self.values[0]))}",
            f"k_{{{names}}} &= {texts}",
        ]
        return [
            *([self._read_back()] if basis.kernel == "linear" else []),
            Formula(first, "Each channel’s share of the value"),
            Formula([r"c_n &= \textstyle\sum_i k_n(x_i)", *_SHAPES[basis.kernel]]),
        ]

    def _read_back(self) -> Formula:
        """Under linear kernels, a value is the mean of the two centres around it."""
        basis, value = self.basis, self.values[0]
        pair = np.argsort(self.distance(value, basis.centres))[:2]
        centres = basis.centres[pair]
        if basis.periodic:  # 0° counts as 360° for a value just below that
            centres += self.length * np.round((value - centres) / self.length)
        shares = adding_up(self.encoded[0, pair], 3)
        lower, upper = (
            coloured(
                figures.colour_of(pair[n]), rf"{tex(shares[n])} \cdot {tex(self.text(centres[n]))}"
            )
            for n in np.argsort(centres)
        )
        lines = [
            r"x_1 &= \textstyle\sum \text{share} \cdot \text{centre}",
            f"&= {lower} + {upper}",
            rf"&\approx {tex(self.text(value))}",
        ]
        return Formula(lines, "Reading back: weigh each channel’s centre by its share.")

    def stage(self) -> Stage:
        error, n_values = self.largest_error, len(self.values)
        size, unit = "undefined", "°" if self.basis.periodic else ""
        if error is not None:
            size = "0: exact" if error < 1e-9 else number(error, 2) + unit
        headlines = [
            Headline("The channels give x₁ back as", self.text(self.first_decoded)),
            Headline("Largest error", size, panel="decoded"),
        ]
        if self.closest is None:
            headlines.append(Headline("A plain histogram would say", self.text(self.first_binned)))
        else:
            headlines += [
                Headline("Values told apart", f"{len(self.modes.values)} of {n_values}"),
                Headline("The closest two are", f"{self.closest:.1f} spacings", panel="decoded"),
            ]
        if self.basis.periodic:
            handles = self.dial_handles("kernels", "value")
            grid = Grid(["kernels vector", "kernels decoded"], [1.25, 1], [1, 1.15])
        else:
            places = np.column_stack([self.values, np.zeros(n_values)])
            handles = self.handles("kernels", places, lambda x, _: x, "value")
            grid = Grid(["kernels", "vector", "decoded"], [1], [1.4, 1, 1.1])
        sliders = [*self.sliders(), parameter_slider(self.params, "n_channels")]
        beside = [Grid(["kernels vector"], [1.35, 1], [1])] if self.basis.periodic else []
        return Stage(
            grid=grid,
            smaller_grids=beside,
            headlines=headlines,
            handles=handles,
            sliders=sliders,
            in_use=_IDLE,
        )


class OnTriangle(Values):
    """Three channels on a circle, whose mean vector is a point of the triangle."""

    def __init__(self, params: Params, _: Dataset | None, draft: bool) -> None:
        super().__init__(params, 3, "angle")
        self.probs = self.coefficients / len(self.values)
        self.radius = float(np.linalg.norm((self.probs - 1 / 3) @ TRIANGLE) / _INRADIUS)
        self.decoded = float(self.modes.values[0]) if len(self.modes.values) else None
        self.region, self.reachable_share = reachable_region(params.kernel)

    def numbers(self) -> dict[str, Any]:
        return {
            "distance_from_centre_in_inradii": self.radius,
            "decoded_angle": self.decoded,
            "reachable_share_of_triangle": self.reachable_share,
            "mean_coefficients": self.probs,
            "values": self.values,
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        curves = self.curves()
        return {
            "triangle": figures.triangle_figure(curves, self.region, self.encoded, theme),
            "kernels": figures.dial_figure(curves, self.values, theme),
        }

    def formulas(self) -> list[Formula]:
        distance = r"\frac{\text{distance}}{\text{radius}} &= \sqrt{6\, \|c / M\|^2 - 2}"
        mean = [
            r"c / M &= \textstyle\sum_i k(x_i) / M",
            f"&= {tex_vector(adding_up(self.probs, 3))}",
        ]
        return [
            Formula(mean, "The mean share of each channel"),
            Formula([distance, f"&= {fixed(self.radius, 3)}"], panel="triangle"),
        ]

    def stage(self) -> Stage:
        def share_at(x: float, y: float) -> float:
            """The direction from the centre, in turns from the first corner."""
            phase = probs_at(3, x, y) @ np.exp(2j * np.pi * np.arange(3) / 3)
            return float(np.angle(phase) / (2 * np.pi) % 1)

        headlines = [
            Headline("From the centre, in circle radii", fixed(self.radius, 3)),
            Headline("Reads back as", self.text(self.decoded)),
            Headline("Share of the triangle in reach", f"{self.reachable_share:.2%}"),
        ]
        handles = [
            *self.handles("triangle", self.encoded @ TRIANGLE, share_at, "value"),
            *self.dial_handles("kernels", "dial"),
        ]
        grid = Grid(["triangle kernels"], [1.3, 1], [1])
        return Stage(
            grid=grid, headlines=headlines, handles=handles, sliders=self.sliders(), in_use=_IDLE
        )
