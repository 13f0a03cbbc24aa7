"""The export dialog with odd names, and when the browser fails."""

from xml.etree import ElementTree

from playwright.sync_api import expect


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
