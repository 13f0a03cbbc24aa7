"""Opening a live lesson in a notebook. Only that needs anywidget."""

from __future__ import annotations

import os
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from chanviz.engine.scene import Scene
from chanviz.lessons.opening import open_scene

if TYPE_CHECKING:
    from chanviz.hosts.notebook.live_scene import LiveScene


def live(source: str | os.PathLike[str] | Scene, /, **settings: Any) -> LiveScene:
    """Show a lesson in a notebook, with the dashboard's toolbar, handles and formulas.

    Parameters
    ----------
    source : str, path or Scene
        A lesson's name, a link, a scene file or bundle, or a scene.
    **settings
        The lesson's parameters and its data, as for `open_scene`.

    Returns
    -------
    LiveScene
        A widget. Its `scene` is what is on the screen; assign a scene or a link to move the
        picture. `on_change(callback)` calls `callback(scene)` after each finished change.

    Examples
    --------
    >>> import chanviz as cv
    >>> widget = cv.live("dirichlet", counts=[30, 10, 60])
    >>> widget.on_change(lambda scene: print(scene.link))
    >>> widget.scene = "dirichlet?counts=1,2,3"
    dirichlet?counts=1,2,3
    """
    if find_spec("anywidget") is None:
        raise ModuleNotFoundError(
            "chanviz.live needs anywidget. Run `%pip install anywidget` in a cell, and then reload "
            "the notebook's page.",
            name="anywidget",
        )
    from chanviz.hosts.notebook.live_scene import LiveScene

    if isinstance(source, Scene) and not settings:
        return LiveScene(source)
    return LiveScene(open_scene(source, **settings))
