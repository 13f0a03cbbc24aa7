"""The lighter drafts of a distant viewer."""

import json

import numpy as np
import pytest
from PIL import Image

from chanviz.engine.frames import Conversation, Request, answer_to
from chanviz.engine.live import LiveLesson
from chanviz.figures.raster import decoded
from chanviz.lessons import LESSONS


def images(conversation, answer, lossy):
    figures = json.loads(conversation.message(answer, lossy))["figures"]
    return figures["query"]["images"] + figures["ranking"]["images"]


@pytest.mark.parametrize("dark", [False, True])
def test_a_heavy_image_goes_once_as_jpeg_and_then_once_exactly(dark):
    live, conversation = LiveLesson(LESSONS["retrieval"], {}), Conversation()
    live.open_link([])
    conversation.reply(live, Request(dark=dark))
    moved = answer_to(live, Request(control="query", values=[90, 500], final=False, dark=dark))
    _, matches, patch = images(Conversation(), moved, lossy=False)

    sheet, light, small = images(conversation, moved, lossy=True)
    assert (sheet, small) == (None, patch)
    assert len(light["source"]) < len(matches["source"]) / 3
    assert {**light, "source": ""} == {**matches, "source": ""}
    exact = decoded(matches["source"]).convert("RGBA")
    paper = Image.new("RGBA", exact.size, "#12151c" if dark else "white")
    seen = np.array(Image.alpha_composite(paper, exact).convert("RGB"), float)
    assert np.abs(seen - np.array(decoded(light["source"]))).mean() < 8

    assert images(conversation, moved, lossy=True) == [None] * 3
    assert images(conversation, moved, lossy=False) == [None, matches, None]
    assert images(conversation, moved, lossy=False) == [None] * 3
