"""Recording screens, each at the finest detail that the file has room for."""

import json
import math
import zlib
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from chanviz.engine.controls.fields import Choice
from chanviz.engine.controls.stage import Handle, Slider
from chanviz.engine.frames import Conversation, Request
from chanviz.engine.live import LiveLesson
from chanviz.engine.recording.parts import Parts
from chanviz.engine.recording.tracks import Value, tracks_for
from chanviz.files.source import MEGABYTE
from chanviz.maths.reprs import counted

MOST_MEGABYTES = 40  # of compressed frames, which makes a file of about 55 MB
MOST_FRAMES = 1000  # of one screen

_DETAILS = (51, 41, 26, 21, 16, 11, 8, 6)  # places along a slider, the finest first
_USUAL_MEGABYTES, _MEGABYTES_A_SCREEN = 3.8, 0.3  # the larger of these is aimed at


class Recording:
    """A screen with a frame for each combination of the values of the controls in `moves`.

    `place` names it in messages.
    """

    def __init__(self, live: LiveLesson[Any], moves: Sequence[str] | None, place: str) -> None:
        self._live, self._start, self.place = live, live.shown, place
        self.tracks = tracks_for(live, moves)
        self.result = ""
        self.details = list(_DETAILS)
        self._first_bytes, self._next_bytes = self._sampled_sizes()

    @property
    def values(self) -> list[Sequence[Value]]:
        return [track.values(self.details[0]) for track in self.tracks]

    @property
    def n_frames(self) -> int:
        return math.prod(map(len, self.values))

    @property
    def expected_bytes(self) -> float:
        return self._first_bytes + (self.n_frames - 1) * self._next_bytes

    def _sampled_sizes(self) -> tuple[float, float]:
        """The compressed size of the first frame, and of one more."""
        parts, sizes = Parts(), []
        for share in (0, 0.4, 0.6):
            if self._frames_at([each[int(share * len(each))] for each in self.values], parts):
                sizes.append(len(zlib.compress(parts.take_new().encode())))
        return sizes[0], max(sizes[1:], default=sizes[0])

    def record(self, parts: Parts) -> Iterator[None]:
        """Works out one frame at a time, and then sets `result`, which is JSON."""
        values, frames = self.values, []
        for index in product(*(range(len(each)) for each in values)):
            at = [each[step] for each, step in zip(values, index, strict=True)]
            if looks := self._frames_at(at, parts):
                frames.append({"at": index, **looks})
            yield
        tracks = [
            {"name": track.control.name, "values": own, **track.described(self.details[0])}
            for track, own in zip(self.tracks, values, strict=True)
        ]
        whole = json.dumps({"tracks": tracks, "frames": frames}, separators=(",", ":"))
        self.result = f'{whole[:-1]},"parts":{parts.take_new()}}}'

    def _frames_at(self, values: Sequence[Value], parts: Parts) -> dict[str, Any]:
        """A light and a dark frame, or none where these values give no picture."""
        live = LiveLesson(self._live.lesson, self._live.uploads)
        live.shown = self._start
        try:
            for track, value, known in zip(self.tracks, values, self.values, strict=True):
                if value == known[0]:
                    continue
                if isinstance(value, str):
                    live.enter(track.control.name, value)
                else:
                    live.gesture(track.control.name, value, is_final=True)
        except ValueError:
            return {}
        if live.shown.error:
            return {}
        return {
            look: parts.add_frame(self._bare(Conversation().answer(live, Request(dark=is_dark))))
            for look, is_dark in (("light", False), ("dark", True))
        }

    def _bare(self, frame: dict[str, Any]) -> dict[str, Any]:
        """The frame without the controls that are not recorded."""

        def recorded(controls: Sequence[dict[str, Any]], kind: type) -> list[dict[str, Any]]:
            own = {t.control.name: t for t in self.tracks if isinstance(t.control, kind)}
            return [
                each | own[each["name"]].described(self.details[0])
                for each in controls
                if each["name"] in own
            ]

        fields = recorded([*frame["toolbar"]["fields"], *frame["toolbar"]["settings"]], Choice)
        return frame | {
            "revision": 0,
            "toolbar": {"fields": fields, "panels": [], "settings": []},
            "sliders": recorded(frame["sliders"], Slider),
            "handles": recorded(frame["handles"], Handle),
            "brushes": [],
            "buttons": [],
            "hovers": [],
            "zoomed": {},
        }


def choose_details(recordings: Sequence[Recording]) -> None:
    """Coarsens the largest recordings until all fit, or says what to reduce."""
    for each in recordings:
        while each.n_frames > MOST_FRAMES and each.details[1:]:
            del each.details[0]
        if each.n_frames > MOST_FRAMES:
            raise ValueError(
                f"{each.place} would need {each.n_frames:,} frames, and the limit is "
                f"{MOST_FRAMES:,}; let it move fewer than {counted(len(each.tracks), 'control')}"
            )
    aim = min(max(_USUAL_MEGABYTES, _MEGABYTES_A_SCREEN * len(recordings)), MOST_MEGABYTES)
    sizes = {each: each.expected_bytes / MEGABYTE for each in recordings}
    while sum(sizes.values()) > aim and (fine := [each for each in sizes if each.details[1:]]):
        largest = max(fine, key=sizes.__getitem__)
        del largest.details[0]
        sizes[largest] = largest.expected_bytes / MEGABYTE
    if sum(sizes.values()) > MOST_MEGABYTES:
        largest = max(sizes, key=sizes.__getitem__)
        raise ValueError(
            f"the pictures would take about {sum(sizes.values()):,.0f} MB, and the limit is "
            f"{MOST_MEGABYTES} MB. The largest part is {largest.place}, with "
            f"{sizes[largest]:,.1f} MB: let it move fewer controls or show fewer panels, or "
            "split the tour"
        )
