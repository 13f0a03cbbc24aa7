"""What a link says about the page around a scene: a tour's stop, presenting, and hidden parts."""

from typing import Annotated
from urllib.parse import urlencode

from pydantic import Field

from chanviz.engine.links import to_settings
from chanviz.engine.params import Commas, Parameters, as_text

PARTS = {
    "menu": ("The menu of lessons", '[data-testid="stHeader"], .st-key-onward'),
    "tools": ("Tour, Pin, Sweep and the other tools", '[class*="st-key-tool-"]'),
    "reset": ("Reset", ".st-key-reset"),
    "heading": ("The heading", ".st-key-heading"),
    "toolbar": ("The whole toolbar", ".cv-toolbar, .st-key-files"),
    "settings": ("More settings", ".cv-more"),
    "handles": ("All handles", ".cv-handle, .cv-brush"),
    "sliders": ("All sliders", ".cv-sliders"),
    "buttons": ("All buttons", ".cv-buttons"),
    "headlines": ("The headline numbers", ".cv-headlines"),
    "downloads": ("The download arrows", ".cv-download"),
    "explanation": ("The formulas and the explanation", ".cv-formulas, .st-key-explanation"),
}

_Name = Annotated[str, Field(pattern=r"^[a-z0-9_-]+$", max_length=40)]


class PageOptions(Parameters):
    """`tour` is a stop of the lesson's tour and `own_tour` one of the viewer's, counted from 1."""

    tour: int = Field(default=0, ge=0, le=200)
    own_tour: int = Field(default=0, ge=0, le=200)
    present: bool = False
    controls: bool = False  # the toolbar, while presenting
    hide: Annotated[tuple[_Name, ...], Field(max_length=60), Commas] = ()


def query_of(params: Parameters, options: PageOptions) -> str:
    settings = to_settings(params)
    if options.tour and not settings:  # or the link would stand for the tour's own scene
        settings = {name: as_text(value) for name, value in list(params)[:1]}
    return urlencode(settings | to_settings(options), safe=",")


def hidden_parts(options: PageOptions) -> set[str]:
    hidden = set(options.hide)
    if options.present:
        hidden |= (
            {"menu", "explanation"} if options.controls else {"menu", "explanation", "toolbar"}
        )
    return hidden


def style_sheet(options: PageOptions) -> str:
    """A name in `hide` is one of PARTS, or that of a control or of an upload button."""
    hidden = hidden_parts(options)
    selectors = [
        PARTS[name][1]
        if name in PARTS
        else f'[class*="st-key-{name}--"], :is(.cv-slider, .cv-field):has({_named(name)}), '
        + _named(name)
        for name in sorted(hidden)
    ]
    wrappers = [
        f'[data-testid="stLayoutWrapper"]:has(> :is({PARTS[name][1]}))'
        for name in sorted(hidden & {"heading", "toolbar", "explanation"})
    ]
    rules = [f"{each} {{ display: none !important; }}" for each in selectors + wrappers]
    if "menu" in hidden:
        rules.append(":root { --page-top: 0.6rem; --page-bottom: 0; }")
    if "menu" in hidden and "tools" not in hidden and not options.present:
        rules.append(".st-key-tools { position: static !important; }")
    return f"<style>{' '.join(rules)}</style>"


def _named(name: str) -> str:
    return f'[data-handle="{name}"], [data-control="{name}"]'
