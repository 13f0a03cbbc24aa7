"""The view of a whole sample: encoded in one channel vector, and its modes read back."""

from functools import partial
from typing import Any

import numpy as np

from chanviz.cache import cached
from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Toolbar
from chanviz.engine.controls.formulas import Formula, coloured, tex
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Grid, Headline, Stage
from chanviz.engine.data.datasets import Dataset
from chanviz.engine.lesson import Download, Downloads, View
from chanviz.figures.marks import Figure
from chanviz.figures.text import fixed, number, plain, shortened
from chanviz.figures.theme import Theme
from chanviz.files import csv_bytes
from chanviz.lessons.channels import sample_figures as figures
from chanviz.lessons.channels.column import OF_DOMAIN, Column, column_in
from chanviz.lessons.channels.cycles import CYCLES, written_on
from chanviz.lessons.channels.densities import generated
from chanviz.lessons.channels.params import CYCLE_TITLES, Params
from chanviz.lessons.channels.sample_figures import MOST_NAMED, Shown, mode_colour
from chanviz.maths.channels.sample import DecodedSample, decode_sample

_MOST_DOTS = 400


@cached(8)
def _generated(name: str, n_samples: int, domain: str, seed: int) -> Column:
    sample, kind = generated(name, n_samples, domain, seed), OF_DOMAIN[domain]
    return Column(sample.name, sample.shares * sample.length, kind, CYCLES.get(kind))


def _decoded(column: Column, n_channels: int, seed: int) -> DecodedSample:
    values, cycle = column.values, column.cycle
    if cycle:
        return decode_sample(values, cycle.period, n_channels or None, start=cycle.start, rng=seed)
    if np.ptp(values) <= max(1e-12 * np.abs(values).max(), 1e-30):
        name = shortened(column.name, 40)
        raise ValueError(f"Channels on a line need values that vary, and those of '{name}' do not.")
    return decode_sample(values, None, n_channels or None, rng=seed)


class Decoding(View):
    def __init__(self, params: Params, data: Dataset | None, draft: bool) -> None:
        self.params, self.is_generated = params, data is None
        if data is None:
            column = _generated(params.data, params.n_samples, params.domain, params.seed)
        else:
            column = column_in(data, params)
        self.column, self.cycle = column, column.cycle
        self.decoded = decoded = column.derived(_decoded, params.sample_channels, params.seed)
        self.wrapped = self.cycle.wrapped if self.cycle else np.asarray
        self.text = self.cycle.text if self.cycle else partial(written_on, decoded.basis.length)
        self.readings = [*map(self.cycle.named if self.cycle else self.text, decoded.modes)]

    def modes(self) -> dict[str, Any]:
        """In the column's units. On a circle an interval's `low` may be above its `high`."""
        decoded = self.decoded
        low, high = self.wrapped(decoded.mode_intervals.T)
        return {
            "values": self.wrapped(decoded.modes),
            "readings": [self.text(each).replace("−", "-") for each in decoded.modes],
            "low": low,
            "high": high,
            "evidence": decoded.evidence,
            "share": decoded.evidence / len(self.column.values),
            "share_low": decoded.share_intervals[:, 0],
            "share_high": decoded.share_intervals[:, 1],
        }

    def channels(self) -> dict[str, Any]:
        decoded = self.decoded
        low, high = decoded.posterior.interval()
        return {
            "centres": decoded.basis.centres,
            "coefficients": decoded.coefficients,
            "share": decoded.coefficients / len(self.column.values),
            "share_low": low,
            "share_high": high,
        }

    def numbers(self) -> dict[str, Any]:
        modes = self.modes()
        return {
            "modes_found": len(self.readings),
            "strongest_mode": float(modes["values"][0]) if self.readings else None,
            "strongest_evidence": float(modes["evidence"][0]) if self.readings else None,
            "n_samples": len(self.column.values),
            "n_channels": self.decoded.basis.n_channels,
            "cycle": self.column.kind,
            "period": self.cycle.period if self.cycle else None,
            "modes": modes,
            "channels": self.channels(),
        }

    def figures(self, theme: Theme) -> dict[str, Figure]:
        values = self.column.values
        if len(values) > _MOST_DOTS:
            values = np.random.default_rng(0).choice(values, _MOST_DOTS, replace=False)
        shown = Shown(
            decoded=self.decoded,
            cycle=self.cycle,
            rug=values,
            quantity=plain(self.params.feature or self.column.name, 40),
            readings=self.readings,
            spans=[" to ".join(map(self.text, each)) for each in self.decoded.mode_intervals],
        )
        return {
            "sample": (figures.dial_figure if self.cycle else figures.line_figure)(shown, theme),
            "shares": figures.shares_figure(shown, theme),
            "modes": figures.modes_figure(shown, theme),
        }

    def stage(self) -> Stage:
        params, column, decoded = self.params, self.column, self.decoded
        n_values, n_modes = len(column.values), len(self.readings)
        headlines = [
            Headline("Clear modes, if on a line" if column.likely else "Clear modes", str(n_modes))
        ]
        if n_modes:
            evidence = f"{decoded.evidence[0]:,.1f} of {n_values:,} values"
            headlines.append(Headline("The strongest is at", self.readings[0], mode_colour(0)))
            headlines.append(Headline("Its evidence", evidence))
        notes = list(column.notes)
        if not (self.is_generated or self.cycle or column.likely):
            notes.append("Read on a line. For angles or times, choose a period.")
        notes.append("A mode is a peak of the curve, which the channels blur.")
        if n_values > _MOST_DOTS:
            notes.append(f"All {n_values:,} values count; a random {_MOST_DOTS} are drawn.")
        if n_modes > MOST_NAMED:
            notes.append(f"The {MOST_NAMED} strongest modes are named. Save has all.")
        sliders = [
            parameter_slider(params, "sample_channels", low=3, value=decoded.basis.n_channels)
        ]
        if self.is_generated:
            sliders.append(parameter_slider(params, "n_samples"))
        return Stage(
            grid=Grid(["sample shares", "sample modes"], [1.3, 1], [1, 1]),
            headlines=headlines,
            sliders=sliders,
            buttons=self._buttons(),
            notes=notes,
            chosen={} if self.is_generated else {"column": column.name},
        )

    def _buttons(self) -> list[Button]:
        buttons = []
        column = self.column
        is_signed = (
            not column.cycle and -180 <= column.values.min() < 0 < column.values.max() <= 180
        )
        if likely := column.likely or ("compass" if is_signed else ""):
            label, why = f"Read as: {CYCLE_TITLES[likely]}", "Show the values on a circle"
            buttons.append(
                Button(name="round", label=label, description=why, move=lambda: {"cycle": likely})
            )
        if self.params.sample_channels:
            label, why = "Choose N for me", "Let the sample decide the number of channels"
            buttons.append(
                Button(
                    name="choose", label=label, description=why, move=lambda: {"sample_channels": 0}
                )
            )
        return buttons

    def toolbar(self) -> Toolbar:
        params = self.params
        cycle = [fields.menu(params, "domain")] if self.is_generated else self.column.fields(params)
        feature = fields.box(params, "feature", placeholder=shortened(self.column.name, 40))
        return Toolbar(fields=[*cycle, feature], settings=[fields.box(params, "seed")])

    def formulas(self) -> list[Formula]:
        decoded, size = self.decoded, f"{len(self.column.values):,}"
        lines = [r"c_n &= \textstyle\sum_i k_n(x_i)", r"\text{evidence} &= c_{n-1} + c_n + c_{n+1}"]
        if self.readings:
            # Rounding the running sum makes the terms add up to the total that is shown.
            own = np.flatnonzero(decoded.windows[0])
            sums = (
                decoded.coefficients[np.roll(own, -np.diff(own, prepend=own[0] - 1).argmax())]
                .cumsum()
                .round(1)
            )
            terms = " + ".join(tex(fixed(each, 1)) for each in np.diff(sums, prepend=0))
            lines += [f"&= {terms}", f"&= {coloured(mode_colour(0), tex(fixed(sums[-1], 1)))}"]
        layout = [
            rf"k_n(x) &= K((x - \text{{centre}}_n) / {tex(number(decoded.basis.spacing))})",
            r"K(u) &= \tfrac{2}{3} \cos^2 (\pi u / 3) \text{ for } {|u|} < 3/2",
            rf"\textstyle\sum_n c_n &= M = {tex(size)}",
        ]
        return [
            Formula(lines, "A mode’s evidence is the sum of its three channels."),
            Formula(layout),
        ]


def downloads(view: View) -> Downloads | None:
    if not isinstance(view, Decoding):
        return None

    def table(name: str, columns: dict[str, Any]) -> Download:
        rows = zip(*columns.values(), strict=True)
        return Download(
            name.capitalize(), f"sample-{name}.csv", partial(csv_bytes, [*columns], [*rows])
        )

    return Downloads(
        heading="The decoded sample, as tables.",
        files=[table("modes", view.modes()), table("channels", view.channels())],
        footnote="Values are in the column’s units. Low and high are the ends of 95% intervals.",
    )
