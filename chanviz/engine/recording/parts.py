"""A store in which each part of a frame stands once, at the resolution of a screen."""

import io
import json
import math
from typing import Any

import numpy as np

from chanviz.engine.links import to_json
from chanviz.figures.raster import data_url, decoded

_DIGITS = 4  # of an axis's length, which is a fraction of a pixel
_LEAST_BYTES = 40  # a shorter part takes less room than a reference to it


class Parts:
    """A stored part is replaced by {"$": its number}. A part refers only to earlier ones."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}
        self._new: list[str] = []

    def add_frame(self, frame: dict[str, Any]) -> Any:
        figures = {name: _rounded(figure) for name, figure in frame["figures"].items()}
        return self._stored(json.loads(to_json({**frame, "figures": figures})))

    def take_new(self) -> str:
        """The parts that were added since the last call, as a JSON list."""
        new, self._new = self._new, []
        return f"[{','.join(new)}]"

    def _stored(self, part: Any, is_image: bool = False) -> Any:
        if isinstance(part, dict):
            part = {key: self._stored(value, key == "source") for key, value in part.items()}
        elif isinstance(part, list) and part and isinstance(part[0], dict):
            part = list(map(self._stored, part))
        if len(text := to_json(part).decode()) < _LEAST_BYTES:
            return part
        if text not in self._numbers:
            self._numbers[text] = len(self._numbers)
            self._new.append(json.dumps(_packed(part)) if is_image else text)
        return {"$": self._numbers[text]}


def _packed(source: str) -> str:
    """The same pixels in fewer bytes. The live stage's images are encoded for speed."""
    file = io.BytesIO()
    decoded(source).convert("RGBA").save(file, "WEBP", lossless=True, exact=True, method=1)
    return min(source, data_url("image/webp", file.getvalue()), key=len)


def _rounded(figure: dict[str, Any]) -> dict[str, Any]:
    (layout,) = figure["layout"]
    decimals = {
        axis: _DIGITS - math.floor(math.log10(np.ptp(layout[f"{axis}axis"]["range"])))
        for axis in "xy"
    }
    traces = [
        {**trace, **{axis: np.array(trace[axis], float).round(decimals[axis]) for axis in "xy"}}
        for trace in figure["data"]
    ]
    return {**figure, "data": traces}
