"""Redraws the home page's cards and the README's screenshot: `python -m docs.make_pictures`."""

import io
from pathlib import Path

from PIL import Image

from chanviz.engine.scene import Scene
from chanviz.figures.restyling import with_layout
from chanviz.figures.theme import DARK, LIGHT
from chanviz.files.renderer import renderer
from chanviz.lessons import LESSONS
from chanviz.paths import ASSETS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz

CARD_FIGURES = {"smoothing": "channels"}  # where the main figure is not the result
CARD_SIZE = {"width": 540, "height": 460}
TITLE_HEIGHT = 28


def save(content, path, top=0):
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    picture.crop((0, top, *picture.size)).save(path, optimize=True)


def main():
    with renderer() as render:
        for name, lesson in LESSONS.items():
            opening = Scene(lesson, lesson.opening_params, {})
            for shade, theme in (("light", LIGHT), ("dark", DARK)):
                figures = opening.figures(theme)
                main = figures[CARD_FIGURES.get(name, next(iter(figures)))]
                figure = with_layout(main, **CARD_SIZE)
                path = ASSETS / "gallery" / f"{name}-{shade}.png"
                save(render(figure, "png", 1), path, TITLE_HEIGHT)
    with launched_browser() as browser, serving_chanviz() as address:
        viewer = Viewer(browser.new_page(viewport=PROJECTOR), address)
        save(viewer.arrive("dirichlet").page.screenshot(), Path(__file__).parent / "screenshot.png")


if __name__ == "__main__":
    main()
