"""One HTML file that replays a tour, or one scene, with no server, network or Python."""

import base64
import gzip
import html
import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from chanviz.cache import cached
from chanviz.engine.live import LiveLesson
from chanviz.engine.recording.parts import Parts
from chanviz.engine.recording.recorder import Recording, choose_details
from chanviz.engine.tours.questions import Question
from chanviz.engine.tours.tour import Stop, Tour
from chanviz.files.figure_files import plotly_script
from chanviz.hosts.published.documents import document, modules_script

PLOTLY_FILE = "plotly.js"

_BODY = """<header>
<h1>{title}</h1>
<nav aria-label="Steps"{hidden}>
<select id="steps" aria-label="Step"></select>
<button id="back">Back</button>
<button id="next">Next</button>
</nav>
<button id="theme" aria-label="Light or dark" title="Light or dark">◐</button>
</header>
<main>
<section id="story" aria-live="polite">
<h2 id="title"></h2>
<div id="verdict" class="prose"></div>
<div id="text" class="prose"></div>
<div id="question" class="prose"></div>
</section>
<div id="stage"></div>
<noscript>This page needs JavaScript.</noscript>
</main>
<script type="application/json" id="tour">{tour}</script>
{contents}
{modules}"""


class Page:
    """Its size is checked when it is made. Iterating `work` then records one frame at a time."""

    def __init__(self, title: str, stops: Sequence[tuple[Stop, LiveLesson[Any] | None]]) -> None:
        self.title = title
        self._stops: list[dict[str, Any]] = []
        self._recordings: list[Recording] = []
        for stop, live in stops:
            self._stops.append(
                {
                    "step": stop.step,
                    "title": stop.title,
                    "html": stop.html,
                    "question": stop.question and _described(stop.question),
                    "lesson": live and live.lesson.name,
                    "recording": len(self._recordings) if live else None,
                }
            )
            if live:
                place = f"step {stop.step}" if stops[1:] else "the page"
                self._recordings.append(Recording(live, stop.move, place))
        choose_details(self._recordings)
        self.n_frames = sum(each.n_frames for each in self._recordings)
        self.work = self._recorded()

    @staticmethod
    def of_tour(tour: Tour) -> "Page":
        """The speaker's notes stay out of it."""
        stops = [(stop, stop.live() if stop.scene else None) for stop in tour.stops]
        return Page(tour.title, stops)

    @staticmethod
    def of_screen(live: LiveLesson[Any], moves: Sequence[str]) -> "Page":
        """What a viewer has on the stage, with its pin or sweep, under the lesson's question."""
        example = html.escape(live.lesson.example_in(live.shown.params))
        stop = Stop(step=1, title="", scene=None, html=example, notes="", move=tuple(moves))
        return Page(live.lesson.opening.question, [(stop, live)])

    def _recorded(self) -> Iterator[None]:
        parts = Parts()
        for recording in self._recordings:
            yield from recording.record(parts)

    def html(self, has_plotly_beside: bool = False) -> bytes:
        """Does what is left of the work first."""
        for _ in self.work:
            pass
        contents = [
            _packed(f"frames-{number}", each.result.encode())
            for number, each in enumerate(self._recordings)
        ]
        plotly = f'<script src="{PLOTLY_FILE}"></script>' if has_plotly_beside else _packed_plotly()
        body = _BODY.format(
            title=html.escape(self.title or "Tour"),
            hidden="" if self._stops[1:] else " hidden",
            tour=json.dumps({"stops": self._stops}).replace("<", r"\u003c"),
            contents="\n".join([plotly, *contents]),
            modules=modules_script("player.js"),
        )
        return document(self.title or "Tour", body)


def _described(question: Question) -> dict[str, Any]:
    return {
        "html": question.html,
        "choices": list(map(asdict, question.choices)),
        "number": question.number and asdict(question.number),
        "solution": question.solution,
    }


@cached()
def _packed_plotly() -> str:
    return _packed("plotly", plotly_script())


def _packed(name: str, content: bytes) -> str:
    text = base64.b64encode(gzip.compress(content, compresslevel=6, mtime=0)).decode()
    return f'<script type="text/plain" id="{name}">{text}</script>'
