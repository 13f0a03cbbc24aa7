"""`chanviz publish`. It imports what it needs only when it runs."""

import sys
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from chanviz.cli.errors import explained_errors

if TYPE_CHECKING:
    from chanviz.engine.tours.tour import Tour
    from chanviz.hosts.published.page import Page

_PAGE_ENDINGS = (".html", ".htm")


@click.command()
@click.argument("sources", metavar="TOUR...", nargs=-1, required=True)
@click.option(
    "--out",
    required=True,
    type=click.Path(path_type=Path),
    metavar="PAGE.html|HANDOUT.pdf|FOLDER",
    help="One page with sliders, a handout with the answers at its end, or a site with an index.",
)
@click.option("--title", help="The title of a site, or of several tours in one file.")
def publish(sources: tuple[str, ...], out: Path, title: str | None) -> None:
    """Write tours for students who have no server.

    TOUR is a tour's file, or a lesson's name for the tour that comes with it.
    """
    from chanviz.engine.tours.tour import joined
    from chanviz.files.writing import check_writable, write_whole

    ending = "" if out.is_dir() else out.suffix.lower()
    if ending[1:].isalpha() and ending not in (*_PAGE_ENDINGS, ".pdf"):
        raise click.BadParameter("must end in .html or .pdf, or be a folder", param_hint="--out")
    with explained_errors():
        is_site = ending not in (*_PAGE_ENDINGS, ".pdf")
        check_writable(out / "index.html" if is_site else out)
        tours = {source: _read(source) for source in sources}
        for source, tour in tours.items():
            if tour.files:
                names = ", ".join(tour.files)
                click.echo(f"{source}: whoever gets {out} can see your data in {names}.", err=True)
        if is_site:
            files = {out / name: each for name, each in _site(tours, title or "Tours").items()}
        else:
            tour = joined(list(tours.values()), title)
            files = {out: _handout(tour) if ending == ".pdf" else _page(tour)}
        write_whole(files)
    click.echo(out / "index.html" if is_site else out)


def _read(source: str) -> "Tour":
    from chanviz.engine.data.datasets import MissingUploadError
    from chanviz.engine.tours.tour import naming, read_tour, tour_of
    from chanviz.files.source import read_bytes
    from chanviz.lessons import LESSONS

    if source in LESSONS:
        return tour_of(LESSONS[source])
    if not Path(source).is_file():
        raise ValueError(f"a tour must be a file, or one of {', '.join(LESSONS)}; got {source}")
    with naming(source):
        tour = read_tour(read_bytes(source), LESSONS, folder=Path(source).parent)
        for stop in tour.stops:
            try:
                _ = stop.scene and stop.live()
            except MissingUploadError:
                raise ValueError(
                    f"step {stop.step} was made with an uploaded file; put that file beside the "
                    'tour, and name it in the step, as in data = "table.csv"'
                ) from None
    return tour


def _page(tour: "Tour") -> bytes:
    from chanviz.hosts.published.page import Page

    page = Page.of_tour(tour)
    _record([page])
    return page.html()


def _site(tours: Mapping[str, "Tour"], title: str) -> dict[str, bytes]:
    from chanviz.engine.tours.tour import naming
    from chanviz.hosts.published.page import Page
    from chanviz.hosts.published.site import INDEX, site_files

    pages: dict[str, tuple[Tour, Page]] = {}
    for source, tour in tours.items():
        with naming(source):
            name = Path(source).stem
            if name.lower() in (INDEX, *map(str.lower, pages)):
                raise ValueError(f"the site already has a page {name}.html; rename this tour")
            pages[name] = tour, Page.of_tour(tour)
    _record([page for _, page in pages.values()])
    return site_files(title, pages)


def _record(pages: Sequence["Page"]) -> None:
    work, n_frames = chain(*(each.work for each in pages)), sum(each.n_frames for each in pages)
    with click.progressbar(work, n_frames, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        for _ in bar:
            pass


def _handout(tour: "Tour") -> bytes:
    from chanviz.engine.saving.printing import Printer
    from chanviz.files.renderer import printed
    from chanviz.hosts.published.handout import handout

    with Printer() as printer:
        page = handout(tour, printer)
    return printed(page)
