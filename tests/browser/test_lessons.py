"""Each lesson as a lecturer uses it."""

import io
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from chanviz.lessons import LESSONS
from chanviz.maths.simplex import TRIANGLE
from tests.browser.harness import opening_link

# lesson: the main handle's figure, where it is dragged to, and the link that results.
# Any other lesson's main handle is dragged a little way.
DRAGS = {
    "simplex": ("simplex", [0.1, 0.6, 0.3] @ TRIANGLE, "probs", [0.1, 0.6, 0.3], 0.005),
    "dirichlet": ("posterior", [0.1, 0.7, 0.2] @ TRIANGLE, "counts", [1, 7, 2], 0),
    "channels": ("kernels", [0.15, 0], "values", [0.15, 0.73], 0.003),
    "compare": ("posteriors", [0.2, 0.6, 0.2] @ TRIANGLE, "counts_a", [3, 9, 3], 0),
    "copula": ("scatter", [0.5, 0.1], "probe", [0.276, 0.389], 0.02),
    "bayes-rule": ("densities", [0.25, 0.2], "thresholds", [0.25], 0.03),
    "boundaries": ("plane", [-3.5, 2], "mean_a", [-3.5, 2], 0.03),
    "mixtures": ("fit", [-4, 0], "means", [-4, 0, -1.24, -2.2, 1.63, 2.53], 0.04),
    "retrieval": ("query", [128, 640], "query", [128, 128], 2),
    "random-fields": ("marginals", [2, 0.2], "means", [2, 8, 11.5], 0.05),
    "segmentation": ("levels", [1200.5, 250], "thresholds", [1200, 2060], 10),
    "smoothing": ("noisy", [128.5, 64.5], "probe", [0.502, 0.748], 0.01),
}


def vector(text):
    return np.array(text.split(","), dtype=float)


@pytest.mark.parametrize("lesson", LESSONS)
def test_drag_reload_and_export(lesson, viewer, visit):
    x, y = viewer.open(lesson).centre()
    if lesson in DRAGS:
        figure, target, parameter, expected, tolerance = DRAGS[lesson]
        end = viewer.position(figure, *target)
    else:
        figure = viewer.page.locator("[data-figure]").first.get_attribute("data-figure")
        end = x + 40, y + 40
    graph = viewer.graph(figure)
    # Smoothing's probe changes its formula, and no number of the whole image.
    numbers = viewer.page.locator(
        ".cv-main-formula" if lesson == "smoothing" else ".cv-headlines output"
    )
    mounted, frame = graph.locator("svg").first.element_handle(), viewer.frame
    drawing, before = graph.inner_html(), numbers.all_text_contents()

    viewer.drag(None, end, release=False)
    expect(numbers).not_to_have_text(before)
    assert viewer.frame > frame
    assert graph.inner_html() != drawing
    assert viewer.settings == {}
    viewer.release()
    assert mounted.evaluate("node => node.isConnected")
    assert viewer.settings
    if lesson in DRAGS:
        np.testing.assert_allclose(vector(viewer.settings[parameter]), expected, atol=tolerance)

    link = viewer.link
    assert "%2C" not in link
    shown = viewer.figures(), viewer.headlines
    for other in (visit().open(link), viewer.reload()):
        assert (other.figures(), other.headlines) == shown

    for panel in viewer.page.locator("[data-figure]").all():
        name, size = (
            panel.get_attribute("data-figure"),
            panel.evaluate("p => [p.clientWidth, p.clientHeight]"),
        )
        svg = ElementTree.fromstring(viewer.export(name, "SVG"))
        assert panel.locator(".gtitle").text_content() in "".join(svg.itertext())
        png = Image.open(io.BytesIO(viewer.export(name, "PNG 4×")))
        assert list(png.size) == [4 * side for side in size]
        assert np.asarray(png.convert("L")).std() > 10


LINKS = [
    *LESSONS,
    "simplex?probs=1,2",
    "simplex?probs=3,2,1,2,2",
    "simplex?data=iris",
    "dirichlet?counts=0,0,0&alpha=0.001",
    "dirichlet?counts=5e8,3e8,2e8",
    "dirichlet?counts=7,3",
    "dirichlet?counts=" + ",".join("9416" * 5),
    "channels?view=density&data=penguins",
    "channels?view=uncertainty&n_channels=24&span=5",
    "channels?view=triangle",
    "compare?view=size&measure=renyi&order=2",
    "compare?view=alpha&counts_a=7,6,7",
    "compare?data=penguins&n_bins=12",
    "copula?shape=line&dependence=1&probe=1,1&uniformize=1&margin_x=tied",
    "copula?data=wine&x=od280_od315&y=proline&probe=0,0",
    "copula?dependence=0&n_points=2000&n_bins=12&probe=0,1&uniformize=0.5",
    "bayes-rule?step=priors",
    "bayes-rule?step=reject&means=-0.5,2.3,5,-3.2",
    "bayes-rule?step=roc&family=laplace",
    "boundaries?n_classes=6",
    "boundaries?n_classes=6&view=loss&reject=true",
    "boundaries?view=learning&n_classes=4",
    "boundaries?view=densities",
    "boundaries?data=penguins",
    "mixtures?view=line&data=penguins&n_components=6&family=laplace",
    "mixtures?view=wavelets",
    "retrieval?data=brain",
    "retrieval?query=0,768&k=3&weight=1&distance=mahalanobis",
    "retrieval?histograms=plug-in",
    "random-fields?view=likelihood&field=inhomogeneous&order=sorted",
    "random-fields?view=learn&means=4,8,11,14",
    "random-fields?view=decide&field=inhomogeneous&rule=dirichlet",
    "segmentation?data=camera&n_regions=8",
    "segmentation?view=probe",
    "segmentation?view=errors&n_regions=2",
    "segmentation?view=gain",
    "smoothing?view=signal",
    "smoothing?view=dimension",
    "smoothing?data=brain-uneven&n_channels=3",
]
CLIPPED_TEXT = """panels => panels.flatMap(panel => {
  const frame = panel.getBoundingClientRect();
  return [...panel.querySelectorAll("svg text")].filter(text => {
    const box = text.getBoundingClientRect();
    return box.width && (box.left < frame.left - 1 || box.right > frame.right + 1
      || box.top < frame.top - 1 || box.bottom > frame.bottom + 1);
  }).map(text => text.textContent);
})"""
OVERFLOWING = "all => all.filter(each => each.scrollWidth > each.clientWidth).map(e => e.innerText)"


@pytest.mark.parametrize("link", LINKS)
def test_everything_fits_a_projector(link, viewer):
    viewer.open(link)
    box = viewer.page.locator(".cv-body").bounding_box()
    assert box["y"] + box["height"] <= 768
    assert viewer.page.locator("[data-figure]").evaluate_all(CLIPPED_TEXT) == []
    expect(viewer.page.locator(".cv-formula math")).not_to_have_count(0)
    assert "\\" not in "".join(viewer.page.locator(".cv-formula math").all_text_contents())
    assert viewer.page.locator(".katex-error, [data-testid=stException]").count() == 0

    viewer.page.set_viewport_size({"width": 1280, "height": 720})
    assert viewer.page.locator(".cv-toolbar").bounding_box()["height"] < 70  # one row
    assert viewer.page.locator(".cv-fields, .cv-fields span").evaluate_all(OVERFLOWING) == []


def test_home_cards_lead_to_the_lessons(viewer):
    viewer.page.goto(viewer.address)
    cards = viewer.page.locator('[class*="st-key-card-"]')
    expect(cards.locator("img")).to_have_count(len(LESSONS))
    expect(cards.locator("a")).to_have_count(len(LESSONS))
    cards.nth(1).click()
    viewer.settled()
    assert viewer.link == opening_link("dirichlet")


def test_the_tetrahedron_turns_and_the_4_simplex_plays(viewer):
    viewer.open("simplex").enter("shape", "Tetrahedron")
    viewer.pull(viewer.position("simplex", -1, -1), viewer.position("simplex", 0, -1))
    assert float(viewer.settings["turn"]) == pytest.approx(90, abs=1)
    viewer.enter("shape", "4-simplex")
    viewer.page.get_by_role("button", name="Play").click()
    viewer.page.wait_for_function(
        f"document.querySelector('[data-frame]').dataset.frame > {viewer.frame + 10}"
    )
    with viewer.redrawn():
        viewer.page.get_by_role("button", name="Pause").click()
    assert float(viewer.settings["phase"]) > 0


def test_observations_by_typing_dragging_and_playing(viewer):
    viewer.open("dirichlet")
    viewer.enter("counts", "2, 0, 1, 4")
    viewer.drag("count-2", viewer.position("counts", 2, 9))
    expect(viewer.control("counts")).to_have_value("2, 9, 1, 4")
    viewer.enter("prior", "Perks: α = 1/N")
    assert viewer.settings == {"counts": "2,9,1,4", "alpha": "0.25"}
    viewer.page.get_by_role("button", name="Play").click()
    viewer.page.wait_for_function(
        "document.querySelector('[data-handle=total]').ariaValueText > 18"
    )
    viewer.page.get_by_role("button", name="Pause").click()
    assert vector(viewer.settled().settings["counts"]).sum() > 18


def test_hover_shows_the_density(viewer):
    viewer.open("dirichlet?counts=0,0,0&alpha=1")
    viewer.page.mouse.move(*viewer.position("posterior", 0.3, 0.1))
    expect(viewer.page.locator(".cv-tip:visible")).to_contain_text("density 2")


def test_an_uploaded_image_downloads_as_a_palette_map(viewer):
    file = io.BytesIO()
    Image.fromarray(np.array([[0, 300], [20000, 65535]], np.uint16)).save(file, "PNG")
    with viewer.open("segmentation").redrawn():
        viewer.upload("levels.png", file.getvalue())
    viewer.enter("n_regions", "4")
    viewer.press("Save")
    region_map = Image.open(io.BytesIO(viewer.download("Region map")))
    assert (region_map.mode, np.asarray(region_map).tolist()) == ("P", [[0, 1], [2, 3]])
