"""The handles, sliders, buttons and fields that several views of a random field have."""

from dataclasses import replace
from functools import partial

import numpy as np

from chanviz.engine.controls import fields
from chanviz.engine.controls.fields import Choice, Field, Toolbar
from chanviz.engine.controls.sliders import parameter_slider
from chanviz.engine.controls.stage import Button, Handle, Slider
from chanviz.engine.controls.vectors import with_entry
from chanviz.engine.params import Changes, next_seed, rounded
from chanviz.figures.text import short_names
from chanviz.figures.theme import CLASS_COLOURS
from chanviz.lessons.random_fields.figures import ALARM
from chanviz.lessons.random_fields.model import LATTICE, Model, bell
from chanviz.lessons.random_fields.params import BARS, MEAN_RANGE, MEANS, SD_RANGE, Params
from chanviz.maths.arrays import Floats
from chanviz.maths.simplex import with_share

NOT_SWEPT: dict[str, tuple[float, ...]] = {"region": (), "spare_means": ()}  # no picture uses them

_WIDTHS = np.geomspace(*SD_RANGE, 200)


def handles(model: Model, has_probe: bool = False) -> list[Handle]:
    if model.params.edit == "bars":
        marginals = _bar_handles(model)
    else:
        marginals = [_bell_handle(model, index) for index in range(len(model.shapes))]
    probe = LATTICE.probe_handle("image", model.site, lambda pixel: {"probe": pixel[::-1]}, ALARM)
    return [*marginals, probe] if has_probe else marginals


def _bell_heights(mean: float, sds: Floats) -> Floats:
    """The height at its centre of a bell that sums to 1 over the levels."""
    return 1 / bell(mean, sds).sum(axis=-1)


def _bell_handle(model: Model, index: int) -> Handle:
    params = model.params
    means, sds = params.means, (*model.sds.tolist(), *params.sds[len(model.sds) :])

    def move(x: float, y: float) -> Changes:
        mean = float(np.clip(x, *MEAN_RANGE))
        sd = np.interp(-y, -_bell_heights(mean, _WIDTHS), _WIDTHS)
        return {
            "means": with_entry(means, index, round(mean, 2)),
            "sds": with_entry(sds, index, round(float(sd), 2)),
            BARS[index]: (),
        }

    x, y = means[index], float(_bell_heights(means[index], model.sds[index]))
    if params.bars[index]:
        x, y = float(model.shapes[index].argmax()), model.shapes[index].max()
    return Handle(
        name=f"marginal-{index + 1}",
        label=f"Marginal of {model.names()[index]}",
        figure="marginals",
        x=x,
        y=y,
        move=move,
        colour=CLASS_COLOURS[index],
    )


def _bar_handles(model: Model) -> list[Handle]:
    index, marginal = model.selected, model.shapes[model.selected]

    def move(level: int, _: float, y: float) -> Changes:
        return {BARS[index]: rounded(with_share(marginal, level, min(max(y, 0), 1)), 5)}

    return [
        Handle(
            name=f"bar-{level}",
            label=f"Level {level} of {model.names()[index]}",
            figure="marginals",
            x=level,
            y=height,
            move=partial(move, level),
            colour=CLASS_COLOURS[index],
            kind="upright",
        )
        for level, height in enumerate(marginal)
    ]


def drift_sliders(model: Model) -> list[Slider]:
    return [parameter_slider(model.params, "drift", step=0.05)] if model.drifts else []


def share_slider(params: Params) -> Slider:
    return parameter_slider(params, "share", step=0.01, speed=0.3)


def resample_button(params: Params) -> Button:
    return Button(
        name="resample",
        label="New sample",
        description="Draw new random numbers",
        move=lambda: next_seed(params.seed),
    )


def reshuffled(params: Params, **others: str) -> Changes:
    return {**others, "n_shuffles": (params.n_shuffles + 1) % 1000}


class FieldView(Model):
    """A view of the field, with the toolbar that changes it."""

    def toolbar(self) -> Toolbar:
        params = self.params

        def with_regions(n_regions: int) -> Changes:
            """A region that goes leaves its centre behind. Its width and bars simply stay."""
            means = (*params.means, *params.spare_means[len(params.means) :])
            return {
                "means": means[:n_regions],
                "spare_means": MEANS[:n_regions] + means[n_regions:],
            }

        shown: list[Field] = [fields.menu(params, "field")]
        settings: list[Field] = []
        if self.n_regions > 1:
            regions = Choice(
                name="n_regions",
                label="Regions",
                options=fields.counts(2, len(MEANS)),
                value=len(params.means),
                move=with_regions,
                kind="switch",
            )
            names = fields.box(params, "names", placeholder="One for each region")
            shown += [fields.menu(params, "map"), names]
            settings.append(regions)
        bells = [fields.box(params, name) for name in ("means", "sds")]
        bars = fields.box(params, BARS[self.selected], placeholder="A bell")
        bars = replace(bars, label=f"Bars of {short_names(self.names(), 20)[self.selected]}")
        others = [fields.box(params, name) for name in ("probe", "seed")]
        return Toolbar(fields=shown, settings=[*settings, *bells, bars, *others])
