"""The views that compare the three filters: on an image, and on a signal."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Button, Grid, Handle, Headline, Slider, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, next_seed
from chanviz.figures.marks import Figure
from chanviz.figures.theme import Theme
from chanviz.lessons.smoothing import figures
from chanviz.lessons.smoothing.contest import Contest
from chanviz.lessons.smoothing.figures import (
    FILTER_COLOURS,
    FILTER_NAMES,
    FILTER_TITLES,
    PROBE_COLOUR,
)
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.probe import ImageProbe, grey_of, noise_sliders
from chanviz.lessons.smoothing.subject import Subject, image_subject, notes_on, signal_subject
from chanviz.lessons.smoothing.voting import (
    ERRORS,
    IN_WORDS,
    LEVELS,
    Voting,
    confidence_of,
    error_of,
    psnr_formula,
)
from chanviz.maths.channels.basis import ChannelBasis
from chanviz.maths.channels.smoothing import channel_field, psnr


class Comparison(Voting):
    """The filters' results on noise that the lesson has added, and so their errors too."""

    def __init__(self, params: Params, subject: Subject, draft: bool) -> None:
        self.subject = subject
        self.contest = contest = subject.contest(params)
        entries = contest.entries(params, partial(subject.hints, params) if draft else None)
        super().__init__(params, contest, entries, subject.index_at(params.probe), contest.clean)
        self.noisy_psnr = psnr(contest.values, contest.clean, contest.mask)

    def numbers(self) -> dict[str, Any]:
        return {
            **{f"{name}_psnr": entry.psnr for name, entry in self.entries.items()},
            **self.winner_numbers(),
            "noisy_psnr": self.noisy_psnr,
            **self.setting_numbers(),
            "shape": self.contest.values.shape,
            **self.probe_numbers(),
        }

    def caption(self, name: str) -> str:
        return f"error {error_of(self.entries[name].psnr)} ({self.setting_text(name)})"

    def verdict(self) -> str:
        params, entries = self.params, self.entries
        if not (params.noise or params.outliers or self.is_by_hand):
            return "With nothing added, no smoothing is best."
        first, second, _ = sorted(entries, key=lambda name: -entries[name].psnr)
        winner, other = IN_WORDS[first].capitalize(), IN_WORDS[second]
        if error_of(entries[first].psnr) == error_of(entries[second].psnr):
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
                error_of(entry.psnr),
                FILTER_COLOURS[name],
                panel=name,
            )
            for name, entry in self.entries.items()
        ]

    def sliders(self) -> list[Slider]:
        return [*noise_sliders(self.params), *self.channel_sliders()]

    def toolbar(self) -> Toolbar:
        kinds = {"extreme": "0 or 1", "uniform": "Any level"}
        kind = fields.switch(self.params, "outlier_kind", kinds)
        return Toolbar(settings=[kind]) + super().toolbar()

    def formulas(self) -> list[Formula]:
        scores = {name: entry.psnr for name, entry in self.entries.items()}
        return [*super().formulas(), psnr_formula(scores)]


class FilteredImage(Comparison):
    """A draft tries fewer settings, but scores its pictures in full."""

    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        assert data is not None
        super().__init__(params, data.derived(image_subject), draft)
        self.probe = ImageProbe(params, self.subject)

    def figures(self, theme: Theme) -> dict[str, Figure]:
        probe, crop = self.probe, self.probe.crop
        noisy = self.contest.derived(grey_of, crop)
        confidence = self.entries["channels"].derived(confidence_of, crop)
        return {
            "noisy": probe.picture(
                "Noisy image", noisy, f"error {error_of(self.noisy_psnr)}", theme, is_given=True
            ),
            "vector": self.vector_figure(theme),
            **{
                name: probe.picture(
                    FILTER_TITLES[name], entry.derived(grey_of, crop), self.caption(name), theme
                )
                for name, entry in self.entries.items()
            },
            "votes": self.votes_figure(probe, self.contest.values, theme),
            "confidence": probe.picture("Confidence", confidence, "", theme, key="share"),
        }

    def stage(self) -> Stage:
        areas = [
            "noisy channels gaussian gaussian median",
            "votes vector vector confidence confidence",
        ]
        unused = (
            ["This image is its own original, so yours is not used."]
            if self.params.original
            else []
        )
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
            notes=[ERRORS, *unused, *notes_on(self.subject, self.params)],
            panel_notes={"median": [self.verdict()]},
            zooms=dict.fromkeys(["noisy", *FILTER_NAMES, "confidence"], "zoom"),
        )


def _field_of(contest: Contest, basis: ChannelBasis, sigma: float, theme: Theme) -> str:
    kernels = basis.encode((LEVELS[1:] + LEVELS[:-1]) / 2)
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
            notes=[ERRORS],
            panel_notes={"median": [self.verdict()]},
        )
