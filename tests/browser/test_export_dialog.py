"""The export dialog's choices, odd names and failures, and the QR code in Share."""

import io
from xml.etree import ElementTree

import pytest
import zxingcpp
from PIL import Image
from playwright.sync_api import expect
from pypdf import PdfReader

from tests.browser.harness import serving_chanviz


def test_odd_names_export_and_a_failure_says_why(viewer):
    viewer.open("bayes-rule?name1=a%01b&feature=x+%25%7By%7D+z").press("Export")
    expect(viewer.graph("densities").locator(".xtitle")).to_contain_text("x %{y} z")
    printer = viewer.page.locator(".cv-printer")

    def exported(kind):
        with viewer.page.expect_download() as download:
            printer.get_by_role("button", name=kind).click()
        return download.value.path().read_bytes()

    shown = "".join(ElementTree.fromstring(exported("SVG")).itertext())
    assert "a\N{REPLACEMENT CHARACTER}b" in shown
    assert "x %{y} z" in shown
    assert exported("PNG").startswith(b"\x89PNG")
    assert b"\\u0001b" not in exported("HTML")

    viewer.page.evaluate("() => { Plotly.toImage = () => Promise.reject(new Event('error')); }")
    printer.get_by_role("button", name="PNG").click()
    expect(printer.get_by_role("status")).to_have_text("The browser could not draw the picture.")
    viewer.page.get_by_text("Square", exact=True).click()  # now the preview fails too
    expect(printer.locator("img:not([src])")).to_be_attached()
    expect(printer.get_by_role("status")).to_have_text("The browser could not draw the picture.")


def typed(viewer, label, text):
    box = viewer.textbox(label)
    box.fill(text)
    box.press("Enter")


def shows(viewer, part):
    expect(viewer.page.locator(f".cv-printer[data-look*='{part}']")).to_be_visible()


def closed(viewer):
    viewer.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    expect(viewer.page.get_by_role("dialog")).to_have_count(0)
    return viewer.settled()


def test_own_choices_reach_the_files_and_come_back_from_a_scene_file(viewer, visit):
    viewer.open("boundaries").press("Export")
    dialog = viewer.page.get_by_role("dialog")
    dialog.get_by_text("Own size").click()
    typed(viewer, "Width × height", "huge")
    expect(dialog).to_contain_text("must be one of slide")
    typed(viewer, "Width × height", "4x3in")
    typed(viewer, "Title", "<b>Mine")
    dialog.get_by_text("Labels, font and layers").click()
    typed(viewer, "Font", "Absent")
    typed(viewer, "Font size", "9")
    shows(viewer, '"font_size":9')
    dialog.get_by_text("Probe", exact=True).click()
    shows(viewer, '"without":["probe"]')
    expect(dialog.locator(".cv-printer img")).to_be_in_viewport(ratio=1)

    page = PdfReader(io.BytesIO(viewer.download("PDF"))).pages[0]
    assert [*page.mediabox] == pytest.approx([0, 0, 288, 216])
    assert ["<b>Mine" in page.extract_text(), "probe" in page.extract_text()] == [True, False]
    expect(dialog).to_contain_text("The font Absent was not found")
    png = Image.open(io.BytesIO(viewer.download("PNG")))
    assert (png.size, round(png.info["dpi"][0])) == ((1200, 900), 300)
    assert ElementTree.fromstring(viewer.download("SVG")).get("width") == "4in"
    look = dialog.locator(".cv-printer").get_attribute("data-look")

    closed(viewer).press("Export")
    expect(dialog.locator(".cv-printer")).to_have_attribute("data-look", look)
    closed(viewer).press("Share")
    viewer.page.get_by_role("tab", name="Save").click()
    file = viewer.download("Scene file")

    other = visit().open("simplex")
    other.press("Open")
    expect(other.page.get_by_role("dialog").locator("input[type=file]")).to_be_attached()
    other.upload("scene.json", file)
    expect(other.graph("plane")).to_be_visible()
    other.settled().press("Export")
    expect(other.page.locator(".cv-printer")).to_have_attribute("data-look", look)


def test_a_server_without_a_browser_says_so_for_pdf_alone(visit, tmp_path):
    with serving_chanviz(environment={"BROWSER_PATH": str(tmp_path / "absent")}) as address:
        viewer = visit(address).open("simplex")
        viewer.press("Export")
        viewer.press("PDF")
        expect(viewer.page.get_by_role("dialog")).to_contain_text("Chromium on the server")
        assert viewer.download("PNG").startswith(b"\x89PNG")
        viewer.page.close()


def test_share_shows_the_link_as_a_qr_code(viewer):
    viewer.open("dirichlet?counts=2,2,5").press("Share")
    dialog = viewer.page.get_by_role("dialog")
    expect(dialog).to_contain_text("Only this computer can open")
    code = dialog.get_by_role("img", name="A QR code of the link")
    expect(code).to_be_in_viewport(ratio=1)
    assert code.bounding_box()["width"] > 380
    (found,) = zxingcpp.read_barcodes(Image.open(io.BytesIO(code.screenshot())))
    assert found.text == f"{viewer.address}/{viewer.link}"
