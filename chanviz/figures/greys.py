"""A finished figure without colour. Classes differ in lightness, dashes, patterns and symbols."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import Image, ImageColor

from chanviz.figures.marks import Figure, Trace
from chanviz.figures.raster import Bytes, decoded, image_source
from chanviz.figures.regions import upscaled
from chanviz.figures.restyling import with_layout
from chanviz.figures.theme import CLASS_COLOURS, CLASS_SYMBOLS, TWELVE_COLOURS, Theme
from chanviz.maths.arrays import Bools, Floats, Ints

# The last class is grey already. Of the others, the first few lie furthest apart.
# A classifier's further six repeat the patterns, each with another lightness.
_CLASSES = np.array([*map(ImageColor.getrgb, (*CLASS_COLOURS[:-1], *TWELVE_COLOURS[6:]))])
_ON_LIGHT = np.array([56, 160, 108, 190, 128, 82, 216, 70, 176, 95, 40, 146, 20])
_ON_DARK = np.array([112, 226, 170, 250, 198, 88, 238, 140, 244, 155, 100, 212, 126])
_BROKEN = ("9px,4px", "2px,3px", "9px,3px,2px,3px", "16px,4px", "5px,5px", "2px,7px")
_DASHES = ("solid", *_BROKEN * 2)
_PATTERNS = ("", *"/\\-|x+" * 2)  # no dots, which would pass for data
_SYMBOLS = (*CLASS_SYMBOLS[:7], *CLASS_SYMBOLS[6:])
_N_PLAIN = 4  # classes that lightness alone tells apart in an opaque image

_LUMA = np.array([0.299, 0.587, 0.114])
_COLOUR = re.compile(r"#[0-9a-f]{6}\b|rgba\((\d+),(\d+),(\d+),([\d.e-]+)\)")
_SPAN = re.compile(r"(?<=<span style='color:)[^']*")
_STRIPES_ACROSS = 56
_SOLIDITY = 0.14  # the share that a pattern's lines cover
_SAME_HUE = np.cos(np.radians(5))


def in_greys(figure: Figure, is_dark: bool) -> Figure:
    """Dashes, patterns and symbols mark the classes only where they have no meaning yet."""
    levels, traces = _ON_DARK if is_dark else _ON_LIGHT, figure["data"]
    strokes = [each["line"] for each in traces if "dash" in each.get("line", {})]
    markers = [each["marker"] for each in traces if "marker" in each]
    has_dashes = any(s["dash"] != "solid" and _class_of(s["color"]) >= 0 for s in strokes)
    has_symbols = any(m["symbol"] != "circle" and _class_of(m["color"]) >= 0 for m in markers)
    has_patterns = any("fillpattern" in each for each in traces)

    def marked(trace: Trace) -> Trace:
        if "fillcolor" in trace:
            return trace if has_patterns else _patterned(trace, levels, is_dark)
        if "marker" in trace:
            return _outlined(trace, has_symbols)
        if "line" in trace and not has_dashes and (k := _class_of(trace["line"]["color"])) > 0:
            return {**trace, "line": {**trace["line"], "dash": _DASHES[k]}}
        return trace

    images = [
        {**image, "source": _grey_source(image["source"], levels, is_dark)}
        for image in figure["layout"]["images"]
    ]
    grey = _recoloured({**figure, "data": list(map(marked, traces))}, levels)
    return with_layout(grey, images=images)


def grey_theme(theme: Theme) -> Theme:
    """For the text that is added to grey figures."""
    return replace(theme, ink=_grey(theme.ink, _ON_LIGHT), muted=_grey(theme.muted, _ON_LIGHT))


def _parsed(colour: str) -> tuple[Ints, float]:
    if (found := _COLOUR.fullmatch(colour)) and found[4]:
        return np.array(found.groups()[:3], int), float(found[4])
    return np.array(ImageColor.getrgb(colour)[:3]), 1


def _classes_of(colours: Ints | Bytes) -> Ints:
    """The class of each colour [..., 3], or -1."""
    matches = (colours[..., None, :] == _CLASSES).all(axis=-1)
    return np.where(matches.any(axis=-1), matches.argmax(axis=-1), -1)


def _class_of(colour: str) -> int:
    return int(_classes_of(_parsed(colour)[0]))


def _grey(colour: str, levels: Ints) -> str:
    rgb, opacity = _parsed(colour)
    level = levels[k] if (k := _class_of(colour)) >= 0 else round(rgb @ _LUMA)
    return f"rgba({level},{level},{level},{opacity:g})"


def _recoloured(part: Any, levels: Ints, key: str = "") -> Any:
    if isinstance(part, dict):
        return {name: _recoloured(value, levels, name) for name, value in part.items()}
    if isinstance(part, list | tuple):
        return [_recoloured(item, levels, key) for item in part]
    if isinstance(part, str) and ("color" in key or key in ("shadow", "text", "ticktext")):
        colours = _SPAN if "text" in key else _COLOUR
        return colours.sub(lambda found: _grey(found[0], levels), part)
    return part


def _outlined(trace: Trace, keeps_symbol: bool) -> Trace:
    """A rim in the first class's grey shows a marker on its own region's shading."""
    marker = trace["marker"]
    if (k := _class_of(marker["color"])) <= 0:
        return trace
    rim = marker["line"] if marker["line"]["width"] else {"color": CLASS_COLOURS[0], "width": 0.7}
    symbol = marker["symbol"] if keeps_symbol else _SYMBOLS[k]
    return {**trace, "marker": {**marker, "symbol": symbol, "line": rim}}


def _hatch_level(tones: Floats, opacity: Floats | float, is_dark: bool) -> Ints:
    """Black or white, whichever shows on these tones as they lie on the paper."""
    return np.where(opacity * tones + (1 - opacity) * (0 if is_dark else 255) < 128, 255, 0)


def _patterned(trace: Trace, levels: Ints, is_dark: bool) -> Trace:
    fill = trace["fillcolor"]
    if (k := _class_of(fill)) <= 0:
        return trace
    opacity = _parsed(fill)[1]
    level = _hatch_level(levels[k], opacity, is_dark)
    ink = f"rgba({level},{level},{level},{_hatch_opacity(opacity):.2f})"
    style = {"shape": _PATTERNS[k], "size": 7, "solidity": _SOLIDITY, "fgopacity": 1}
    return {**trace, "fillpattern": {**style, "bgcolor": fill, "fgcolor": ink}}


def _hatch_opacity(opacity: Any) -> Any:
    """A faint area has a faint pattern."""
    return 0.1 + 0.4 * opacity


def _grey_source(source: str, levels: Ints, is_dark: bool) -> str:
    picture = decoded(source)
    if picture.mode != "P":
        return image_source(picture.convert("LA"))
    indices, every = np.asarray(picture), picture.crop((0, 0, 256, 1))
    every.putdata(range(256))
    palette = np.asarray(every.convert("RGBA"))[0]
    used = np.unique(indices)
    classes, tones = _classes_of(palette[:, :3]), _tones(palette[:, :3], used, levels)
    greys = np.column_stack([tones, palette[:, 3]])
    classes[(palette[:, 3] == 255) & (classes < _N_PLAIN)] = -1
    if (classes[used] <= 0).all():
        return image_source(Image.fromarray(greys.round().astype(np.uint8)[indices]))
    indices, opacity = upscaled(indices), palette[:, 3] / 255
    over = _hatch_opacity(opacity)
    covered = over + (1 - over) * opacity
    mixed = over * _hatch_level(tones, opacity, is_dark) + (1 - over) * opacity * tones
    both = np.array([greys, np.column_stack([mixed / covered, 255 * covered])])
    is_hatched = _hatching(classes[indices]).astype(np.uint8)
    return image_source(Image.fromarray(both.round().astype(np.uint8)[is_hatched, indices]))


def _tones(colours: Bytes, used: Bytes, levels: Ints) -> Floats:
    """Lightness, but a class's own level for its colour. A relief's shades of it follow that."""
    tones, classes = colours @ _LUMA, _classes_of(colours)
    hues, class_hues = (each - each.mean(axis=1, keepdims=True) for each in (colours, _CLASSES))
    strength = np.linalg.norm(hues, axis=1)
    along = hues @ (class_hues.T / np.linalg.norm(class_hues, axis=1))
    nearest, tinted = along.argmax(axis=1), used[strength[used] > 20]
    if (along.max(axis=1) > _SAME_HUE * strength)[tinted].all() and len({*nearest[tinted]}) > 1:
        tones[tinted] *= (levels / (_CLASSES @ _LUMA))[nearest[tinted]]
    return np.where(classes >= 0, levels[classes], tones.clip(0, 255))


def _hatching(classes: Ints) -> Bools:
    """The pixels that lie on their class's pattern."""
    period = max(classes.shape) // _STRIPES_ACROSS + 4
    rows, columns = np.ogrid[: classes.shape[0], : classes.shape[1]]

    rising, falling, level, upright = (
        across % period < _SOLIDITY * period
        for across in (rows + columns, rows - columns, rows, columns)
    )
    patterns = {"/": rising, "\\": falling, "-": level, "|": upright}
    patterns |= {"x": rising | falling, "+": level | upright}
    return np.any([(classes == k) & patterns[s] for k, s in enumerate(_PATTERNS) if s], axis=0)
