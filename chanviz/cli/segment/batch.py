"""The work of `chanviz segment`: each image in turn, whatever becomes of the others."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import click

from chanviz.cli.errors import FAILURES, explained_errors, message
from chanviz.cli.segment.inputs import Input, Note, Reading, describe, inputs_of, inside_of
from chanviz.cli.segment.outputs import Outputs
from chanviz.files.images.pixels import unit_named
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.region_files import Format, usual_format, with_slice
from chanviz.files.writing import check_writable, write_whole
from chanviz.maths.segmentation import methods
from chanviz.maths.segmentation.model import Progress

_STEPS = 100  # of the progress bar, for each image
_GAINS = {"auto": None, "on": True, "off": False}


@dataclass(frozen=True)
class Batch:
    """The command's options."""

    images: tuple[Path, ...]
    regions: int
    names: str
    out: Path
    method: Any
    gain: str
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
        helpers = [self.mask] if self.mask else []
        inputs = inputs_of(self.images, self.series, helpers, join=not self.part)
        jobs = [inputs] if self.as_bands else [[each] for each in inputs]
        outputs = Outputs(
            self.out,
            [*self.images, *(each.path for each in inputs), *helpers],
            n_masks=self.regions if self.masks else 0,
            statistics=self.statistics,
            names=_names(self.names, self.regions),
        )
        stems = [outputs.free_stem(self._stem(job[0])) for job in jobs]

        n_failed, is_hidden = 0, not sys.stderr.isatty()
        with click.progressbar(length=_STEPS * len(jobs), file=sys.stderr, hidden=is_hidden) as bar:

            def advance(n_done: int, share: float) -> None:
                bar.update(int(_STEPS * (n_done + share)) - bar.pos)

            for n_done, (job, stem) in enumerate(zip(jobs, stems, strict=True)):
                try:
                    self._write(job, stem, outputs, partial(advance, n_done))
                except FAILURES as error:
                    n_failed += 1
                    _say(message(error, job[0].path))
                advance(n_done, 1)
        if n_failed:
            raise click.ClickException(f"{n_failed} of {len(jobs)} images failed")

    def _check_options(self) -> None:
        faults = {
            "--invert-mask needs --mask": self.invert_mask and not self.mask,
            "--gain on needs --method gain or potts": (
                self.gain == "on" and self.method not in ("gain", "potts")
            ),
            "--unit needs --spacing": self.unit and not self.spacing,
            "--part does not go with --bands, --time, --series or --axes": (
                self.part and (self.bands or self.time or self.series or self.axes)
            ),
        }
        for text, is_fault in faults.items():
            if is_fault:
                raise click.UsageError(text)

    def _stem(self, first: Input) -> str:
        return f"{first.stem}-time-{self.time}" if self.time else first.stem

    def _write(self, job: Sequence[Input], stem: str, outputs: Outputs, progress: Progress) -> None:
        def note(text: str) -> None:
            _say(f"{job[0].path}: {text}")

        unit = unit_named(self.unit or "")
        volume = Reading(self.part, self.time, self.bands, self.axes, self.spacing, unit).volume(
            job
        )
        describe(volume, note)
        if self.part and volume.image(0).n_pages > 1:
            stem = outputs.free_stem(with_slice(stem, volume.image(0)))
        kind = self._format(volume)
        writers = outputs.writers(stem, volume, kind)
        for target in writers:
            check_writable(target)

        result = self._segmented(volume, note, progress)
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

    def _segmented(self, volume: Volume, note: Note, progress: Progress) -> methods.Segmentation:
        inside = inside_of(
            volume,
            self.mask,
            invert_mask=self.invert_mask,
            ignore_background=self.ignore_background,
            note=note,
        )
        result = methods.segment(
            volume.pixels,
            self.regions,
            inside,
            band_axis=volume.band_axis,
            spacing=volume.pixel_spacing,
            method=self.method,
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
