"""What a widget leaves behind: the files of its Save menu, and a picture in the saved notebook."""

from functools import partial

from chanviz.engine.lesson import Download, Downloads
from chanviz.engine.saving.bundle import bundle
from chanviz.engine.saving.exports import numbers_csv
from chanviz.engine.saving.scene_file import scene_json
from chanviz.engine.scene import Scene

# Without its kernel, JupyterLab puts "Error displaying widget" above the picture.
_STILL = """<div class="cv-still cv-still-{key}">{picture}
<p><small>Run this cell to make the picture live.</small></p>
<style>.jp-OutputArea-child:has(+ * > * > .cv-still) > .jp-OutputArea-output:not(:has(> *)) {{
display: none }}</style>
</div>"""


def files_of(scene: Scene) -> Downloads:
    """The view's own files, then those that every scene has."""
    own = scene.downloads() or Downloads(heading="", files=(), footnote="")
    name = scene.lesson.name
    numbers = Download("The numbers (CSV)", f"{name}-numbers.csv", partial(numbers_csv, scene))
    if scene.references:
        whole = Download("The scene with its data (ZIP)", f"{name}.zip", partial(bundle, scene))
    else:
        content = partial(scene_json, scene)
        whole = Download("The scene (JSON)", f"{name}.json", content)
    return Downloads(heading=own.heading, files=[*own.files, numbers, whole], footnote=own.footnote)


def still_of(scene: Scene, key: str) -> dict[str, str]:
    """An output of its own, since JupyterLab shows nothing else of one that names a widget.

    The widget with this `key` hides it while it is live.
    """
    page = _STILL.format(key=key, picture=scene._repr_html_())
    return {"text/html": page, "text/plain": repr(scene)}
