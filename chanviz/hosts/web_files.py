"""The stage's files together with a host's own, for hosts that have no server to hand them out."""

from importlib.resources import files

from chanviz.cache import cached
from chanviz.figures.raster import data_url


def modules(host: str) -> dict[str, str]:
    """Each script's source, by its file's name. `host` is the host's package."""
    return {name: file.decode() for name, file in _files(host).items() if name.endswith(".js")}


def style(host: str, own: str) -> str:
    """The stage's style sheet and the host's sheet `own`, with the font of the formulas inside."""
    web = _files(host)
    font = data_url("font/woff2", web["math.woff2"])
    licence = f"/* {web['math-licence.txt'].decode()} */"
    return (web["stage.css"] + web[own]).decode().replace("math.woff2", font) + licence


@cached()
def _files(host: str) -> dict[str, bytes]:
    folders = [files(package) / "web" for package in ("chanviz", host)]
    return {file.name: file.read_bytes() for folder in folders for file in folder.iterdir()}
