"""What the views of the three filters share: their settings, and the vote at the probe."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.controls.formulas import Formula, coloured, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Slider
from chanviz.figures.marks import Figure, points
from chanviz.figures.raster import viridis
from chanviz.figures.text import fixed
from chanviz.figures.theme import Theme
from chanviz.lessons.smoothing import figures
from chanviz.lessons.smoothing.contest import Filtered
from chanviz.lessons.smoothing.figures import FILTER_COLOURS
from chanviz.lessons.smoothing.params import FEWEST_CHANNELS, Params
from chanviz.lessons.smoothing.probe import ImageProbe, Picture
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.kernels import Reals
from chanviz.maths.channels.smoothing import votes_at

LEVELS = np.linspace(0, 1, 121)
ERRORS = "Error is the typical distance from the clean original. Black to white is 100%."
IN_WORDS = {"channels": "voting", "gaussian": "averaging", "median": "the median"}

_PATCH_RADIUS = 5
_SETTINGS = ("n_channels", "sigma", "gaussian_sigma", "median_size")


def error_of(decibels: float) -> str:
    """The root mean square error that has this PSNR."""
    return f"{10 ** (-decibels / 20):.1%}"


def psnr_formula(scores: Mapping[str, float]) -> Formula:
    lines = [
        rf"\text{{{IN_WORDS[name]}}} &= {tex(fixed(score, 1))} \text{{ dB}}"
        for name, score in scores.items()
    ]
    return Formula(lines, "The errors as PSNR")


def confidence_of(entry: Filtered, crop: figures.Crop) -> str:
    assert entry.confidence is not None
    return figures.level_source(entry.confidence, viridis(), entry.mask, crop)


class Voting:
    """The filters' results, and the channel vector of the sample at `index`."""

    def __init__(
        self,
        params: Params,
        noisy: Picture,
        entries: Mapping[str, Filtered],
        index: tuple[int, ...],
        clean: Reals | None,
    ) -> None:
        self.params, self.entries, self.index, self.clean = params, entries, index, clean
        self.is_by_hand = any(params.model_dump(include=set(_SETTINGS)).values())
        self.n_channels, self.sigma = entries["channels"].setting
        self.in_use = {"n_channels": self.n_channels, "sigma": self.sigma}
        self.basis = ChannelBasis(self.n_channels)
        self.voters, self.weights = votes_at(noisy.values.shape, index, self.sigma, noisy.mask)
        self.votes = noisy.values[self.voters]
        self.coefficients = self.basis.accumulate(self.votes, self.weights)
        self.modes = self.basis.modes(self.coefficients)
        window = self.basis.encode_sparse(self.modes.values[0])[0]
        self.is_won = np.isin(np.arange(self.n_channels), window)

    def winner_numbers(self) -> dict[str, Any]:
        return {
            "probe_confidence": float(self.modes.evidence[0]),
            "probe_level": float(self.modes.values[0]),
        }

    def setting_numbers(self) -> dict[str, Any]:
        return {
            **self.in_use,
            "gaussian_sigma": self.entries["gaussian"].setting[0],
            "median_size": self.entries["median"].setting[0],
        }

    def probe_numbers(self) -> dict[str, Any]:
        return {
            "probe_index": self.index,
            "probe_coefficients": self.coefficients,
            "probe_modes": self.modes.values,
            "probe_evidence": self.modes.evidence,
        }

    def setting_text(self, name: str) -> str:
        entry = self.entries[name]
        if name == "median":
            return "window " + " × ".join(str(entry.setting[0]) for _ in entry.values.shape)
        if name == "channels":
            return f"N = {self.n_channels}, σ = {self.sigma:g}"
        return f"σ = {entry.setting[0]:g}"

    def vector_figure(
        self, theme: Theme, title: str = "Votes at the probe (channel vector)"
    ) -> Figure:
        levels = {} if self.clean is None else {"truth": self.clean}
        levels |= {name: entry.values for name, entry in self.entries.items()}
        return figures.vector_figure(
            centres=self.basis.centres,
            coefficients=self.coefficients,
            is_won=self.is_won,
            curve=points(LEVELS, self.basis.expand(self.coefficients, LEVELS)),
            modes=points(self.modes.values, self.modes.peaks),
            evidence=self.modes.evidence,
            answers={name: float(values[self.index]) for name, values in levels.items()},
            theme=theme,
            title=title,
        )

    def votes_figure(self, probe: ImageProbe, shades: Reals, theme: Theme) -> Figure:
        """A neighbour counts if most of its vote lies in the winning mode's three channels."""
        rows, columns = self.voters
        offsets = points(columns - self.index[1], self.index[0] - rows)
        is_near = np.abs(offsets).max(axis=-1) <= _PATCH_RADIUS
        agrees = self.basis.expand(self.is_won.astype(float), self.votes[is_near]) > 0.5
        marks = figures.vote_marks(offsets[is_near], self.weights[is_near], agrees)
        caption = "discs back the winner, rings do not"
        return probe.patch("The neighbours’ votes", shades, _PATCH_RADIUS, marks, caption, theme)

    def channel_sliders(self) -> list[Slider]:
        """Moving either of the channel filter's sliders fixes both."""
        in_use, colour = self.in_use, FILTER_COLOURS["channels"]

        def slider(name: str, low: float, step: float) -> Slider:
            plain = parameter_slider(self.params, name, low=low, step=step, value=in_use[name])
            return replace(
                plain,
                move=lambda value: {**in_use, **plain.move(value)},
                colour=colour,
                panel="vector",
            )

        return [slider("n_channels", FEWEST_CHANNELS, step=1), slider("sigma", 0.1, step=0.05)]

    def toolbar(self) -> Toolbar:
        params = self.params
        tuning = Choice(
            name="tuning",
            label="Filter settings",
            options={"best": "Best", "hand": "By hand"},
            value="hand" if self.is_by_hand else "best",
            move=lambda chosen: self.in_use if chosen == "hand" else dict.fromkeys(_SETTINGS, 0),
            kind="switch",
        )
        sizes = {0: "The best"} | {size: str(size) for size in range(1, 17, 2)}
        rivals = fields.box(params, "gaussian_sigma"), fields.menu(params, "median_size", sizes)
        return Toolbar(settings=[tuning, *rivals])

    def formulas(self) -> list[Formula]:
        vote, average = (
            coloured(FILTER_COLOURS[name], tex(fixed(level)))
            for name, level in (
                ("channels", self.modes.values[0]),
                ("gaussian", self.entries["gaussian"].values[self.index]),
            )
        )
        answers = [
            rf"\text{{average}} &= \textstyle\sum \text{{weight}} \cdot \text{{grey}} = {average}",
            rf"\text{{vote}} &= \text{{commonest grey}} = {vote}",
        ]
        votes = [
            r"c_n &= \textstyle\sum_i w_i\, k_n(x_i)",
            r"\text{vote} &= \mathrm{arg\,max}_x \textstyle\sum_n c_n\, k_n(x)",
        ]
        # Rounding the running sum makes the terms add up to the total that is shown.
        sums = self.coefficients[self.is_won].cumsum().round(2)
        winners = " + ".join(tex(fixed(value)) for value in np.diff(sums, prepend=0))
        return [
            Formula(answers, "Of the pixels near the orange mark. 0 is black, 1 white"),
            Formula(votes, "The neighbours’ votes for channel n, and the winner"),
            Formula([rf"\text{{confidence}} &= {winners}", f"&= {tex(fixed(sums[-1]))}"]),
        ]
