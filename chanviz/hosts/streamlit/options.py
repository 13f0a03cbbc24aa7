"""What a link says about the page around a scene: a tour's stop, presenting, and hidden parts."""

from typing import Annotated

from pydantic import BaseModel, Field

from chanviz.engine.params import CONFIG, Commas

PARTS = {
    "menu": ("The menu of lessons", '[data-testid="stHeader"], .st-key-onward'),
    "tools": ("Tour, Pin, Sweep and the other tools", '[class*="st-key-tool-"]'),
    "reset": ("Reset", ".st-key-reset"),
    "heading": ("The heading", ".st-key-heading"),
    "toolbar": ("The whole toolbar", ".st-key-toolbar"),
    "handles": ("All handles", ".cv-handle, .cv-brush"),
    "sliders": ("All sliders", ".cv-sliders"),
    "buttons": ("All buttons", ".cv-buttons"),
    "headlines": ("The headline numbers", ".cv-headlines"),
    "downloads": ("The download arrows", ".cv-download"),
    "explanation": ("The explanation", ".st-key-explanation"),
}

_Name = Annotated[str, Field(pattern=r"^[a-z0-9_-]+$", max_length=40)]


class PageOptions(BaseModel):
    """`tour` is a stop of the lesson's tour and `own_tour` one of the viewer's, counted from 1."""

    model_config = CONFIG

    tour: int = Field(default=0, ge=0, le=200)
    own_tour: int = Field(default=0, ge=0, le=200)
    present: bool = False
    controls: bool = False  # the toolbar, while presenting
    hide: Annotated[tuple[_Name, ...], Field(max_length=60), Commas] = ()


def style_sheet(lesson: str, options: PageOptions, hides_toolbar: bool) -> str:
    """A name in `hide` is one of PARTS, or that of a widget or of a control on the stage."""
    hidden = {*options.hide, *["toolbar"] * hides_toolbar}
    if options.present:
        hidden |= {"menu", "explanation", *["toolbar"] * (not options.controls)}
    selectors = [
        PARTS[name][1]
        if name in PARTS
        else f'[class*="st-key-{lesson}-{name}--"], .cv-slider:has([data-handle="{name}"]), '
        f'[data-handle="{name}"], [data-button="{name}"], [data-brush="{name}"]'
        for name in sorted(hidden)
    ]
    wrappers = [
        f'[data-testid="stLayoutWrapper"]:has(> :is({PARTS[name][1]}))'
        for name in sorted(hidden & {"heading", "toolbar", "explanation"})
    ]
    rules = [f"{each} {{ display: none !important; }}" for each in selectors + wrappers]
    if "menu" in hidden:
        rules.append(":root { --page-top: 0.6rem; --page-bottom: 0; --stage-most: 100vh; }")
    if "menu" in hidden and "tools" not in hidden and not options.present:
        rules.append(".st-key-tools { position: static !important; }")
    return f"<style>{' '.join(rules)}</style>"
