"""The view of an upload that is smoothed as it is, at settings chosen without a clean original."""

import math
from typing import Any

import numpy as np

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.controls.stage import Grid, Handle, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.params import Changes, rounded
from chanviz.figures.marks import Figure, Window
from chanviz.figures.text import number
from chanviz.figures.theme import Theme
from chanviz.lessons.shared.pixels import Lattice
from chanviz.lessons.smoothing import figures
from chanviz.lessons.smoothing.contest import asked_settings
from chanviz.lessons.smoothing.figures import FILTER_COLOURS, FILTER_NAMES, FILTER_TITLES, Crop
from chanviz.lessons.smoothing.given import Given, Piece, Result, given_in, result_in, whole_psnr
from chanviz.lessons.smoothing.params import Params
from chanviz.lessons.smoothing.probe import ImageProbe
from chanviz.lessons.smoothing.voting import (
    ERRORS,
    IN_WORDS,
    Voting,
    confidence_of,
    error_of,
    psnr_formula,
)
from chanviz.maths.denoising.tuning import reach_of

_PLACES = ("best", "second", "third")


def _noisy_source(piece: Piece, crop: Crop) -> str:
    return figures.colour_source(piece.colours, piece.subject.mask, crop)


def _result_source(result: Result, crop: Crop) -> str:
    assert result.colours is not None
    return figures.colour_source(result.colours, result.mask, crop)


def _whole_source(given: Given) -> str:
    colours, inside = given.colours(given.noisy.levels(given.thinned)), given.noisy.inside
    return figures.colour_source(
        colours, inside[given.thinned], figures.cropped(inside[given.thinned].shape, None)
    )


class OwnImage(Voting):
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        assert data is not None
        self.data, self.given = data, data.derived(given_in, params.seed)
        given, noisy = self.given, self.given.noisy
        self.piece = piece = given.piece_at(params.part)
        self.settings = {n: noisy.completed(n, own) for n, own in asked_settings(params).items()}
        self.results = {n: piece.derived(result_in, given, n, s) for n, s in self.settings.items()}
        self.ranking = noisy.ranked(self.settings)
        self.probe, truth = ImageProbe(params, piece.subject), given.truth(piece.part)
        clean = None if truth is None else truth[len(truth) // 2]
        super().__init__(params, piece.subject, self.results, self.probe.index, clean)
        self.scores = self._scores()

    def _scores(self) -> dict[str, float]:
        """The PSNR of the noisy image and of each result, if there is an original."""
        given = self.given
        if given.original is not None and given.is_large and given.is_scored_whole:
            scores = {n: given.derived(whole_psnr, n, own) for n, own in self.settings.items()}
            return {**scores, "noisy": given.derived(whole_psnr)}
        scores = {name: result.psnr for name, result in self.results.items()}
        return {} if math.isnan(self.piece.psnr) else {**scores, "noisy": self.piece.psnr}

    def smooths(self, name: str) -> bool:
        return reach_of(name, self.settings[name]) > 0

    def numbers(self) -> dict[str, Any]:
        noisy = self.given.noisy
        return {
            **{f"{name}_psnr": score for name, score in self.scores.items()},
            "estimated_grain": noisy.pair.grain * noisy.span,
            "estimated_specks": noisy.pair.specks,
            "best_filter": self.ranking[0],
            **self.setting_numbers(),
            "shape": noisy.shape,
            "levels_0_and_1": (noisy.low, noisy.low + noisy.span),
            "rows_and_columns_shown": [(each.start, each.stop) for each in self.piece.part],
            **self.winner_numbers(),
            **self.probe_numbers(),
        }

    def _caption(self, name: str) -> str:
        setting = self.setting_text(name) if self.smooths(name) else "no smoothing"
        if self.scores:
            return f"error {error_of(self.scores[name])} ({setting})"
        return f"{_PLACES[self.ranking.index(name)]}: {setting}" if self.smooths(name) else setting

    def figures(self, theme: Theme) -> dict[str, Figure]:
        probe, crop, piece = self.probe, self.probe.crop, self.piece
        error = f"error {error_of(self.scores['noisy'])}" if self.scores else ""
        drawn = {
            name: probe.picture(
                FILTER_TITLES[name],
                self.results[name].derived(_result_source, crop),
                self._caption(name),
                theme,
            )
            for name in self.ranking
        }
        noisy = piece.derived(_noisy_source, crop)
        confidence = self.results["channels"].derived(confidence_of, crop)
        drawn |= {
            "noisy": probe.picture("Your image", noisy, error, theme, is_given=True),
            "vector": self.vector_figure(theme, "Votes at the probe"),
            "votes": self.votes_figure(probe, self.given.shades(piece.subject.values), theme),
            "confidence": probe.picture("Confidence", confidence, "", theme, key="share"),
        }
        if self.given.is_large:
            source, extent = self.given.derived(_whole_source), Lattice(*self.given.noisy.shape)
            drawn["whole"] = figures.whole_figure(source, extent.canvas, self._window(), theme)
        return drawn

    def _window(self) -> Window:
        (rows, columns), height = self.piece.part, self.given.noisy.shape[0]
        return Window(columns.start, columns.stop, height - rows.stop, height - rows.start)

    def _part_handle(self) -> Handle:
        lattice, (x, y) = Lattice(*self.given.noisy.shape), self._window().at(0.5, 0.5)

        def move(x: float, y: float) -> Changes:
            return {"part": rounded(lattice.shares_of(lattice.nearest_pixel(x, y)), 5)}

        label = "The part that is shown"
        return Handle(
            name="part", label=label, figure="whole", x=x, y=y, move=move, kind="small", step=1
        )

    def _headlines(self) -> list[Headline]:
        noisy, best = self.given.noisy, self.ranking[0]
        if self.scores:
            return [
                Headline(
                    f"{FILTER_TITLES[name].split()[0]}: error",
                    error_of(self.scores[name]),
                    FILTER_COLOURS[name],
                    panel=name,
                )
                for name in FILTER_NAMES
            ]
        winner = IN_WORDS[best].capitalize() if self.smooths(best) else "No smoothing"
        return [
            Headline(
                "Likely the best", winner, FILTER_COLOURS[best] if self.smooths(best) else None
            ),
            Headline(
                "Grain (sd), in the file’s levels",
                "≈ " + number(float(f"{noisy.pair.grain * noisy.span:.2g}")),
            ),
            Headline("Specks", f"≈ {noisy.pair.specks:.1%}"),
        ]

    def _notes(self) -> list[str]:
        given, (height, width) = self.given, self.piece.subject.values.shape
        how = "set by hand" if self.is_by_hand else "chosen from its own noise"
        notes = [f"Your image is smoothed as it is, at settings {how}. Save has the results."]
        if np.isin(self.piece.subject.values, (0, 1)).all() and self.smooths(self.ranking[0]):
            notes.append("It has only two levels. Dots that stand for grey are taken for specks.")
        if self.scores:
            notes.append(ERRORS if given.is_scored_whole else "Errors are those of the part shown.")
        if given.is_large:
            own = "{1:,} × {0:,}".format(*given.noisy.shape)
            notes.append(
                f"Shown: {width} × {height} of {own} pixels. Drag the yellow frame.".replace(
                    " × ", "\u00a0×\u00a0"
                )
            )
        return notes

    def stage(self) -> Stage:
        whole = "whole" if self.given.is_large else "votes"
        areas = ["noisy channels gaussian median", f"{whole} votes vector confidence"]
        if not self.given.is_large:
            areas[1] = "votes vector vector confidence"
        probed = ["The probe shows the green band."] if self.piece.band else []
        return Stage(
            grid=Grid(areas, [1, 1, 1, 1], [1.2, 1]),
            smaller_grids=[
                *(Grid([f"noisy {other}"], [1, 1], [1]) for other in FILTER_NAMES),
                Grid(["noisy gaussian channels"], [1, 1, 1], [1]),
                Grid(["noisy gaussian", "median channels"], [1, 1], [1, 1]),
            ],
            headlines=self._headlines(),
            handles=[
                self.probe.handle("noisy"),
                *([self._part_handle()] if self.given.is_large else []),
            ],
            sliders=self.channel_sliders(),
            notes=self._notes(),
            panel_notes={"vector": probed},
            zooms=dict.fromkeys(["noisy", *FILTER_NAMES, "confidence"], "zoom"),
        )

    def formulas(self) -> list[Formula]:
        scores = {name: self.scores[name] for name in FILTER_NAMES if self.scores}
        return [*super().formulas(), *([psnr_formula(scores)] if scores else [])]
