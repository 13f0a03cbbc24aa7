"""Redraws the home page's cards and the README's screenshot: `python -m docs.make_pictures`."""

import io
from pathlib import Path

from PIL import Image

from chanviz import open_scene
from chanviz.figures.restyling import with_layout
from chanviz.figures.theme import DARK, LIGHT
from chanviz.files.renderer import renderer
from chanviz.lessons import LESSONS
from chanviz.paths import ASSETS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz

# lesson: the link and the figure on its card
CARDS = {
    "simplex": ("simplex?n_trials=24", "simplex"),
    "dirichlet": ("dirichlet?counts=4,2,6", "posterior"),
    "channels": ("channels?domain=angle&values=0.07,0.36,0.7", "kernels"),
    "compare": ("compare?counts_a=9,2,5&counts_b=4,7,5", "posteriors"),
    "copula": ("copula", "scatter"),
    "bayes-rule": ("bayes-rule?step=roc", "densities"),
    "boundaries": ("boundaries?n_classes=4", "plane"),
    "mixtures": ("mixtures?step=6", "fit"),
    "retrieval": ("retrieval", "query"),
    "random-fields": ("random-fields", "image"),
    "segmentation": ("segmentation", "map"),
    "smoothing": ("smoothing?view=signal", "signal"),
}


CARD_SIZE = {"width": 540, "height": 460}
TITLE_HEIGHT = 28


def save(content, path, top=0):
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    picture.crop((0, top, *picture.size)).save(path, optimize=True)


def main():
    with renderer() as render:
        for lesson in LESSONS:
            link, name = CARDS.get(lesson) or (lesson, next(iter(open_scene(lesson).figures())))
            for shade, theme in (("light", LIGHT), ("dark", DARK)):
                figure = with_layout(open_scene(link).figures(theme)[name], **CARD_SIZE)
                path = ASSETS / "gallery" / f"{lesson}-{shade}.png"
                save(render(figure, "png", 1), path, TITLE_HEIGHT)
    with launched_browser() as browser, serving_chanviz() as address:
        viewer = Viewer(browser.new_page(viewport=PROJECTOR), address)
        save(viewer.open("dirichlet").page.screenshot(), Path(__file__).parent / "screenshot.png")


if __name__ == "__main__":
    main()
