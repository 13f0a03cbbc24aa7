from pathlib import Path

import click

from benchmarks import accuracy, library, page
from chanviz.paths import ASSETS


@click.command()
@click.option("--only", type=click.Choice(["page", "library", "accuracy"]))
@click.option(
    "--cases",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=ASSETS / "images",
    help="A folder of NAME.png and NAME.truth.png. The shipped brain slices by default.",
)
def main(only, cases):
    """Print every benchmark as a Markdown table."""
    parts = {"page": page.run, "library": library.run, "accuracy": lambda: accuracy.run(cases)}
    for name, run in parts.items():
        if only in (None, name):
            run()


main(prog_name="python -m benchmarks")
