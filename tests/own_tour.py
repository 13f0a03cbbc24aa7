"""A lecturer's own tour, with a table beside it, for the tests of publishing."""

import numpy as np
from click.testing import CliRunner

from chanviz.cli import main

TOUR = """
format = "chanviz tour"
version = 2
title = "Week <3> </script>"

[[step]]
title = "Shares"
scene = "dirichlet?counts=12,30,8&alpha=1&names=bike,bus,car&panels=posterior"
text = 'The prior is $\\alpha^2$ and <b>not bold</b>.'
notes = "A secret joke"

[[step]]
title = "Only words"
text = "No picture here."

[[step]]
scene = "dirichlet?counts=5,0,3&alpha=1&names=bike,bus,car&panels=posterior,counts"
move = []
question = "What chance has bus?"
number = "mean [bus]"
tolerance = 0.01
percent = true
answer = "One in eleven."

[[step]]
scene = "dirichlet?counts=6,6,8&alpha=1&panels=posterior"
move = ["counts"]
question = "Which is likeliest?"
choices = ["The first", "The third"]
correct = 2
feedback = ["Count again.", ""]
answer = "It was seen most often."

[[step]]
scene = "boundaries?x=width&y=height&label=kind&panels=plane"
data = "leaves.csv"
move = ["covariance"]
"""


def write_tour(folder, text=TOUR):
    rng = np.random.default_rng(3)
    rows = [
        f"{rng.normal(centre):.2f},{rng.normal(2 * centre, centre):.2f},{kind},private{n}"
        for centre, kind in ((1, "oak"), (3, "elm"))
        for n in range(30)
    ]
    (folder / "leaves.csv").write_text("\n".join(["width,height,kind,finder", *rows]))
    (folder / "week.toml").write_text(text, "utf-8")
    return folder / "week.toml"


def publish(*arguments):
    return CliRunner().invoke(main, ["publish", *map(str, arguments)])
