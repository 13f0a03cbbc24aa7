"""Links, history, uploads, bad input and privacy."""

import socket
import sys

import pytest
from playwright.sync_api import expect

from chanviz.paths import APP_ROOT
from tests.browser.harness import free_port, opening_link, serving, serving_chanviz

FISH = "Länge;Breite;Art\n" + "".join(
    f"{40 + row},5;{row * row % 7},0;{'Lachs' if row % 2 else 'Barsch'}\n" for row in range(12)
)


def test_a_deep_link_on_a_fresh_server_from_the_clone(visit):
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}"]
    with serving([*command, "--server.headless=true"], port, APP_ROOT) as address:
        viewer = visit(address).open("dirichlet?counts=3,1,6&alpha=1")
        assert viewer.headlines == ["0.31, 0.15, 0.54", "0.0152"]
        expect(
            viewer.page.get_by_test_id("stHeader").get_by_text("Decisions").first
        ).to_be_visible()
        assert viewer.page.get_by_text("Deploy").count() == 0
        assert viewer.page.locator(".modebar-btn").count() == 0
        with pytest.raises(OSError):  # another address of this machine's own loopback
            socket.create_connection(("127.0.0.2", port), timeout=2)


def test_a_restarted_server_comes_back_to_the_same_picture(visit):
    port = free_port()
    with serving_chanviz(port) as address:
        viewer = visit(address).open("dirichlet")
        with viewer.redrawn():
            viewer.control("add-1").click()
    with serving_chanviz(port):
        expect(viewer.page.locator(".cv-offline")).to_have_count(0)
        with viewer.settled().redrawn():
            viewer.control("add-1").click()
        assert viewer.settings == {"counts": "5,1,6"}


def test_a_bad_value_in_a_link(viewer):
    viewer.open("dirichlet?counts=9,1,0&alpha=-2")
    expect(viewer.page.get_by_test_id("stAlert")).to_contain_text(
        "alpha must be 1 to 20 numbers from 0.001 to 1,000"
    )
    assert viewer.headlines[0] == "0.69, 0.19, 0.12"


def test_back_undoes_and_a_lesson_keeps_its_state_while_away(viewer):
    viewer.open("dirichlet")
    for _ in range(2):
        with viewer.redrawn():
            viewer.control("add-2").click()
    with viewer.redrawn():
        viewer.page.go_back()
    expect(viewer.control("counts")).to_have_value("3, 2, 6")
    viewer.go("simplex")
    expect(viewer.graph("simplex")).to_be_visible()
    assert viewer.settled().link == opening_link("simplex")
    viewer.go("dirichlet")
    expect(viewer.graph("posterior")).to_be_visible()
    assert viewer.settled().settings == {"counts": "3,2,6"}
    with viewer.redrawn():
        viewer.page.get_by_role("button", name="Reset").click()
    assert viewer.link == opening_link("dirichlet")


@pytest.mark.parametrize(
    ("link", "name", "text", "message"),
    [
        (
            "dirichlet?alpha=0.5",
            "counts",
            "3, -1, 6",
            "“Counts” must be 2 to 20 whole numbers from 0",
        ),
        ("boundaries?n_classes=2", "cov_b", "1, 2, 4", "not singular"),
    ],
)
def test_a_bad_entry_is_explained_and_the_rest_stays(link, name, text, message, viewer):
    settings, figures = viewer.open(link).settings, viewer.figures()
    viewer.enter(name, text)
    expect(viewer.page.locator(".cv-problem")).to_contain_text(message)
    expect(viewer.control(name)).to_have_value(text)
    assert (viewer.settled().settings, viewer.figures()) == (settings, figures)


def test_an_upload_survives_and_a_link_asks_for_it(viewer, visit):
    with viewer.open("boundaries").redrawn():
        viewer.upload("fisch.csv", FISH.encode("cp1252"))
    viewer.drag(
        "class_priors-1",
        (viewer.centre("class_priors-1")[0] + 50, viewer.centre("class_priors-1")[1]),
    )
    viewer.enter("x", "Breite")
    viewer.enter("y", "Länge")
    expect(viewer.graph("plane").locator(".ytitle")).to_have_text("Länge")

    viewer.upload("holiday.png", b"\x89PNG\r\n\x1a\n\0\0")
    alert = viewer.page.get_by_test_id("stMain").get_by_test_id("stAlert")
    expect(alert).to_contain_text("holiday.png was not opened")
    assert "of 12" in viewer.settled().page.locator(".cv-headlines").inner_text()

    stranger = visit().open("boundaries" + viewer.page.evaluate("location.search"))
    expect(stranger.page.locator(".cv-problem")).to_contain_text("Upload the same file")
    assert stranger.figures() == []
    with stranger.redrawn():
        stranger.upload("copy.csv", FISH.encode("cp1252"))
    assert stranger.figures() == viewer.figures()


def test_users_text_stays_text(viewer):
    table = FISH.replace("Länge", "<a href=/x>L</a>").replace("Lachs", '"<b>&amp;$x$"')
    with viewer.open("boundaries").redrawn():
        viewer.upload("**fish**.csv", table.encode())
    expect(viewer.graph("plane").locator(".xtitle")).to_have_text("<a href=/x>L</a>")
    expect(viewer.graph("plane")).to_contain_text("<b>&amp;$x$")
    assert viewer.stage.locator("a, b").count() == 0

    viewer.open("simplex?show=![x](/y) **z** $q$ :smile: www.a.invalid http://a.invalid")
    alert = viewer.page.get_by_test_id("stAlert")
    expect(alert).to_contain_text("![x](/y) **z** $q$")
    assert alert.locator("a, img, .katex").count() == 0
    assert "smile" in alert.inner_text()
