"""What the command's paths stand for, and reading each of those things."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from chanviz.files import join_bands, read_image, read_mask, read_volume
from chanviz.files.images.reader import dicom_series, is_dicom
from chanviz.files.images.volumes.assembly import volume_of
from chanviz.files.images.volumes.volume import Volume
from chanviz.files.source import files_in
from chanviz.maths.arrays import Bools
from chanviz.maths.background import foreground
from chanviz.maths.reprs import counted

Note = Callable[[str], None]

_IMAGE = re.compile(
    r"\.(png|jpe?g|webp|bmp|gif|p[bgp]m|tiff?|btf|npy|nii|mg[hz]|dcm)(\.gz)?$", re.I
)
_RESULT = re.compile(r"-(regions|region-[0-9]+(-.+)?)\.(png|tif|nii\.gz)$")


@dataclass(frozen=True)
class Input:
    """One picture or volume. Messages and results are named after `path`, which the user gave."""

    path: Path
    slices: tuple[Path, ...] = ()  # the files of a DICOM series, if they were given one by one
    series: int | None = None  # counted from 1

    @property
    def stem(self) -> str:
        if self.path.is_dir():
            own = self.path.resolve().name
        else:
            own = Path(self.path.name.removesuffix(".gz")).stem
        return f"{own}-series-{self.series}" if self.series else own


@dataclass(frozen=True)
class Reading:
    """The options that say how to read. Their numbers count from 1."""

    part: int | None
    time: int | None
    bands: tuple[int, ...]
    axes: str | None
    spacing: tuple[float, ...]
    unit: str | None

    def volume(self, inputs: Sequence[Input]) -> Volume:
        """Several inputs are the bands of one volume."""
        volume = self._read(inputs[0])
        for each in inputs[1:]:
            try:
                volume = join_bands([volume, self._read(each)])
            except ValueError as error:
                raise ValueError(f"{each.path} cannot be one of its bands: {error}") from None
        return self._with_spacing(volume) if self.spacing else volume

    def _read(self, given: Input) -> Volume:
        if self.part:
            return volume_of(read_image(given.path, self.part - 1))
        return read_volume(
            given.slices or given.path,
            bands=[band - 1 for band in self.bands] or None,
            time=self.time - 1 if self.time else None,
            series=given.series - 1 if given.series else None,
            axes=self.axes,
        )

    def _with_spacing(self, volume: Volume) -> Volume:
        if volume.affine is not None:
            raise ValueError("--spacing is not for a DICOM, NIfTI or MGZ file")
        if len(self.spacing) != len(volume.pixel_spacing):
            wanted = "slices, rows and columns" if volume.n_slices > 1 else "rows and columns"
            raise ValueError(f"--spacing needs the distances between {wanted}")
        depth, height, width = (self.spacing[-1], *self.spacing)[-3:]
        return replace(volume, spacing=(depth, height, width), unit=self.unit or "")


def inputs_of(
    paths: Sequence[Path], series: Sequence[int], skipped: Sequence[Path], join: bool
) -> list[Input]:
    """A folder is a DICOM series or stands for its images. With `join`, slices become a scan."""
    found = [each for path in paths for each in _in_folder(path, skipped) or [path]]
    scans = {path: tuple(scan) for scan in (_scans(found) if join else []) for path in scan}
    inputs = [
        Input(scans[path][0], scans[path]) if path in scans else Input(path) for path in found
    ]
    numbers: Sequence[int | None] = series or [None]
    return list(dict.fromkeys(replace(each, series=k) for each in inputs for k in numbers))


def _in_folder(folder: Path, skipped: Sequence[Path]) -> list[Path]:
    """Its own images, without results and masks. None if it is a series, or no folder."""
    if not folder.is_dir():
        return []
    with suppress(ValueError):  # Reading the folder will say what is wrong.
        files = files_in(folder)
        if not dicom_series(files):
            left_out = {path.resolve() for path in skipped}
            return [
                path
                for path in files
                if path.parent == folder and path.resolve() not in left_out
                if (_IMAGE.search(path.name) or is_dicom(path)) and not _RESULT.search(path.name)
            ]
    return []


def _scans(paths: Sequence[Path]) -> list[list[Path]]:
    with suppress(ValueError):  # Reading each file will say what is wrong.
        return dicom_series(paths)
    return []


def describe(volume: Volume, note: Note) -> None:
    """Says how a file was understood, unless it is a plain picture."""
    n_slices, height, width = volume.mask.shape
    if n_slices > 1 or (len(volume.bands) > 1 and not volume.is_colour):
        sizes = " × ".join(f"{size:.4g}" for size in volume.pixel_spacing[::-1])
        note(
            f"{counted(n_slices, 'slice')} of {width} × {height}, "
            f"{counted(len(volume.bands), 'band')}"
            + (f", {sizes} {volume.unit}" if volume.unit else "")
        )
    for each in volume.notes:
        note(each)


def inside_of(
    volume: Volume,
    mask: Path | None,
    *,
    invert_mask: bool,
    ignore_background: bool,
    note: Note,
) -> Bools:
    """The pixels to segment. Those left out are counted, by cause."""
    noun = "voxels" if volume.n_slices > 1 else "pixels"

    def without(before: Bools, kept: Bools, cause: str) -> Bools:
        note(f"{cause} leaves out {(before & ~kept).sum():,} of {before.size:,} {noun}")
        return before & kept

    inside = volume.inside
    if mask:
        try:
            marked = read_mask(mask, like=volume).reshape(inside.shape)
        except ValueError as error:
            raise ValueError(f"{mask} cannot be its mask: {error}") from None
        inside = without(inside, ~marked if invert_mask else marked, "the mask")
    if ignore_background:
        kept = foreground(volume.pixels, inside, band_axis=volume.band_axis)
        inside = without(inside, kept, "--ignore-background")
    return inside
