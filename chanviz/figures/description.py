"""A figure in words, for people who cannot see it."""

import html
import re

from chanviz.figures.marks import Figure
from chanviz.figures.text import number

_MOST_LABELS = 24


def description(figure: Figure) -> str:
    """Its title, its axes, and its labels, which name what is drawn and carry its numbers."""
    layout = figure["layout"]
    sentences = [layout["title"]["text"]]
    for direction, axis in (("Across", layout["xaxis"]), ("Up", layout["yaxis"])):
        if axis["visible"] and axis["title"]["text"]:
            has_own_ticks = "ticktext" in axis or axis.get("showticklabels") is False
            ends = "" if has_own_ticks else " from {} to {}".format(*map(number, axis["range"]))
            sentences.append(f"{direction}: {axis['title']['text']}{ends}")
    texts = [
        text.strip()
        for trace in figure["data"]
        if "scale" not in trace["name"]
        for text in trace.get("text", ())
    ]
    if labels := list(filter(None, dict.fromkeys(texts))):
        more = f"; and {len(labels) - _MOST_LABELS} more" if len(labels) > _MOST_LABELS else ""
        sentences.append("Labels: " + "; ".join(labels[:_MOST_LABELS]) + more)
    return html.unescape(re.sub("<[^>]*>", "", ". ".join(sentences))) + "."
