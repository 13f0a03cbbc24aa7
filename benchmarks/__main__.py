from pathlib import Path

import click

from benchmarks import accuracy, classroom, lessons, library, page, poll, publishing
from chanviz.paths import ASSETS

PARTS = {
    "page": page.run,
    "classroom": classroom.run,
    "poll": poll.run,
    "publishing": publishing.run,
    "library": library.run,
    "lessons": lessons.run,
}


@click.command()
@click.option("--only", type=click.Choice([*PARTS, "accuracy", "soak"]))
@click.option(
    "--cases",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    default=ASSETS / "images",
    help="A folder of NAME.png and NAME.truth.png. The shipped brain slices by default.",
)
def main(only, cases):
    """Print the benchmarks as Markdown tables. The soak, of 20 minutes, runs only when named."""
    parts = {**PARTS, "accuracy": lambda: accuracy.run(cases)}
    for run in [{**parts, "soak": classroom.soak}[only]] if only else parts.values():
        run()


main(prog_name="python -m benchmarks")
