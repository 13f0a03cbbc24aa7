"""The widget's Python side, with the page's messages made by hand."""

import gzip
import io
import json
import re
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

import chanviz as cv
from chanviz.engine.frames import Conversation


class Page:
    """One view of a widget."""

    def __init__(self, widget, name="view"):
        self.widget, self.name, self.heard = widget, name, []
        widget.send = lambda message, buffers=(): self.heard.append((message, buffers))

    def ask(self, kind, **more):
        self.heard.clear()
        self.widget._hear(self.widget, {"kind": kind, "id": "1", **more}, [])
        return next(buffers[0] for message, buffers in self.heard if "answers" in message)

    def frame(self, **request):
        return json.loads(self.ask("frame", view=self.name, request=request))


def test_only_a_finished_gesture_changes_the_scene():
    widget, heard = cv.live("dirichlet", counts=[30, 10, 60]), []
    widget.on_change(heard.append)
    page, first = Page(widget), widget.scene
    page.frame()
    page.frame(control="alpha", values=[5], final=False)
    assert (widget.scene, heard) == (first, [])
    page.frame(control="alpha", values=[5])
    assert heard == [widget.scene]
    assert widget.scene.numbers()["mean"] == pytest.approx(np.array([35, 15, 65]) / 115)
    page.ask("reset")
    assert widget.scene is first


def test_a_refused_change_loses_nothing():
    widget = cv.live("dirichlet", counts=[30, 10, 60])
    page, first = Page(widget), widget.scene
    assert page.frame(control="counts", text="-1, 2")["refused"] == "counts"
    with pytest.raises(ValueError, match="counts must be"):
        widget.scene = "dirichlet?counts=-1,2"
    with pytest.raises(ValueError, match="the scene must be one of"):
        widget.scene = None
    assert widget.scene is first


def test_a_link_keeps_the_data_and_may_lead_to_another_lesson():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc"))
    widget = cv.live("copula", data=table)
    page = Page(widget)
    widget.scene = widget.scene.link + "&x=c"
    assert widget.scene.numbers()["pearson"] == pytest.approx(table.c.corr(table.a))
    widget.scene = other = cv.open_scene("simplex")
    assert widget.scene is other
    assert page.heard[-1][0] == {"changed": "simplex"}
    assert list(page.frame()["figures"]) == list(other.figures())


def test_two_widgets_that_follow_each_other_come_to_rest():
    one, other = cv.live("dirichlet"), cv.live("dirichlet")
    one.on_change(lambda scene: setattr(other, "scene", scene))
    other.on_change(lambda scene: setattr(one, "scene", scene))
    Page(one).frame(control="counts", text="4, 5, 6")
    assert other.scene.params.counts == (4, 5, 6)


def test_each_view_gets_what_it_has_not_seen():
    widget = cv.live("dirichlet")
    page = Page(widget)
    assert page.frame()["toolbar"]
    assert page.frame()["toolbar"] is None
    assert Page(widget, "another").frame()["toolbar"]


def test_a_fault_is_answered_too(monkeypatch):
    page = Page(cv.live("dirichlet"))
    monkeypatch.setattr(Conversation, "reply", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        page.frame()
    assert page.heard == [({"answers": "1", "error": "ZeroDivisionError: division by zero"}, ())]


def test_the_save_menu_has_the_lessons_files_and_a_bundle():
    image = np.random.default_rng(0).normal(size=(24, 30)) + 9 * (np.arange(30) > 14)
    widget = cv.live("segmentation", data=image, n_regions=2)
    page, own = Page(widget), widget.scene.downloads().files
    names = [name for _, name in json.loads(page.ask("files"))["files"]]
    assert names == [*(each.name for each in own), "segmentation-numbers.csv", "segmentation.zip"]
    assert page.ask("file", name=own[0].name) == own[0].content()
    assert "data" in zipfile.ZipFile(io.BytesIO(page.ask("file", name=names[-1]))).namelist()


def test_a_widget_carries_no_library():
    widget = cv.live("dirichlet")
    assert len(json.dumps(widget.get_state())) < 6000
    library = json.loads(gzip.decompress(Page(widget).ask("library")))
    imported = re.findall(r'from "\./(.*)"', "".join(library["modules"].values()))
    assert "stage.js" in imported
    assert set(imported) <= set(library["modules"])


def test_without_anywidget_it_says_what_to_install():
    code = "import sys, chanviz; sys.modules['anywidget'] = None; chanviz.live('simplex')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "%pip install anywidget" in done.stderr.splitlines()[-1]
