"""The classes' names in the plane or on a surface. Each lies wholly in its own decision region."""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.ndimage import minimum_filter

from chanviz.figures.marks import Trace, Window, labels
from chanviz.figures.plane import KeyEntry, key_entry
from chanviz.figures.text import plain, plain_names, short_names
from chanviz.figures.theme import MOST_LISTED, TWELVE_COLOURS, Theme
from chanviz.maths.arrays import Bools, Floats, Ints

# As shares of the plot on a phone, where they are largest.
_LETTER, _LINE, _HANDLE = 0.031, 0.06, 0.1
_LENGTHS = 20, 14, 9  # a name that finds no room is shortened
_KEY_LETTERS = 44
_GLYPHS = dict(zip(TWELVE_COLOURS, "●■◆▲✚✖★⬢▼⧓◀⧗", strict=True))  # the classes' symbols


def below(centres: Sequence[Floats], window: Window) -> list[Floats]:
    return [own - [0, (_LINE + _HANDLE) * 0.6 * window.height] for own in centres]


def on_far_rims(ellipses: Sequence[Floats], probe: Floats, window: Window) -> list[Floats]:
    """Just beyond each class's `ellipses` [m, n, 2], far from the other classes and the probe."""
    size, centres = np.array([window.width, window.height]), [own.mean(axis=1) for own in ellipses]
    spots = []
    for index, own in enumerate(ellipses):
        others = np.vstack([*centres[:index], *centres[index + 1 :], probe])
        gaps = (own[:, :, None] - others) / (size * [2, 1])  # a name is wider than it is high
        clearance = np.linalg.norm(gaps, axis=-1).min(axis=-1)
        rims = own[np.arange(len(own)), clearance.argmax(axis=1)]
        spots.append(rims + 0.2 * (rims - centres[index]))
    return spots


def in_own_regions(
    names: Sequence[str],
    wanted: Sequence[Floats],
    decided: Ints,
    window: Window,
    theme: Theme,
    *,
    taken: Iterable[Floats] = (),
    colours: Sequence[str] = TWELVE_COLOURS,
    scale: float = 1,
) -> tuple[list[Trace], list[KeyEntry]]:
    """Labels as near as can be to each class's `wanted` spots, and clear of the points `taken`.

    `decided` is a square raster over the window. A name without room gets an entry for the key.
    `scale` is the size of the text in the figure, compared with that on a phone.
    """
    n_pixels, corner = len(decided), window.at(0, 0)
    pixel = np.array([window.width, window.height]) / n_pixels
    is_free, grid = np.ones(decided.shape, dtype=bool), np.arange(n_pixels) + 0.5
    for column, row in ((point - corner) / pixel for point in taken):
        is_near = np.abs(grid - np.array([[row], [column]])) < scale * _HANDLE * n_pixels / 2
        is_free[np.ix_(*is_near)] = False

    traces, unnamed = [], []
    for index, texts in enumerate(zip(*(short_names(names, n) for n in _LENGTHS), strict=True)):
        is_own, spots = is_free & (decided == index), []
        for text in dict.fromkeys(texts):
            if len(room := _room(is_own, width=scale * _LETTER * len(text), height=scale * _LINE)):
                spots = [
                    corner + pixel * _nearest(room, (s - corner) / pixel) for s in wanted[index]
                ]
                break
        else:
            unnamed.append(index)
        written = [plain(text)] * len(spots)
        traces.append(
            labels(f"name {index}", spots, written, theme.ink, 15, bold=True, halo=theme.paper)
        )
    if len(_GLYPHS.keys() & colours[: len(names)]) > MOST_LISTED:  # reject does not count
        short = plain_names(names, _LENGTHS[0 if len(unnamed) <= 3 else -1])
        return traces, [
            key_entry(_GLYPHS.get(colours[k], "█"), short[k], colours[k]) for k in unnamed
        ]
    short = plain_names(names, _KEY_LETTERS // max(len(unnamed), 2) - 3)
    return traces, [key_entry("●", short[index], colours[index]) for index in unnamed]


def _room(is_own: Bools, width: float, height: float) -> Floats:
    """The centres (column, row) of the pixels on which a box of this size is wholly inside."""
    size = 1 + 2 * np.ceil(np.array([height, width]) * len(is_own) / 2 + 0.5).astype(int)
    return np.argwhere(minimum_filter(is_own, size, mode="constant"))[:, ::-1].astype(float) + 0.5


def _nearest(centres: Floats, spot: Floats) -> Floats:
    """The point of these pixels that is nearest to the spot."""
    centre = centres[((centres - spot) ** 2).sum(axis=1).argmin()]
    return spot.clip(centre - 0.5, centre + 0.5)
