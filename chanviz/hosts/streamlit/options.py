"""What a link says about the page around a scene: a tour's stop, presenting, and hidden parts."""

from urllib.parse import urlencode

from pydantic import Field

from chanviz.engine.links import link_settings, to_settings
from chanviz.engine.params import Keys, Parameters, Settings

PARTS = {
    "menu": ("The menu of lessons", '[data-testid="stHeader"], .st-key-onward'),
    "tools": ("Tour, Pin, Sweep and the other tools", '[class*="st-key-tool-"]'),
    "reset": ("Reset", ".st-key-reset"),
    "heading": ("The heading", ".st-key-heading"),
    "toolbar": ("The whole toolbar", ".cv-toolbar, .st-key-files"),
    "settings": ("More settings", ".cv-more"),
    "panels": ("The choice of panels", ".cv-panel-menu, .cv-enlarge"),
    "formula": ("The main formula", ".cv-main-formula"),
    "handles": ("All handles", ".cv-handle, .cv-brush"),
    "sliders": ("All sliders", ".cv-sliders"),
    "buttons": ("All buttons", ".cv-buttons"),
    "headlines": ("The headline numbers", ".cv-headlines"),
    "downloads": ("The download arrows", ".cv-download"),
    "explanation": (
        "The formulas and the explanation below",
        ".cv-formulas, .cv-below, .st-key-explanation",
    ),
}


NO_TOUR = {"tour": 0, "own_tour": 0, "course": "", "stop": 0}


class PageOptions(Settings):
    """Stops are counted from 1: `tour` in the lesson's tour, `own_tour` in the viewer's, and
    `stop` in the tour of the course whose file is called `course`."""

    tour: int = Field(default=0, ge=0, le=200)
    own_tour: int = Field(default=0, ge=0, le=200)
    course: str = Field(default="", max_length=255)
    stop: int = Field(default=0, ge=0, le=200)
    present: bool = False
    controls: bool = False  # the toolbar, while presenting
    hide: Keys = Field(default=(), max_length=60)


def query_of(params: Parameters, options: PageOptions) -> str:
    return urlencode(link_settings(params) | to_settings(options), safe=",")


def hidden_parts(options: PageOptions) -> set[str]:
    hidden = set(options.hide)
    if options.present:
        hidden |= (
            {"menu", "explanation"} if options.controls else {"menu", "explanation", "toolbar"}
        )
    return hidden


def style_sheet(options: PageOptions, *, is_concealed: bool, is_slide: bool) -> str:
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
    if is_concealed:
        selectors.append(".cv-download, .cv-below")
    rules = [f"{each} {{ display: none !important; }}" for each in selectors + wrappers]
    if is_slide:  # the stage stays, since it keeps the address and hears the presenter's keys
        rules.append(".cv-stage { height: 0; overflow: hidden; visibility: hidden; }")
    if "menu" in hidden:
        rules.append(":root { --page-top: 0.6rem; --page-bottom: 0; }")
    if "menu" in hidden and "tools" not in hidden and not options.present:
        rules.append(".st-key-tools { position: static !important; }")
    return f"<style>{' '.join(rules)}</style>"


def _named(name: str) -> str:
    return f'[data-handle="{name}"], [data-control="{name}"]'
