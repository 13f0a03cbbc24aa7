"""A folder of published tours with an index, for any static host."""

import html
from collections.abc import Mapping
from urllib.parse import quote

from chanviz.engine.tours.tour import Tour
from chanviz.files.figure_files import plotly_script
from chanviz.hosts.published.documents import document
from chanviz.hosts.published.page import PLOTLY_FILE, Page
from chanviz.paths import ASSETS

INDEX = "index"


def site_files(title: str, tours: Mapping[str, tuple[Tour, Page]]) -> dict[str, bytes]:
    """By file name. `tours` are by the name of their page, without its ending."""
    found = {f"{name}.html": page.html(has_plotly_beside=True) for name, (_, page) in tours.items()}
    cards = []
    for name, (tour, _) in tours.items():
        lesson = next((stop.scene.lesson.name for stop in tour.stops if stop.scene), None)
        pictures = [f"{lesson}-{look}.png" for look in ("light", "dark")] if lesson else []
        found |= {each: (ASSETS / "gallery" / each).read_bytes() for each in pictures}
        cards.append(_card(f"{quote(name)}.html", tour, pictures))
    body = f'<main><h1>{html.escape(title)}</h1><div class="cards">{"".join(cards)}</div></main>'
    return found | {PLOTLY_FILE: plotly_script(), f"{INDEX}.html": document(title, body)}


def _card(address: str, tour: Tour, pictures: list[str]) -> str:
    picture = ""
    if pictures:
        light, dark = pictures
        picture = (
            f'<picture><source srcset="{dark}" media="(prefers-color-scheme: dark)">'
            f'<img src="{light}" alt=""></picture>'
        )
    steps = "".join(
        f'<li><a href="{address}#step-{stop.step}">'
        f"{html.escape(stop.title) or f'Step {stop.step}'}</a></li>"
        for stop in tour.steps.values()
    )
    heading = f"<h2>{html.escape(tour.title) or 'Tour'}</h2>"
    return f'<section><a href="{address}">{picture}{heading}</a><ol>{steps}</ol></section>\n'
