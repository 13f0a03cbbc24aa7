"""Writes the manual's reference tables from the code: parameters, options and parts of a page.

python -m docs.make_tables [PAGE...]
"""

import re
import sys
from pathlib import Path

import click

from chanviz.cli import main
from chanviz.engine.params import allowed, as_text, limits_of
from chanviz.engine.saving.look import Look
from chanviz.hosts.streamlit.options import PARTS
from chanviz.lessons import LESSONS

DOCS = Path(__file__).parent


def _table(titles: list[str], rows: list[list[str]]) -> str:
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in rows]
    return "\n".join([f"| {' | '.join(titles)} |", "|---" * len(titles) + "|", *lines, ""])


def table_of(name: str) -> str:
    """Parameters that have the same values and meaning, such as each class’s, share a row."""
    lesson = LESSONS[name]
    rows: dict[tuple[str, str], list[str]] = {}
    for parameter in lesson.params.model_fields:
        limits = limits_of(lesson.params, parameter)
        values = allowed(limits).removesuffix(", separated by commas").removeprefix("one of ")
        if parameter == "data" and lesson.data:
            values = ", ".join([*filter(None, lesson.data.samples), "or an upload"])
        rows.setdefault((values, limits["description"]), []).append(parameter)
    lines = []
    for (values, meaning), parameters in rows.items():
        names = ", ".join(f"`{each}`" for each in parameters)
        texts = [as_text(lesson.params.model_fields[each].default) for each in parameters]
        shown = texts if len(set(texts)) > 1 else texts[:1]
        defaults = "; ".join(f"`{text}`" if text else "empty" for text in shown)
        lines.append([names, defaults, values, meaning])
    return _table(["Name", "Default", "Values", "Meaning"], lines)


def _with_plain_range(meaning: str) -> str:
    meaning = re.sub(r"\[(\d+)<=x<=(\d+)]", r"[\1 to \2]", meaning)
    return meaning.replace("[x>=", "[from ").replace("[x>", "[above ")


def _options_of(command: click.Command) -> dict[str, list[str]]:
    """Each option's row, in the words of `--help`."""
    context = command.make_context(command.name, [], resilient_parsing=True)
    rows = {}
    for option in command.params:
        if option.expose_value and isinstance(option, click.Option):
            record = option.get_help_record(context)
            usage, meaning = (" ".join(each.split()) for each in record)
            rows[option.name] = [
                f"`{usage.replace('INTEGER RANGE', 'N')}`",
                _with_plain_range(meaning),
            ]
    return rows


def tables() -> dict[tuple[str, str], str]:
    """By page and heading. A table is the first one below its heading."""
    options = {name: _options_of(each) for name, each in {"": main, **main.commands}.items()}
    compute, render = options["compute"], options["render"]
    look = {name: render.pop(name) for name in Look.model_fields}
    scene = {name: render.pop(name) for name in list(compute) if name in render}
    groups = {
        ("command-line.md", "The dashboard"): options[""].values(),
        ("command-line.md", "A scene"): scene.values(),
        ("command-line.md", "compute"): [row for name, row in compute.items() if name not in scene],
        ("command-line.md", "render"): render.values(),
        ("command-line.md", "publish"): options["publish"].values(),
        ("command-line.md", "segment"): options["segment"].values(),
        ("figures.md", "Choices"): look.values(),
    }
    parts = [[f"`{name}`", title] for name, (title, _) in PARTS.items()]
    return {
        **{place: _table(["Option", "Meaning"], list(rows)) for place, rows in groups.items()},
        ("publishing.md", "Parts that you can hide"): _table(["Name", "Hides"], parts),
        **{(f"lessons/{name}.md", "Link parameters"): table_of(name) for name in LESSONS},
    }


def with_table(text: str, heading: str, table: str) -> str:
    found = re.search(rf"^#+ {heading}\n(?:(?![|#]).*\n)*((?:\|.*\n)+)", text, re.MULTILINE)
    assert found, f"no table below the heading {heading}"
    return text[: found.start(1)] + table + text[found.end(1) :]


if __name__ == "__main__":
    for (name, heading), table in tables().items():
        if not sys.argv[1:] or Path(name).stem in sys.argv[1:]:
            page = DOCS / name
            page.write_text(with_table(page.read_text("utf-8"), heading, table), "utf-8")
