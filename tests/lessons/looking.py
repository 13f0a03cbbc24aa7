"""Reading a scene's figures the way a viewer would."""

import base64
import io

import numpy as np
from PIL import Image

from chanviz.engine.data.uploads import Upload
from chanviz.engine.live import LiveLesson
from chanviz.engine.params import updated, validated
from chanviz.engine.scene import Scene
from chanviz.lessons import LESSONS


def uploaded(content, file_name, kind):
    return Upload(content, kind, file_name)


def opened(name, data=None, draft=False, **settings):
    """`data` is an upload or a sample's name."""
    uploads = {data.name: data} if isinstance(data, Upload) else {}
    if data is not None:
        settings["data"] = next(iter(uploads), data)
    return Scene(LESSONS[name], validated(LESSONS[name].params, settings), uploads, draft)


def computed(name, data=None, **settings):
    return opened(name, data, **settings).view


def drawn(name, data=None, **settings):
    return opened(name, data, **settings).figures()


def live(name, data=None, **settings):
    """A viewer's state: `enter(field, text)` uses the toolbar, and `shown` is what follows."""
    scene = opened(name, data, **settings)
    lesson = LiveLesson(scene.lesson, scene.uploads)
    lesson.show(scene.params)
    return lesson


def after_gesture(view, control, *values):
    return updated(view.params, view.stage().changes(control, values))


def trace(figure, name):
    (found,) = (each for each in figure["data"] if each["name"] == name)
    return found


def places(figure, name):
    """A trace's points, without its gaps."""
    found = np.column_stack([trace(figure, name)[axis] for axis in "xy"])
    return found[~np.isnan(found).any(axis=1)]


def picture(image):
    return Image.open(io.BytesIO(base64.b64decode(image["source"].partition(",")[2])))


def index_at(image, x, y):
    """The palette index that a layout image shows at a point of its figure."""
    indices = np.asarray(picture(image))
    row = (image["y"] - np.asarray(y)) / image["sizey"] * indices.shape[0]
    column = (np.asarray(x) - image["x"]) / image["sizex"] * indices.shape[1]
    return indices[row.astype(int), column.astype(int)]
