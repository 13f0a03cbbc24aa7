"""Pins, sweeps, exports and saved scenes, on a server that has no browser of its own to use."""

import csv
import io
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect


def dialog(viewer):
    return viewer.page.get_by_role("dialog")


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def set_number(viewer, label, value, index=0):
    field = dialog(viewer).get_by_role("spinbutton", name=label).nth(index)
    field.fill(str(value))
    field.press("Enter")


def look_is(viewer, part):
    expect(viewer.page.locator(f".cv-printer[data-look*='{part}']")).to_be_visible()


def test_a_pin_stays_while_the_scene_moves_on(viewer):
    with viewer.open("dirichlet?alpha=1").redrawn():
        viewer.press("Pin")
    lines = "graph => graph.data.filter(each => each.mode === 'lines').map(({x, y}) => [x, y])"
    pinned = viewer.graph("pinned").evaluate(lines)
    viewer.page.get_by_role("spinbutton", name="Observations M").fill("20")
    with viewer.redrawn():
        viewer.page.keyboard.press("Enter")
    assert (
        viewer.graph("pinned").evaluate(lines)
        == pinned
        != viewer.graph("posterior").evaluate(lines)
    )
    expect(viewer.graph("differences")).to_contain_text("−1.25")
    found = {row["name"]: float(row["difference"]) for row in rows(viewer.download("CSV"))}
    assert found["log evidence"] == pytest.approx(math.log(66 / 231))
    with viewer.redrawn():
        viewer.press("Unpin")
    expect(viewer.graph("pinned")).to_have_count(0)


def test_a_pinned_twin_keeps_its_axis_while_a_bar_is_held(viewer):
    def tops():
        top = "graph => graph._fullLayout.yaxis.range[1]"
        return [viewer.graph(name).evaluate(top) for name in ("pinned", "counts")]

    with viewer.open("dirichlet").redrawn():
        viewer.press("Pin")
    viewer.choose("Figure", "Counts")
    viewer.drag("count-3", viewer.position("counts", 3, 9), release=False)
    expect(viewer.graph("counts").locator(".textpoint").last).to_have_text("9")
    assert tops() == [10, 10]
    viewer.release()
    assert tops() == [15, 15]


def test_a_sweep_plays_and_downloads_as_csv_and_gif(viewer):
    viewer.open("dirichlet?alpha=1").press("Sweep")
    set_number(viewer, "Steps", 7)
    viewer.press("Run")
    expect(viewer.graph("sweep")).to_be_visible()
    table = rows(viewer.settled().download("CSV"))
    assert [float(row["alpha"]) for row in table] == [10.0**k for k in range(-3, 4)]
    assert float(table[3]["log evidence"]) == pytest.approx(-math.log(66))
    viewer.drag("point", viewer.position("sweep", 2, 0))
    assert viewer.settings == {"alpha": "100"}

    viewer.press("Export")
    film = Image.open(io.BytesIO(viewer.download("GIF")))
    assert (film.n_frames, film.size) == (7, (960, 540))
    viewer.page.keyboard.press("Escape")
    expect(dialog(viewer)).to_have_count(0)
    with viewer.redrawn():
        viewer.press("Close the sweep")
    assert viewer.settings == {"alpha": "1"}


def test_a_long_sweep_shows_progress_and_can_be_stopped(viewer):
    viewer.open("boundaries").press("Sweep")
    dialog(viewer).get_by_text("A second parameter").click()
    expect(dialog(viewer).get_by_role("spinbutton", name="Steps")).to_have_count(2)
    set_number(viewer, "Steps", 50)
    viewer.press("Run")
    expect(dialog(viewer)).to_contain_text(re.compile(r"Sweeping: [1-9]"))
    viewer.press("Stop")
    expect(viewer.page.locator(".cv-notes")).to_contain_text("Stopped after")
    assert 0 < len(rows(viewer.settled().download("CSV"))) < 750


def test_exports_take_their_size_theme_and_background(viewer, visit, tmp_path):
    viewer.open("dirichlet").press("Export")
    png = Image.open(io.BytesIO(viewer.download("PNG"))).convert("RGBA")
    assert (png.size, png.getpixel((0, 0))) == ((1920, 1080), (255, 255, 255, 255))

    dialog(viewer).get_by_text("Square").click()
    dialog(viewer).get_by_text("Dark").click()
    look_is(viewer, '"size":"square","dark":true')
    png = Image.open(io.BytesIO(viewer.download("PNG"))).convert("RGBA")
    assert (png.size, png.getpixel((0, 0))) == ((1500, 1500), (0x12, 0x15, 0x1C, 255))

    dialog(viewer).get_by_text("Transparent background").click()
    look_is(viewer, '"transparent":true')
    opacity = np.asarray(Image.open(io.BytesIO(viewer.download("PNG"))))[..., 3]
    assert (opacity[750, 750], opacity[600, 1250], opacity[0, 0]) == (255, 0, 0)

    dialog(viewer).get_by_role("combobox", name="Picture").click()
    viewer.page.get_by_role("option", name="The whole view").click()
    look_is(viewer, '"figure":"view"')
    words = "".join(ElementTree.fromstring(viewer.download("SVG")).itertext())
    assert all(part in words for part in ("Likelihood", "Counts c", "0.31, 0.19, 0.50"))
    assert {"name": "posterior alpha [3]", "value": "8.0"} in rows(viewer.download("as CSV"))

    page = tmp_path / "view.html"
    page.write_bytes(viewer.download("HTML"))
    reader = visit(page.as_uri())
    reader.page.goto(page.as_uri())
    expect(reader.page.locator("#figure")).to_contain_text("Counts c")


def test_a_pasted_table_travels_in_a_bundle(viewer, visit):
    points = np.random.default_rng(0).normal(size=(30, 2)).round(2)
    cells = "\n".join(
        f"{x}\t{y}\t{'ab'[i % 2]}".replace(".", ",") for i, (x, y) in enumerate(points)
    )
    viewer.open("boundaries").press("Preview or paste")
    dialog(viewer).get_by_role("textbox").fill("<i>length\t=1+1\tkind\n" + cells)
    viewer.press("Use the pasted cells")
    expect(dialog(viewer)).to_contain_text("30 rows and 3 columns")
    viewer.settled().page.keyboard.press("Escape")
    expect(viewer.settled().graph("plane")).to_contain_text("<i>length")

    viewer.press("Share")
    viewer.page.get_by_role("tab", name="Save").click()
    viewer.press("Make a bundle with the data")
    bundle = viewer.download("Bundle")
    other = visit().open("simplex")
    other.press("Open")
    expect(dialog(other).locator("input[type=file]")).to_be_attached()
    other.upload("broken.json", b'{"format": "chanviz scene", "version": 99}')
    expect(dialog(other)).to_contain_text("saved by a newer chanviz")
    other.upload("class.zip", bundle)
    expect(other.graph("plane")).to_be_visible()
    assert other.settled().figures() == viewer.figures()
