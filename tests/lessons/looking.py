"""Reading a scene's figures the way a viewer would."""

import base64
import io

import numpy as np
from PIL import Image

from chanviz.engine.params import updated
from chanviz.lessons import load_scene


def computed(name, data=None, **settings):
    scene = load_scene(name)
    return scene.compute(scene.Params(**settings, **({"data": data.name} if data else {})), data)


def drawn(name, data=None, **settings):
    return load_scene(name).draw(computed(name, data, **settings))


def after_gesture(name, result, control, *values):
    return updated(result.params, load_scene(name).stage(result).changes(control, values))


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
