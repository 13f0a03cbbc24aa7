"""Whatever a name holds, every lesson shows it as text, and every export takes it."""

import html
import json
import re
from typing import get_args
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import chanviz as cv
from chanviz.engine.exploring.pin import Pin
from chanviz.engine.links import to_json
from chanviz.engine.saving.exports import WHOLE_VIEW, Look, picture
from chanviz.engine.saving.printing import Printer
from chanviz.figures.text import plain
from chanviz.lessons import LESSONS
from tests.browser.harness import find_browser, require

ODD = "%{y}\x01<q"
SHOWN = "%{y}[ \N{REPLACEMENT CHARACTER}]<q"  # a reader may make the control character a space


def views_of(lesson):
    view = LESSONS[lesson].params.model_fields.get("view")
    return [f"{lesson}?view={each}" for each in get_args(view.annotation)] if view else [lesson]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """Opens a link with odd text in the names of the file, its columns and its classes."""
    folder, rng = tmp_path_factory.mktemp("own"), np.random.default_rng(3)
    kinds = np.arange(60) % 3
    table = pd.DataFrame({f"{ODD}{k}": rng.poisson(20 + 9 * kinds) for k in range(3)})
    table[f"{ODD}c"] = [f"{ODD}{kind}" for kind in kinds]
    table.to_csv(folder / "table", index=False)
    Image.fromarray(rng.integers(0, 255, (140, 140), np.uint8)).save(folder / "image", "PNG")

    def opened(link):
        choice = LESSONS[link.partition("?")[0]].data
        if link == "bayes-rule":
            return cv.open_scene(link, names=[f"{ODD}1", f"{ODD}2"], feature=ODD)
        if choice is None:
            return cv.open_scene(link)
        path = folder / f"{ODD}.{choice.kind}"
        path.write_bytes((folder / choice.kind).read_bytes())
        return cv.open_scene(link, data=cv.File(path))

    return opened


def texts_in(part):
    if isinstance(part, dict):
        return texts_in([value for key, value in part.items() if key not in ("name", "source")])
    if isinstance(part, list):
        return [text for item in part for text in texts_in(item)]
    return [part] if isinstance(part, str) else []


def test_any_character_is_legal_in_xml():
    every = "".join(map(chr, range(0x10100)))
    ElementTree.fromstring(f"<text>{plain(every, len(every))}</text>".encode())
    assert html.unescape(plain("Größe 类 😀 a&b %{y}")) == "Größe 类 😀 a&b %{y}"


@pytest.mark.parametrize("link", [link for lesson in LESSONS for link in views_of(lesson)])
def test_no_name_reaches_plotly_unescaped(link, own):
    scene, look = own(link), Look(figure=WHOLE_VIEW)
    assert "<q" not in "".join(cell for each in scene.view.formulas() for cell in each.cells())
    for view in (scene.screen(), Pin(scene).screen(scene, look.theme)):
        texts = texts_in(json.loads(to_json(picture(view, look))))
        assert [text for text in texts if re.search("%{|\x01|<q|&amp;(lt|#)", text)] == []


def test_names_are_drawn_as_typed_in_every_format(own):
    require(find_browser(), "Chromium or Chrome")
    look = Look(figure=WHOLE_VIEW)
    with Printer() as printer:
        for link in ("simplex", "channels?view=density", "copula", "bayes-rule", "mixtures"):
            svg = ElementTree.fromstring(printer.still(own(link).screen(), look, "svg"))
            assert re.search(SHOWN, "".join(svg.itertext())), link
        view = own("boundaries").screen()
        svg = ElementTree.fromstring(printer.still(view, Look(), "svg"))
        assert re.fullmatch(f"{SHOWN}0", svg.find(".//*[@class='xtitle']").text)
        for kind, start in (("png", b"\x89PNG"), ("pdf", b"%PDF"), ("html", b"<")):
            assert printer.still(view, look, kind).startswith(start)
