"""The Python script that reproduces a scene, beside the files that its viewer has."""

import hashlib

from chanviz.engine.data.references import Reference
from chanviz.engine.data.uploads import FILE_PARAMETERS
from chanviz.engine.links import to_settings
from chanviz.engine.params import updated
from chanviz.engine.saving.exports import look_of
from chanviz.engine.saving.look import WHOLE_VIEW, Look
from chanviz.engine.saving.page_size import NAMED_SIZES
from chanviz.engine.scene import Scene


def python_script(scene: Scene, look: Look | None = None) -> str:
    """Users' text enters it only through `repr`."""
    arguments = [repr(scene.lesson.name)]
    params = updated(scene.params, scene.stage.chosen) if _is_pasted(scene) else scene.params
    is_series = any(scene.uploads[each.file].is_series for each in scene.references.values())
    if is_series and scene.lesson.data and scene.data and not scene.data.volume:
        page = scene.data.content.page if scene.data.kind == "image" else 0
        params = updated(params, scene.lesson.data.for_page_alone(params, page))
    for name in to_settings(params):
        value = getattr(params, name)
        if name in scene.references:
            arguments.append(f"{name}={_file(scene, name)}")
        elif not (name in FILE_PARAMETERS and Reference.parsed(value)):
            arguments.append(f"{name}={value!r}")
    has_files = any(scene.uploads[each.file].file_name for each in scene.references.values())
    hint = "# Run this in the folder that holds your data.\n" if has_files else ""
    if is_series:
        hint = "# Run this in a folder whose only DICOM files are those that you uploaded.\n"
    imports = "import chanviz as cv"
    if any(each.partition("=")[2].startswith("cv.File(image_bytes(") for each in arguments):
        imports += "\nfrom chanviz.files.in_memory import image_bytes"
    return f"""{imports}

{hint}scene = cv.open_scene({_listed(arguments)})
print(scene.numbers())

{_saving(scene, look or look_of(scene))}
"""


def _listed(arguments: list[str]) -> str:
    if len(arguments) == 1:
        return arguments[0]
    return "".join(f"\n    {each}," for each in arguments) + "\n"


def _saving(scene: Scene, look: Look) -> str:
    """HTML needs no Chrome, but it has no size in print."""
    name, chosen = scene.lesson.name, look.model_dump(exclude_defaults=True)
    if not chosen:
        return f"""# All of {", ".join(scene.stage.grid.names)} in one picture.
# A name that ends in .png, .svg or .pdf works too, if Chrome is installed.
cv.save_picture(scene, "{name}.html", figure="{WHOLE_VIEW}")"""
    kind = "html" if look.size in NAMED_SIZES and not look.font_size else "pdf"
    arguments = ["scene", repr(f"{name}.{kind}"), *(f"{k}={v!r}" for k, v in chosen.items())]
    return f"""# The name may end in .png, .svg or .pdf, which need Chrome, or in .html.
cv.save_picture({_listed(arguments)})"""


def _file(scene: Scene, parameter: str) -> str:
    reference = scene.references[parameter]
    upload = scene.uploads[reference.file]
    if _is_pasted(scene):
        cells = scene.table_in_use().to_csv(index=False, lineterminator="\n").encode()
        return f"cv.File({cells!r}, separator='comma', header=1, decimal='point')"
    if upload.is_series:
        if scene.data and scene.data.volume:
            return 'cv.read_volume(".")'
        page = f'cv.read_image(".", {reference.index})'
        return f"cv.File(cv.image_file({page}), levels=True)" if reference.levels else page
    if upload.bands:
        is_scan = upload.read(reference).title == "scan"
        paths = [f"cv.find_file({sha!r})" if is_scan else repr(name) for name, sha in upload.bands]
        source = f"cv.join_bands([{', '.join(f'cv.read_volume({path})' for path in paths)}])"
        if not (reference.part or reference.levels):
            return source
        source = f"image_bytes({source})"
    elif not upload.file_name:
        source = repr(upload.content)
    elif _shows_scan(scene) and not upload.member:
        source = f"cv.find_file({hashlib.sha256(upload.content).hexdigest()[:16]!r})"
    else:
        source = repr(upload.file_name)
    settings = {"part": reference.part} if reference.part else {}
    options: dict[str, object] = {**settings, **reference.table_settings}
    if reference.levels:
        options["levels"] = True
    if upload.member not in ("", parameter):
        options["member"] = upload.member
    return f"cv.File({source}{''.join(f', {key}={value!r}' for key, value in options.items())})"


def _shows_scan(scene: Scene) -> bool:
    """The names of a scan and of its maps may be a patient's."""
    return scene.data is not None and scene.data.title == "scan"


def _is_pasted(scene: Scene) -> bool:
    """The viewer has no file of pasted cells, so the script holds the columns that it needs."""
    upload = scene.uploads[own.file] if (own := scene.references.get("data")) else None
    return upload is not None and upload.kind == "table" and not upload.file_name
