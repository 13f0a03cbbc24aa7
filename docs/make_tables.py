"""Writes each lesson's table of parameters from its `Params`.

python -m docs.make_tables [LESSON...]
"""

import re
import sys
from pathlib import Path

from chanviz.engine.params import allowed, as_text, limits_of
from chanviz.lessons import LESSONS

_TABLE = re.compile(r"(?<=^## Link parameters\n\n)(\|.*\n)+", re.MULTILINE)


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
    lines = ["| Name | Default | Values | Meaning |", "|---|---|---|---|"]
    for (values, meaning), parameters in rows.items():
        names = ", ".join(f"`{each}`" for each in parameters)
        texts = [as_text(lesson.params.model_fields[each].default) for each in parameters]
        shown = texts if len(set(texts)) > 1 else texts[:1]
        defaults = "; ".join(f"`{text}`" if text else "empty" for text in shown)
        lines.append(f"| {names} | {defaults} | {values} | {meaning} |")
    return "\n".join(lines) + "\n"


def page_of(name: str) -> Path:
    return Path(__file__).parent / "lessons" / f"{name}.md"


if __name__ == "__main__":
    for each in sys.argv[1:] or LESSONS:
        text = page_of(each).read_text("utf-8")
        page_of(each).write_text(_TABLE.sub(lambda _, name=each: table_of(name), text), "utf-8")
