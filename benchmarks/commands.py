"""The command line against a script on the usual library, start-up included."""

import subprocess
import sys
import tempfile

_PLOTLY = """import numpy as np, plotly.graph_objects as go, plotly.io as pio
from scipy.stats import dirichlet
x, y = np.meshgrid(*[np.linspace(0.001, 0.999, 200)] * 2)
def figure(alpha):
    inside, z = x + y < 1, np.full(x.shape, np.nan)
    z[inside] = dirichlet([3 + alpha, 1 + alpha, 6 + alpha]).pdf([x[inside], y[inside]])
    return go.Figure(go.Contour(z=z))
"""
_KALEIDO = """import kaleido
from chanviz.files.renderer import _OfflineChromium
kaleido.start_sync_server(mathjax=False, browser_cls=_OfflineChromium, silence_warnings=True)
"""
_SIZE = "width=896, height=504, scale=1920 / 896"

# arguments: the peer and its script
SCRIPTS = {
    "compute dirichlet": (
        "SciPy",
        "from scipy.stats import dirichlet; print(dirichlet([5, 3, 8]).entropy())",
    ),
    "compute boundaries --set data=iris": (
        "scikit-learn",
        "from sklearn import datasets, discriminant_analysis as d\n"
        "x, y = datasets.load_iris(return_X_y=True)\n"
        "print(d.QuadraticDiscriminantAnalysis().fit(x[:, 2:], y).score(x[:, 2:], y))",
    ),
    "compute segmentation --set data=camera --set method=otsu --set view=errors": (
        "scikit-image",
        "from skimage import data, filters; print(filters.threshold_multiotsu(data.camera()))",
    ),
    "render dirichlet --out a.html": ("Plotly", _PLOTLY + "figure(2).write_html('a.html')"),
    "render dirichlet --out a.png": (
        "Plotly and Kaleido",
        _PLOTLY + _KALEIDO + f"figure(2).write_image('a.png', {_SIZE})",
    ),
    "render dirichlet --sweep alpha=1:9:20 --out a.gif": (
        "Plotly, Kaleido and Pillow",
        _PLOTLY + _KALEIDO + "import io; from PIL import Image\n"
        "pngs = [figure(a).to_image('png', 960, 540) for a in np.linspace(1, 9, 20)]\n"
        "first, *rest = [Image.open(io.BytesIO(png)) for png in pngs]\n"
        "first.save('a.gif', save_all=True, append_images=rest)",
    ),
}


def python(*arguments):
    def run():
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, *arguments]
            subprocess.run(command, check=True, capture_output=True, cwd=folder)

    return run


def jobs():
    for arguments, (peer, script) in SCRIPTS.items():
        ours = python("-m", "chanviz", *arguments.split())
        yield f"`{arguments}`", f"a script on {peer}", ours, python("-c", script)
