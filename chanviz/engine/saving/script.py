"""The Python script that reproduces a scene, beside the files that its viewer has."""

import hashlib

from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import FILE_PARAMETERS
from chanviz.engine.links import to_settings
from chanviz.engine.saving.exports import WHOLE_VIEW
from chanviz.engine.scene import Scene


def python_script(scene: Scene) -> str:
    """Users' text enters it only through `repr`."""
    arguments = [repr(scene.lesson.name)]
    for name in to_settings(scene.params):
        value = getattr(scene.params, name)
        if name in scene.references:
            arguments.append(f"{name}={_file(scene, name)}")
        elif not (name in FILE_PARAMETERS and Reference.parsed(value)):
            arguments.append(f"{name}={value!r}")
    listed = "".join(f"\n    {each}," for each in arguments) + "\n"
    has_files = any(scene.uploads[each.file].file_name for each in scene.references.values())
    hint = "# Run this in the folder that holds your data.\n" if has_files else ""
    return f"""import chanviz as cv

{hint}scene = cv.open_scene({listed if len(arguments) > 1 else arguments[0]})
print(scene.numbers())

# All of {", ".join(scene.stage.grid.names)} in one picture.
# A name that ends in .png, .svg or .pdf works too, if Chrome is installed.
cv.save_picture(scene, "{scene.lesson.name}.html", figure="{WHOLE_VIEW}")
"""


def _file(scene: Scene, parameter: str) -> str:
    reference = scene.references[parameter]
    upload = scene.uploads[reference.file]
    if not upload.file_name:
        source = repr(upload.content)
    elif _shows_scan(scene) and not upload.member:
        source = f"cv.find_file({hashlib.sha256(upload.content).hexdigest()[:16]!r})"
    else:
        source = repr(upload.file_name)
    settings = {"part": reference.part} if reference.part else {}
    options: dict[str, object] = {**settings, **reference.table_settings}
    if upload.member not in ("", parameter):
        options["member"] = upload.member
    return f"cv.File({source}{''.join(f', {key}={value!r}' for key, value in options.items())})"


def _shows_scan(scene: Scene) -> bool:
    """The names of a scan and of its maps may be a patient's."""
    return scene.data is not None and scene.data.title == "scan"
