"""Workbooks and scans on the page."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.files.images.test_medical import NAME, dicom


def workbook():
    rng, file = np.random.default_rng(0), io.BytesIO()
    with pd.ExcelWriter(file) as book:
        for sheet, n_rows in (("Spring", 30), ("<b>Autumn<b>", 45)):
            table = pd.DataFrame(rng.normal(size=(n_rows, 4)), columns=list("pqrs"))
            table.to_excel(book, sheet_name=sheet, index=False, startrow=2)
    return file.getvalue()


def test_a_sheet_and_columns_are_chosen_in_the_preview_and_serve_another_lesson(viewer):
    with viewer.open("copula").redrawn():
        viewer.upload("field.xlsx", workbook())
    viewer.press("Preview or paste")
    dialog = viewer.page.get_by_role("dialog")
    expect(dialog).to_contain_text("30 rows and 4 columns")
    viewer.choose("Sheet", "<b>Autumn<b>")
    expect(dialog).to_contain_text("45 rows and 4 columns")

    grid = dialog.get_by_test_id("stDataFrame").locator(".dvn-scroller")
    for share in (0.6, 0.85):
        place = {"x": share * grid.bounding_box()["width"], "y": 15}
        viewer.page.wait_for_timeout(500)  # the grid is a canvas, with no state to wait for
        grid.click(position=place, modifiers=["ControlOrMeta"])
    viewer.page.wait_for_timeout(500)
    with viewer.redrawn():
        viewer.press("Use the selected columns")
    assert (viewer.settings["data"][-2:], viewer.settings["x"], viewer.settings["y"]) == (
        "-2",
        *"rs",
    )

    viewer.go("mixtures")
    expect(viewer.graph("fit")).to_be_visible()
    viewer.settled().enter("data", "field.xlsx")
    expect(viewer.graph("fit").locator(".xtitle")).to_have_text("p")


def test_a_scan_has_a_slice_chooser_and_leaves_no_patient_detail(viewer):
    volume = np.random.default_rng(0).integers(0, 4000, (5, 140, 150)).astype(np.uint16)
    with viewer.open("retrieval").redrawn():
        viewer.upload(f"{NAME}.dcm", dicom(volume))
    chooser = viewer.page.get_by_role("spinbutton", name="Slice of 5")
    expect(chooser).to_have_value("3")
    middle = viewer.figures()
    chooser.fill("5")
    with viewer.redrawn():
        chooser.press("Enter")
    assert viewer.figures() != middle
    assert viewer.settings["data"].endswith("-5")

    leaving = [viewer.page.url.encode(), viewer.export("query", "SVG")]
    viewer.press("Share")
    viewer.page.get_by_role("tab", name="Show the Python").click()
    script = viewer.page.locator("code", has_text="open_scene")
    expect(script).to_contain_text("part=5")
    leaving.append(script.text_content().encode())
    viewer.page.get_by_role("tab", name="Save").click()
    leaving.append(viewer.download("Scene file"))
    viewer.press("Make a bundle with the data")
    bundle = zipfile.ZipFile(io.BytesIO(viewer.download("Bundle")))
    leaving += map(bundle.read, bundle.namelist())
    assert [each for each in leaving if NAME.encode() in each] == []


def test_a_workbook_whose_first_sheet_is_refused_offers_its_others(viewer):
    file = io.BytesIO()
    with pd.ExcelWriter(file) as book:
        unclear = pd.DataFrame({"a": ["1,234", "2,500", "3,750"], "b": [1, 5, 2]})
        unclear.to_excel(book, sheet_name="Unclear", index=False)
        pd.DataFrame({"p": [1, 4, 2], "q": [3, 9, 1]}).to_excel(
            book, sheet_name="Clear", index=False
        )
    viewer.open("copula?data=iris").upload("two.xlsx", file.getvalue())
    dialog = viewer.page.get_by_role("dialog")
    expect(dialog).to_contain_text("1,234")
    assert viewer.settings == {"data": "iris"}
    viewer.choose("Sheet", re.compile("^Clear"))
    expect(dialog).to_contain_text("3 rows and 2 columns")
    assert viewer.settings["data"].endswith("-2")


def test_the_link_is_copied_without_https(visit):
    viewer = visit(permissions=["clipboard-read"])
    hide = "window.board = navigator.clipboard; delete Navigator.prototype.clipboard"
    viewer.page.add_init_script(hide)
    viewer.open("dirichlet?counts=5,2").press("Share")
    viewer.press("Copy the link")
    assert viewer.page.evaluate("board.readText()") == viewer.page.url
