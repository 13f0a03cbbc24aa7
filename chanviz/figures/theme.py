"""Colours and type, in light and dark."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from PIL import ImageColor

# Okabe and Ito's colour-blind-safe set, with a blue light enough for the dark theme.
# A class keeps its colour and its symbol everywhere.
CLASS_COLOURS = (
    "#1580c4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#f0e442", "#8c8c8c",
)  # fmt: skip
# For a classifier, whose classes are also written in their colours, and where grey means reject.
# So many colours cannot all be told apart: the symbols and names must help.
TWELVE_COLOURS = (
    *CLASS_COLOURS[:6], "#8c5fd6", "#8a9a1c", "#d6295a", "#9c6b5e", "#12aab0", "#d94fd5",
)  # fmt: skip
MOST_LISTED = 6  # more classes than these get denser tables and keys, and no slider each
CLASS_SYMBOLS = (
    "circle", "square", "diamond", "triangle-up", "cross", "x", "star", "hexagon",
    "triangle-down", "bowtie", "triangle-left", "hourglass",
)  # fmt: skip

# Fonts that are installed, not loaded by the page, so that an export looks like the screen.
FONT = "'Helvetica Neue', Helvetica, Arial, 'Liberation Sans', sans-serif"


@dataclass(frozen=True, eq=False)
class Scales:
    """The ranges of axes and colours that a series of pictures shares, by name."""

    spans: dict[Hashable, tuple[float, float]] = field(default_factory=dict)
    holds_places: bool = True  # false where handles rely on a picture's own coordinates

    def copy(self) -> "Scales":
        return Scales(dict(self.spans), self.holds_places)

    def widened(self, name: Hashable, low: float, high: float) -> tuple[float, float]:
        known_low, known_high = self.spans.get(name, (low, high))
        self.spans[name] = min(low, known_low), max(high, known_high)
        return self.spans[name]


@dataclass(frozen=True)
class Theme:
    """With `scales`, drawing a series once widens them to fit; drawn again, it keeps them fixed."""

    paper: str
    ink: str
    muted: str
    grid: str
    accent: str
    scales: Scales | None = None

    def span(self, name: Hashable, low: float, high: float) -> tuple[float, float]:
        """The range to draw a quantity on, which in this picture runs from `low` to `high`."""
        is_held = self.scales and self.scales.holds_places
        return self.key_span(name, low, high) if is_held else (low, high)

    def key_span(self, name: Hashable, low: float, high: float) -> tuple[float, float]:
        """The same for a range that moves no point: of colours, marker sizes or Plotly's axes."""
        return self.scales.widened(name, low, high) if self.scales else (low, high)


LIGHT = Theme(paper="#ffffff", ink="#1d2433", muted="#5f6878", grid="#e3e6ec", accent="#5b4bc4")
DARK = Theme(paper="#12151c", ink="#e9ecf2", muted="#a0a9b8", grid="#2b313d", accent="#a79bf5")


def bin_colours(n_bins: int) -> tuple[str, ...]:
    """A colour for each bin, or one for all when there are more bins than distinct colours."""
    return CLASS_COLOURS[:n_bins] if n_bins <= len(CLASS_COLOURS) else CLASS_COLOURS[:1] * n_bins


def decision_colours(n_classes: int) -> tuple[str, ...]:
    """The classes' colours, then grey for reject."""
    return (*TWELVE_COLOURS[:n_classes], CLASS_COLOURS[-1])


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = ImageColor.getrgb(colour)[:3]
    return f"rgba({red},{green},{blue},{opacity})"
