"""An opened image file, whose pages are decoded one at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from numpy.typing import NDArray

from chanviz.files.images.pixels import Geometry, Image
from chanviz.files.images.turns import Turn
from chanviz.files.source import RefusalError


@dataclass(frozen=True, eq=False)
class Storage:
    """How a file stores its volume: the turn from the slices as shown, and a NIfTI header.

    The header has the shape and the position, and no text.
    """

    turn: Turn
    header: Any


@dataclass(frozen=True, eq=False)
class Stack:
    """What each format's reader returns.

    A file opened as a map may have a `palette`, [index, RGB]; its pages then hold indices.
    `along` is for volumes: it cuts the same voxels into pages that face the given direction, or
    for None into the pages that are quickest to read in turn. `as_slices` is for a file that
    does not say whether its planes are colours or slices: it reads them as slices.

    The rest serves those who read every page. `loaded` gives the same pages from memory, and
    `with_axes` those of an array whose axes the caller names. With `times_are_bands`, the volumes
    of a series are bands of one volume. `volume_notes` hold for the whole and not for a page.
    """

    n_pages: int
    decode: Callable[[int], Image]
    geometry: Callable[[int], Geometry] | None = None
    default_page: int = 0
    palette: NDArray[Any] | None = None
    is_lossy: bool = False
    along: Callable[[NDArray[Any] | None], "Stack"] | None = None
    as_slices: Callable[[], "Stack"] | None = None
    loaded: Callable[[], "Stack"] | None = None
    with_axes: Callable[[str], "Stack"] | None = None
    times_are_bands: bool = False
    volume_notes: tuple[str, ...] = ()
    storage: Callable[[], Storage] | None = None

    def place(self, page: int) -> Geometry:
        return self.geometry(page) if self.geometry else Geometry(page, self.n_pages)

    def read(self, page: int | None) -> Image:
        if page is not None and page >= self.n_pages:
            raise RefusalError(
                f"page must be below {self.n_pages}, the number of pages; got {page}"
            )
        page = self.default_page if page is None else int(page)
        geometry = self.geometry(page) if self.geometry else None
        return replace(self.decode(page), n_pages=self.n_pages, page=page, geometry=geometry)

    def __iter__(self) -> Iterator[Image]:
        """Every pixel of the file once, in pages of any direction."""
        stack = self.along(None) if self.along else self
        return map(stack.decode, range(stack.n_pages))
