"""The views that compare the three filters: on an image, and on a signal."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Toolbar
from chanviz.engine.controls.formulas import Formula, coloured, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, next_seed
from chanviz.figures.marks import Figure, points
from chanviz.figures.raster import viridis
from chanviz.figures.text import fixed
from chanviz.figures.theme import Theme
from chanviz.lessons.smoothing import figures
from chanviz.lessons.smoothing.contest import Contest, Filtered
from chanviz.lessons.smoothing.figures import (
    FILTER_COLOURS,
    FILTER_NAMES,
    FILTER_TITLES,
    PROBE_COLOUR,
)
from chanviz.lessons.smoothing.params import FEWEST_CHANNELS, Params
from chanviz.lessons.smoothing.probe import ImageProbe, grey_of, noise_sliders
from chanviz.lessons.smoothing.subject import Subject, image_subject, notes_on, signal_subject
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.smoothing import channel_field, psnr, votes_at

_LEVELS = np.linspace(0, 1, 121)
_PATCH_RADIUS = 5
_SETTINGS = ("n_channels", "sigma", "gaussian_sigma", "median_size")
_ERRORS = "Error is the typical distance from the clean original. Black to white is 100%."
_IN_WORDS = {"channels": "voting", "gaussian": "averaging", "median": "the median"}


def _error(decibels: float) -> str:
    """The root mean square error that has this PSNR."""
    return f"{10 ** (-decibels / 20):.1%}"


class Comparison:
    """The filters' results, and the channel vector at the probe."""

    def __init__(self, params: Params, subject: Subject, draft: bool) -> None:
        self.params, self.subject = params, subject
        self.is_by_hand = any(params.model_dump(include=set(_SETTINGS)).values())
        self.contest = contest = subject.contest(params)
        self.entries = contest.entries(params, partial(subject.hints, params) if draft else None)
        self.noisy_psnr = psnr(contest.values, contest.clean, contest.mask)
        self.n_channels, self.sigma = self.entries["channels"].setting
        self.in_use = {"n_channels": self.n_channels, "sigma": self.sigma}
        self.basis = ChannelBasis(self.n_channels)
        self.index = subject.index_at(params.probe)
        self.voters, self.weights = votes_at(
            contest.values.shape, self.index, self.sigma, contest.mask
        )
        self.coefficients = self.basis.accumulate(contest.values[self.voters], self.weights)
        self.modes = self.basis.modes(self.coefficients)
        window = self.basis.encode_sparse(self.modes.values[0])[0]
        self.is_won = np.isin(np.arange(self.n_channels), window)

    def numbers(self) -> dict[str, Any]:
        return {
            **{f"{name}_psnr": entry.psnr for name, entry in self.entries.items()},
            "probe_confidence": float(self.modes.evidence[0]),
            "probe_level": float(self.modes.values[0]),
            "noisy_psnr": self.noisy_psnr,
            **self.in_use,
            "gaussian_sigma": self.entries["gaussian"].setting[0],
            "median_size": self.entries["median"].setting[0],
            "shape": self.contest.values.shape,
            "probe_index": self.index,
            "probe_coefficients": self.coefficients,
            "probe_modes": self.modes.values,
            "probe_evidence": self.modes.evidence,
        }

    def caption(self, name: str) -> str:
        entry = self.entries[name]
        if name == "median":
            window = " × ".join(str(entry.setting[0]) for _ in entry.values.shape)
            setting = f"window {window}"
        elif name == "channels":
            setting = f"N = {self.n_channels}, σ = {self.sigma:g}"
        else:
            setting = f"σ = {entry.setting[0]:g}"
        return f"error {_error(entry.psnr)} ({setting})"

    def vector_figure(self, theme: Theme) -> Figure:
        levels = {"truth": self.contest.clean} | {k: e.values for k, e in self.entries.items()}
        return figures.vector_figure(
            centres=self.basis.centres,
            coefficients=self.coefficients,
            is_won=self.is_won,
            curve=points(_LEVELS, self.basis.expand(self.coefficients, _LEVELS)),
            modes=points(self.modes.values, self.modes.peaks),
            evidence=self.modes.evidence,
            answers={name: float(values[self.index]) for name, values in levels.items()},
            theme=theme,
        )

    def verdict(self) -> str:
        params, entries = self.params, self.entries
        if not (params.noise or params.outliers or self.is_by_hand):
            return "With nothing added, no smoothing is best."
        first, second, _ = sorted(entries, key=lambda name: -entries[name].psnr)
        winner, other = _IN_WORDS[first].capitalize(), _IN_WORDS[second]
        if _error(entries[first].psnr) == _error(entries[second].psnr):
            outcome = f"{winner} ties with {other}"
        else:
            outcome = f"{winner} beats the next best filter, {other}"
        if self.is_by_hand:
            return outcome + ", as set by hand."
        return f"{outcome}. Each is {'at' if self.contest.tuned else 'near'} its best setting."

    def headlines(self) -> list[Headline]:
        return [
            Headline(
                f"{FILTER_TITLES[name].split()[0]}: error",
                _error(entry.psnr),
                FILTER_COLOURS[name],
                panel=name,
            )
            for name, entry in self.entries.items()
        ]

    def sliders(self) -> list[Slider]:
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

        own = slider("n_channels", FEWEST_CHANNELS, step=1), slider("sigma", 0.1, step=0.05)
        return [*noise_sliders(self.params), *own]

    def toolbar(self) -> Toolbar:
        params, kinds = self.params, {"extreme": "0 or 1", "uniform": "Any level"}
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
        kind = fields.switch(params, "outlier_kind", kinds)
        return Toolbar(settings=[kind, tuning, *rivals])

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
        scores = [
            rf"\text{{{_IN_WORDS[name]}}} &= {tex(fixed(entry.psnr, 1))} \text{{ dB}}"
            for name, entry in self.entries.items()
        ]
        # Rounding the running sum makes the terms add up to the total that is shown.
        sums = self.coefficients[self.is_won].cumsum().round(2)
        winners = " + ".join(tex(fixed(value)) for value in np.diff(sums, prepend=0))
        return [
            Formula(answers, "Of the pixels near the orange mark. 0 is black, 1 white"),
            Formula(votes, "The neighbours’ votes for channel n, and the winner"),
            Formula([rf"\text{{confidence}} &= {winners}", f"&= {tex(fixed(sums[-1]))}"]),
            Formula(scores, "The errors as PSNR"),
        ]


def _confidence_of(entry: Filtered, crop: figures.Crop) -> str:
    assert entry.confidence is not None
    return figures.level_source(entry.confidence, viridis(), entry.mask, crop)


class FilteredImage(Comparison):
    """A draft tries fewer settings, but scores its pictures in full."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        assert data is not None
        super().__init__(params, data.derived(image_subject), draft)
        self.probe = ImageProbe(params, self.subject)

    def figures(self, theme: Theme) -> dict[str, Figure]:
        probe, crop = self.probe, self.probe.crop
        noisy = self.contest.derived(grey_of, crop)
        confidence = self.entries["channels"].derived(_confidence_of, crop)
        return {
            "noisy": probe.picture(
                "Noisy image", noisy, f"error {_error(self.noisy_psnr)}", theme, is_given=True
            ),
            "vector": self.vector_figure(theme),
            **{
                name: probe.picture(
                    FILTER_TITLES[name], entry.derived(grey_of, crop), self.caption(name), theme
                )
                for name, entry in self.entries.items()
            },
            "votes": self._votes_figure(theme),
            "confidence": probe.picture("Confidence", confidence, "", theme, key="share"),
        }

    def _votes_figure(self, theme: Theme) -> Figure:
        """A neighbour counts if most of its vote lies in the winning mode's three channels."""
        rows, columns = self.voters
        offsets = points(columns - self.index[1], self.index[0] - rows)
        is_near = np.abs(offsets).max(axis=-1) <= _PATCH_RADIUS
        levels = self.contest.values[self.voters][is_near]
        agrees = self.basis.expand(self.is_won.astype(float), levels) > 0.5
        marks = figures.vote_marks(offsets[is_near], self.weights[is_near], agrees)
        caption = "discs back the winner, rings do not"
        return self.probe.patch(
            "The neighbours’ votes", self.contest.values, _PATCH_RADIUS, marks, caption, theme
        )

    def stage(self) -> Stage:
        areas = [
            "noisy channels gaussian gaussian median",
            "votes vector vector confidence confidence",
        ]
        return Stage(
            grid=Grid(areas, [1, 1, 0.76, 0.2, 1], [1, 1]),
            smaller_grids=[
                *(Grid([f"noisy {other}"], [1, 1], [1]) for other in (*FILTER_NAMES, "votes")),
                Grid(["gaussian channels"], [1, 1], [1]),
                Grid(["noisy gaussian channels"], [1, 1, 1], [1]),
                Grid(["noisy vector", "votes vector"], [1, 1.8], [1, 1]),
                Grid(["noisy gaussian", "median channels"], [1, 1], [1, 1]),
            ],
            headlines=self.headlines(),
            handles=[self.probe.handle("noisy")],
            sliders=self.sliders(),
            notes=[_ERRORS, *notes_on(self.subject, self.params)],
            panel_notes={"median": [self.verdict()]},
            zooms=dict.fromkeys(["noisy", *FILTER_NAMES, "confidence"], "zoom"),
        )


def _field_of(contest: Contest, basis: ChannelBasis, sigma: float, theme: Theme) -> str:
    kernels = basis.encode((_LEVELS[1:] + _LEVELS[:-1]) / 2)
    vectors = channel_field(contest.values, basis, sigma)
    return figures.field_source(np.einsum("sn,ln->sl", vectors, kernels), theme)


class FilteredSignal(Comparison):
    def __init__(self, params: Params, _: Dataset | None, draft: bool) -> None:
        super().__init__(params, signal_subject(), draft=False)

    def figures(self, theme: Theme) -> dict[str, Figure]:
        contest, (probe,) = self.contest, self.index
        field = contest.derived(_field_of, self.basis, self.sigma, theme)
        confidence = self.entries["channels"].confidence
        assert confidence is not None
        return {
            "signal": figures.signal_figure(contest.values, field, probe, theme),
            "vector": self.vector_figure(theme),
            "confidence": figures.confidence_figure(confidence, probe, theme),
            **{
                name: figures.filtered_figure(
                    name, entry.values, contest.clean, self.caption(name), probe, theme
                )
                for name, entry in self.entries.items()
            },
        }

    def stage(self) -> Stage:
        n_samples = len(self.contest.values)

        def move(x: float, _: float) -> Changes:
            share = (min(max(round(x), 0), n_samples - 1) + 0.5) / n_samples
            return {"probe": (round(share, 3), self.params.probe[1])}

        handle = Handle(
            name="probe",
            label="Probe",
            figure="signal",
            x=self.index[0],
            y=0.5,
            move=move,
            colour=PROBE_COLOUR,
            kind="across",
            step=1,
        )
        areas = ["signal signal vector", "confidence confidence vector", " ".join(FILTER_NAMES)]
        grid = Grid(areas, [1, 1, 1], [1.75, 1, 1.6])
        again = Button(
            name="again",
            label="New noise",
            description="Draw the noise again",
            move=lambda: next_seed(self.params.seed),
        )
        return Stage(
            grid=grid,
            headlines=self.headlines(),
            handles=[handle],
            sliders=self.sliders(),
            buttons=[again],
            notes=[_ERRORS],
            panel_notes={"median": [self.verdict()]},
        )
