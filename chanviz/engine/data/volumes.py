"""An upload taken whole, with all its slices and bands."""

from dataclasses import replace

from chanviz import files
from chanviz.files.images.volumes.packed import is_packed, unpacked
from chanviz.files.images.volumes.volume import Volume

MOST_VOXELS = 40_000_000  # times bands; a page decides them all again after each change


def has_parts(image: files.Image) -> bool:
    """Whether its file has further slices or bands. Times and series are neither."""
    place = image.geometry
    return (place.n_slices * place.n_bands if place else image.n_pages) > 1


def whole_volume(content: bytes, page: files.Image) -> Volume:
    """`page` is one of the file's, and tells its size before the others are decoded."""
    place = page.geometry
    _require_few(page.mask.size * (place.n_slices * place.n_bands if place else page.n_pages))
    volume = unpacked(content) if is_packed(content) else files.read_volume(content)
    _require_few(volume.mask.size if volume.is_colour else volume.voxels.size)
    return volume


def _require_few(n_voxels: int) -> None:
    if n_voxels > MOST_VOXELS:
        raise ValueError(
            f"it has {n_voxels:,} voxels in all its bands, and a lesson takes up to "
            f"{MOST_VOXELS:,}. The command chanviz segment takes more"
        )


def page_of(content: bytes, page: int | None) -> files.Image:
    """As `read_image`, which does not know packed volumes. A slice's bands follow one another."""
    if not is_packed(content):
        return files.read_image(content, page)
    volume = unpacked(content)
    n_bands = 1 if volume.is_colour else len(volume.bands)
    n_pages = volume.n_slices * n_bands
    page = volume.n_slices // 2 * n_bands if page is None else page
    if page >= n_pages:
        raise ValueError(f"page must be below {n_pages}, the number of pages; got {page}")
    index, band = divmod(page, n_bands)
    image = volume.image(index, None if volume.is_colour else band)
    assert image.geometry
    return replace(
        image,
        pixels=image.pixels.copy(),  # a view would keep every slice
        mask=image.mask.copy(),
        n_pages=n_pages,
        page=page,
        geometry=replace(image.geometry, band=band, n_bands=n_bands),
    )
