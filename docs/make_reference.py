"""Writes docs/reference.md from the docstrings of the public names.

python -m docs.make_reference
"""

import inspect
import re
import textwrap
from pathlib import Path

import chanviz
import chanviz.estimators
from chanviz.cache import lazy

PAGE = Path(__file__).parent / "reference.md"
PUBLIC = {
    name: getattr(package, name)
    for package in (chanviz, chanviz.estimators)
    for name in package.__all__
}

# Each topic with the packages of `chanviz` that it covers. A name goes to the first that has it.
_TOPICS = {
    "Counts": ["maths.dirichlet"],
    "Channels and smoothing": ["maths.channels", "maths.denoising"],
    "Dependence": ["maths.copula"],
    "Densities and decisions": ["maths.densities", "maths.mixture", "maths.classifier"],
    "scikit-learn estimators": ["estimators"],
    "Random fields and regions": ["maths"],
    "Lessons": ["lessons", "engine", "hosts"],
    "Files": ["files"],
}
_INTRODUCTION = """\
# Reference

Every name here is in `chanviz`, except the estimators, which are in `chanviz.estimators`.
[The library](library.md) gives the rules that they share. The examples of methods assume
`import chanviz as cv` and `import numpy as np`.

`python -m docs.make_reference` writes this page from the docstrings, which `help()` shows too."""


def sections_of(subject: object) -> dict[str, str]:
    """A numpydoc docstring by its headings. The text before the first is under ""."""
    parts = ["", *re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(subject) or "", flags=re.M)]
    return {heading: text.strip() for heading, text in zip(parts[::2], parts[1::2], strict=True)}


def entries_of(section: str) -> list[tuple[str, str, str]]:
    """The (names, type, description) of each entry in a section such as Parameters."""
    entries = re.findall(r"^(\S.*?)(?: : (.*))?$((?:\n+ .*)*)", section, flags=re.M)
    return [(names, kind, " ".join(text.split())) for names, kind, text in entries]


def members_of(subject: object) -> dict[str, object]:
    """A class's public methods and computed attributes that chanviz wrote and documented."""
    found = {}
    for owner in getattr(subject, "__mro__", ()):
        for name in vars(owner) if owner.__module__.startswith("chanviz") else ():
            member = getattr(subject, name, None)
            is_ours = callable(member) and member.__module__.startswith("chanviz")
            if name[0] != "_" and (isinstance(member, property | lazy) or is_ours):
                found[name] = member
    return {name: member for name, member in found.items() if member.__doc__}


def arguments_of(subject: object) -> list[inspect.Parameter]:
    parameters = inspect.signature(subject).parameters.values()
    return [each.replace(annotation=each.empty) for each in parameters if each.name != "self"]


def _call(name: str, subject: object) -> str:
    return f"{name}{inspect.Signature(arguments_of(subject))}" if callable(subject) else name


def _escaped(text: str) -> str:
    """Outside backticks, Markdown must not take *, < or a[k](x) for markup."""
    return re.sub(r"`[^`]*`|([*<]|(?<=\])\()", lambda found: "\\" * bool(found[1]) + found[0], text)


def _bullet(text: str) -> str:
    return textwrap.fill(
        text, 100, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False
    )


def _entry(names: str, kind: str, description: str) -> str:
    head = f"`{names}`" + (f" ({_escaped(kind)})" if kind else "")
    return _bullet(f"{head}: {_escaped(description)}" if description else head)


def _described(name: str, subject: object, level: int) -> list[str]:
    sections, blocks = sections_of(subject), [f"{'#' * level} {name}"]
    if inspect.isfunction(subject) or inspect.ismethod(subject) or "Parameters" in sections:
        call = textwrap.fill(_call(name, subject), 96, subsequent_indent="    ")
        blocks.append(f"```text\n{call}\n```")
    for heading, text in sections.items():
        if heading == "Examples":
            blocks.append(f"```pycon\n{text}\n```")
        elif heading in ("Parameters", "Attributes", "Returns", "Raises"):
            blocks += [f"**{heading}**", "\n".join(_entry(*each) for each in entries_of(text))]
        else:
            blocks.append(_escaped(text))
    return blocks


def _link(name: str) -> str:
    return f"[`{name}`](#{name.lower().replace('.', '')})"


def _topic_of(subject: object) -> str:
    module = subject.__module__.removeprefix("chanviz.")
    return next(topic for topic, homes in _TOPICS.items() if module.startswith(tuple(homes)))


def reference() -> str:
    """A method with an example has a heading of its own, once. Other members get a line."""
    index, blocks, headed = ["| Topic | Names |", "|---|---|"], [], {}
    for topic in _TOPICS:
        names = sorted(name for name, subject in PUBLIC.items() if _topic_of(subject) == topic)
        index.append(f"| {topic} | {', '.join(map(_link, names))} |")
        blocks.append(f"## {topic}")
        for name in names:
            lines, methods = [], []
            for own, member in members_of(PUBLIC[name]).items():
                sections = sections_of(member)
                if member in headed:
                    lines.append(f"- `{own}`: as {_link(headed[member])}")
                elif "Examples" in sections:
                    headed[member] = f"{name}.{own}"
                    methods += _described(headed[member], member, 4)
                else:
                    lines.append(_entry(_call(own, member), "", " ".join(sections[""].split())))
            others = ["**Also**", "\n".join(lines)] if lines else []
            blocks += [*_described(name, PUBLIC[name], 3), *others, *methods]
    return "\n\n".join([_INTRODUCTION, "\n".join(index), *blocks]) + "\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), "utf-8")
