"""Redraws the home page's cards and the manual's pictures, from the running product.

python -m docs.make_pictures [NAME...]
"""

import io
import math
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

from chanviz.engine.scene import Scene
from chanviz.figures.restyling import with_layout
from chanviz.figures.theme import DARK, LIGHT
from chanviz.files.renderer import renderer
from chanviz.lessons import LESSONS
from chanviz.paths import ASSETS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz
from tests.browser.notebooks import Lab, Widget, serving_lab
from tests.browser.polls import NAME, Voter, ask, by_name, class_browser

PICTURES = Path(__file__).parent / "pictures"
WIDTH = 1024  # of a picture in the manual
CARD_FIGURES = {"smoothing": "channels"}  # where the main figure is not the result
CARD_SIZE = {"width": 540, "height": 460}
TITLE_HEIGHT = 28
N_DRAG_FRAMES, FRAME_MS = 24, 110


def cards():
    with renderer() as render:
        for name, lesson in LESSONS.items():
            opening = Scene(lesson, lesson.opening_params, {})
            for shade, theme in (("light", LIGHT), ("dark", DARK)):
                figures = opening.figures(theme)
                main = figures[CARD_FIGURES.get(name, next(iter(figures)))]
                card = opened(render(with_layout(main, **CARD_SIZE), "png", 1))
                path = ASSETS / "gallery" / f"{name}-{shade}.png"
                card.crop((0, TITLE_HEIGHT, *card.size)).save(path, optimize=True)


def opened(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def screenshot(page):
    picture = opened(page.screenshot())
    return picture.resize((WIDTH, WIDTH * picture.height // picture.width), Image.LANCZOS)


def save(page, name):
    page.mouse.move(0, 0)
    page.wait_for_timeout(1000)  # for fonts and transitions
    screenshot(page).quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=2).save(
        PICTURES / f"{name}.png", optimize=True
    )


def drag(viewer):
    """A real drag, once round a circle."""
    x, y = viewer.arrive("boundaries").centre("mean-a")
    page, frames, radius = viewer.page, [], 55
    page.mouse.move(x, y)
    page.mouse.down()
    for step in range(1, N_DRAG_FRAMES + 1):
        angle, before = 2 * math.pi * step / N_DRAG_FRAMES, viewer.frame
        page.mouse.move(x + radius * (1 - math.cos(angle)), y - radius * math.sin(angle))
        page.wait_for_selector(f'[data-frame]:not([data-frame="{before}"])')
        page.wait_for_timeout(200)
        frames.append(screenshot(page))
    # With one palette, the file holds only what changes from frame to frame.
    palette = frames[0].quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each in frames)
    first.save(PICTURES / "drag.gif", save_all=True, append_images=rest, duration=FRAME_MS, loop=0)


def lecture(viewer):
    viewer.arrive("dirichlet").press("Present")
    address = ask(viewer.settled(), "How did you come here today?", ["bike", "bus", "car"])
    for choice in [0] * 9 + [1] * 17 + [2] * 4:
        assert Voter(address).vote(choice)
    viewer.page.wait_for_url(lambda url: "counts=9,17,4" in url, wait_until="commit")
    save(viewer.settled().page, "lecture")


def published(viewer):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "tour.html"
        command = [sys.executable, "-m", "chanviz", "publish", "bayes-rule", "--out", file]
        subprocess.run(command, check=True)
        viewer.page.goto(f"{file.as_uri()}#step-4")
        viewer.page.wait_for_selector(".cv-graph .main-svg")
        save(viewer.page, "published")


def own_data(viewer):
    with viewer.arrive("boundaries").redrawn():
        viewer.upload("penguins.csv", (ASSETS / "tables" / "penguins.csv").read_bytes())
    save(viewer.page, "own-data")


def export(viewer):
    viewer.arrive("bayes-rule").press("Export")
    viewer.page.get_by_role("dialog").get_by_text("Grey, for print").click()
    viewer.settled().page.wait_for_timeout(2000)
    save(viewer.page, "export")


def notebook(viewer):
    cell = 'import chanviz as cv\ncv.live("dirichlet", counts=[3, 1, 6], panels=["posterior"])'
    viewer.page.set_viewport_size({**PROJECTOR, "height": 900})
    with tempfile.TemporaryDirectory() as folder, serving_lab(Path(folder)) as address:
        lab = Lab(viewer.page, address, Path(folder) / "survey.ipynb", [cell])
        lab.command("application:toggle-left-area")
        lab.run(0)
        Widget(viewer.page).settled()
        lab.on_notebook("content.scrollToItem(0, 'start')")
        save(viewer.page, "notebook")
        lab.shut_down()


SCREENS = {each.__name__: each for each in (drag, lecture, published, own_data, export, notebook)}


def main(names):
    if "cards" in names:
        cards()
    with (
        serving_chanviz(options=["--allow-host", NAME]) as address,
        launched_browser() as usual,
        class_browser(usual) as browser,
    ):
        for name in (name for name in names if name != "cards"):
            with browser.new_page(viewport=PROJECTOR) as page:
                SCREENS[name](Viewer(page, by_name(address)))


if __name__ == "__main__":
    main(sys.argv[1:] or ["cards", *SCREENS])
