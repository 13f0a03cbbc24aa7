"""The work of `chanviz segment`: each image in turn, whatever becomes of the others."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from chanviz.cli.errors import FAILURES, explained_errors, message
from chanviz.cli.segment.inputs import Input, Note, Reading, describe, inputs_of, inside_of
from chanviz.cli.segment.models import applied, read_strokes
from chanviz.cli.segment.outputs import Outputs, identities
from chanviz.files.images.pixels import unit_named
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.region_files import Format, usual_format, with_slice
from chanviz.files.texture_models import model_bytes, read_model
from chanviz.files.writing import check_writable, write_whole
from chanviz.maths.arrays import Bools, RegionMap
from chanviz.maths.segmentation import methods
from chanviz.maths.segmentation.model import Progress, RegionModel, Segmentation

_STEPS = 100  # of the progress bar, for each image
_GAINS = {"auto": None, "on": True, "off": False}


@dataclass(frozen=True, eq=False)
class _Plan:
    """The regions to find. Without a `model`, each image gets its own."""

    n_regions: int
    names: Sequence[str]
    model: RegionModel | None = None
    strokes: RegionMap | None = None


@dataclass(frozen=True)
class Batch:
    """The command's options."""

    images: tuple[Path, ...]
    regions: int | None
    names: str
    out: Path
    method: Any
    gain: str
    strokes: Path | None
    save_model: Path | None
    model: Path | None
    mask: Path | None
    invert_mask: bool
    ignore_background: bool
    as_bands: bool
    bands: tuple[int, ...]
    time: int | None
    series: tuple[int, ...]
    part: int | None
    axes: str | None
    spacing: tuple[float, ...]
    unit: str | None
    kind: Format | None
    masks: bool
    statistics: bool

    def run(self) -> None:
        self._check_options()
        helpers = [path for path in (self.mask, self.strokes, self.model) if path]
        inputs = inputs_of(self.images, self.series, helpers, join=not self.part)
        jobs = [inputs] if self.as_bands else [[each] for each in inputs]
        given = [
            *self.images,
            *(path for each in inputs for path in (each.path, *each.slices)),
            *helpers,
        ]
        with explained_errors():
            plan = self._plan(jobs[0], given)
        outputs = Outputs(
            self.out,
            [*given, *filter(None, [self.save_model])],
            n_masks=plan.n_regions if self.masks else 0,
            statistics=self.statistics,
            names=plan.names,
        )
        stems = [outputs.free_stem(self._stem(job[0])) for job in jobs]

        n_failed, is_hidden = 0, not sys.stderr.isatty()
        with click.progressbar(length=_STEPS * len(jobs), file=sys.stderr, hidden=is_hidden) as bar:

            def advance(n_done: int, share: float) -> None:
                bar.update(int(_STEPS * (n_done + share)) - bar.pos)

            for n_done, (job, stem) in enumerate(zip(jobs, stems, strict=True)):
                try:
                    self._write(job, stem, outputs, plan, partial(advance, n_done))
                except FAILURES as error:
                    n_failed += 1
                    _say(message(error, job[0].path))
                plan = replace(plan, strokes=None)  # They were painted on the first image.
                advance(n_done, 1)
        if n_failed:
            raise click.ClickException(f"{n_failed} of {len(jobs)} images failed")

    def _check_options(self) -> None:
        has_model = self.strokes or self.model
        faults = {
            "give --regions, --strokes or --model": not (self.regions or has_model),
            "--strokes does not go with --model": self.strokes and self.model,
            "--save-model needs --strokes": self.save_model and not self.strokes,
            "--method and --gain do not go with --strokes or --model": (
                has_model and (self.method or self.gain != "auto")
            ),
            "--invert-mask needs --mask": self.invert_mask and not self.mask,
            "--gain on needs --method gain or potts": (
                self.gain == "on" and self.method in ("otsu", "mixture")
            ),
            "--unit needs --spacing": self.unit and not self.spacing,
            "--part does not go with --bands, --time, --series or --axes": (
                self.part and (self.bands or self.time or self.series or self.axes)
            ),
        }
        for text, is_fault in faults.items():
            if is_fault:
                raise click.UsageError(text)

    def _plan(self, first: Sequence[Input], given: Sequence[Path]) -> _Plan:
        if self.strokes:
            return self._learned(self.strokes, first, given)
        if not self.model:
            assert self.regions
            return _Plan(self.regions, _names(self.names, self.regions))
        try:
            model = read_model(self.model)
        except ValueError as error:
            raise ValueError(message(error, self.model)) from None
        if self.regions not in (None, model.n_regions):
            raise click.UsageError(f"the model has {model.n_regions} regions; leave out --regions")
        return _Plan(model.n_regions, _names(self.names, model.n_regions) or model.names, model)

    def _learned(self, path: Path, first: Sequence[Input], given: Sequence[Path]) -> _Plan:
        if self.save_model:
            if any(identities(self.save_model) & identities(each) for each in given):
                raise click.UsageError("--save-model would replace an input")
            check_writable(self.save_model)
        try:
            volume = self._volume(first)
            strokes, n_regions = read_strokes(path, volume, self.regions)
            names = _names(self.names, n_regions)
            model = methods.fit_regions(
                volume.pixels,
                n_regions,
                self._inside(volume, note=lambda _: None),
                band_axis=volume.band_axis,
                spacing=volume.pixel_spacing,
                strokes=strokes,
            )
        except ValueError as error:
            raise ValueError(message(error, first[0].path)) from None
        if self.save_model:
            write_whole({self.save_model: model_bytes(model, names)})
            _say(self.save_model, is_result=True)
        return _Plan(n_regions, names, model, strokes)

    def _volume(self, job: Sequence[Input]) -> Volume:
        unit = unit_named(self.unit or "")
        return Reading(self.part, self.time, self.bands, self.axes, self.spacing, unit).volume(job)

    def _stem(self, first: Input) -> str:
        return f"{first.stem}-time-{self.time}" if self.time else first.stem

    def _write(
        self, job: Sequence[Input], stem: str, outputs: Outputs, plan: _Plan, progress: Progress
    ) -> None:
        def note(text: str) -> None:
            _say(f"{job[0].path}: {text}")

        volume = self._volume(job)
        describe(volume, note)
        if self.part and volume.image(0).n_pages > 1:
            stem = outputs.free_stem(with_slice(stem, volume.image(0)))
        kind = self._format(volume)
        writers = outputs.writers(stem, volume, kind)
        for target in writers:
            check_writable(target)

        result = self._segmented(volume, plan, note, progress)
        files = {target: write(result) for target, write in writers.items()}
        outdated = outputs.outdated(stem, files, volume, kind)
        write_whole(files, remove=outdated)
        for written in files:
            _say(written, is_result=True)
        for removed in outdated:
            _say(f"{removed}: removed, as it belonged to the map that was replaced")

    def _format(self, volume: Volume) -> Format:
        if self.kind == "png" and volume.n_slices > 1:
            raise ValueError("a PNG holds one slice; choose one with --part, or another --format")
        if self.kind == "nifti" and not volume.is_even:
            raise ValueError("NIfTI cannot hold unevenly spaced slices; use --format tiff")
        return self.kind or usual_format(volume)

    def _inside(self, volume: Volume, note: Note) -> Bools:
        return inside_of(
            volume,
            self.mask,
            invert_mask=self.invert_mask,
            ignore_background=self.ignore_background,
            note=note,
        )

    def _segmented(
        self, volume: Volume, plan: _Plan, note: Note, progress: Progress
    ) -> Segmentation:
        inside = self._inside(volume, note)
        if plan.model:
            return applied(
                plan.model, volume, inside, strokes=plan.strokes, note=note, progress=progress
            )
        result = methods.segment(
            volume.pixels,
            plan.n_regions,
            inside,
            band_axis=volume.band_axis,
            spacing=volume.pixel_spacing,
            method=self.method or "potts",
            gain=_GAINS[self.gain],
            progress=progress,
        )
        if strays := result.model.strays:
            note(f"hot or dead pixels left out of the fit: {strays.count:,}")
        return result


def _say(text: object, is_result: bool = False) -> None:
    click.echo("\r\033[K" if sys.stderr.isatty() else "", nl=False, err=True)  # wipes the bar
    click.echo(text, err=not is_result)


def _names(text: str, n_regions: int) -> Sequence[str]:
    """One for each region, or none. With fewer or more they could land on the wrong regions."""
    if not text:
        return ()
    from chanviz.engine.names import Names
    from chanviz.engine.params import Settings, validated

    class Option(Settings):
        names: Names

    with explained_errors():
        names = validated(Option, {"names": text}).names
    if len(names) != n_regions:
        raise click.UsageError(f"--names needs {n_regions} names, one a region; got {len(names)}")
    return names
