"""A tour on paper: each step's text and picture, and the answers at the end."""

import html

from chanviz.engine.controls.formulas import Formula
from chanviz.engine.saving.look import WHOLE_VIEW, Look
from chanviz.engine.saving.printing import Printer
from chanviz.engine.tours.tour import Stop, Tour
from chanviz.figures.description import description
from chanviz.figures.raster import data_url
from chanviz.figures.theme import LIGHT
from chanviz.hosts.published.documents import document

_LOOK = Look(figure=WHOLE_VIEW, size="12.2x9.2cm", font_size=6.5)  # as wide as in page.css


def handout(tour: Tour, printer: Printer) -> bytes:
    """As HTML for printing. A question's picture is concealed as it is on the screen."""
    steps, answers = [], []
    for stop, following in zip(tour.stops, [*tour.stops[1:], None], strict=True):
        if stop.is_answer:
            continue
        steps.append(_section(stop, stop.html + _asked(stop), printer))
        if stop.question and following:
            solution = f"<p><b>{stop.question.solution}</b></p>" if stop.question.solution else ""
            text = f'<div class="asked">{stop.question.html}</div>{solution}{following.html}'
            answers.append(_section(following, text, printer))
    body = f"<h1>{html.escape(tour.title)}</h1>{''.join(steps)}"
    if answers:
        body += f'<div class="answers"><h1>Answers</h1>{"".join(answers)}</div>'
    return document(tour.title, body, "handout")


def _asked(stop: Stop) -> str:
    if not (question := stop.question):
        return ""
    choices = "".join(f"<li>{each.html}</li>" for each in question.choices)
    blank = f"<p>Your answer: {'_' * 16} {question.number.unit}</p>" if question.number else ""
    return f'<div class="asked">{question.html}</div><ul class="choices">{choices}</ul>{blank}'


def _section(stop: Stop, text: str, printer: Printer) -> str:
    heading = html.escape(f"{stop.step}. {stop.title}" if stop.title else f"Step {stop.step}")
    picture = _picture(stop, printer) if stop.scene else ""
    return f'<section><h2>{heading}</h2><div class="prose">{text}</div>{picture}</section>\n'


def _picture(stop: Stop, printer: Printer) -> str:
    shown = stop.live().shown
    screen = shown.screen(LIGHT)
    assert screen
    source = data_url("image/svg+xml", printer.still(screen, _LOOK, "svg"))
    words = html.escape(" ".join(map(description, screen.figures.values())))
    formula = "".join(map(_formula, shown.formulas()[:1]))
    return f'<div class="view"><img src="{source}" alt="{words}">{formula}</div>'


def _formula(formula: Formula) -> str:
    cells = "".join(f"<span>{cell}</span>" for cell in formula.cells())
    return f'<div class="cv-formula"><div>{cells}</div><p>{html.escape(formula.caption)}</p></div>'
