from pathlib import Path

import click

from benchmarks import (
    accuracy,
    classroom,
    crowd,
    lessons,
    library,
    notebook,
    page,
    poll,
    proxy,
    publishing,
    real_images,
)
from chanviz.paths import ASSETS

PARTS = {
    "page": page.run,
    "notebook": notebook.run,
    "classroom": classroom.run,
    "crowd": crowd.run,
    "poll": poll.run,
    "proxy": proxy.run,
    "publishing": publishing.run,
    "library": library.run,
    "lessons": lessons.run,
}
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command()
@click.option("--only", type=click.Choice([*PARTS, "accuracy", "real-images", "soak"]))
@click.option(
    "--cases",
    type=FOLDER,
    default=ASSETS / "images",
    help="A folder of NAME.png and NAME.truth.png. The shipped brain slices by default.",
)
@click.option("--real-images", "real", type=FOLDER, help="A folder of images with experts' labels.")
def main(only, cases, real):
    """Print the benchmarks as Markdown tables. The soak, of 20 minutes, runs only when named."""
    parts = {**PARTS, "accuracy": lambda: accuracy.run(cases)}
    if real:
        parts["real-images"] = lambda: real_images.run(real)
    elif only == "real-images":
        raise click.UsageError("give the folder with --real-images")
    for run in [{**parts, "soak": classroom.soak}[only]] if only else parts.values():
        run()


main(prog_name="python -m benchmarks")
