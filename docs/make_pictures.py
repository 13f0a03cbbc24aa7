"""Redraws the home page's cards and the README's screenshot: `python -m docs.make_pictures`."""

import io
from pathlib import Path

from PIL import Image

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


def save(content, path, side=None):
    picture = Image.open(io.BytesIO(content)).convert("RGB")
    if side:
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
    picture.save(path, optimize=True)


def main():
    with launched_browser() as browser, serving_chanviz() as address:
        for theme in ("dark", "light"):
            viewer = Viewer(browser.new_page(viewport=PROJECTOR, color_scheme=theme), address)
            for lesson, (link, figure) in CARDS.items():
                content = viewer.open(link).export(figure, "PNG 2×")
                save(without_title(content), ASSETS / "gallery" / f"{lesson}-{theme}.png", 560)
        screenshot = viewer.open("dirichlet").page.screenshot()
        save(screenshot, Path(__file__).parent / "screenshot.png")


def without_title(content):
    picture, file = Image.open(io.BytesIO(content)), io.BytesIO()
    picture.crop((0, 60, *picture.size)).save(file, "PNG")
    return file.getvalue()


if __name__ == "__main__":
    main()
