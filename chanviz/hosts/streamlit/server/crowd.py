"""Frames for many viewers at once: each is computed once, and a crowd's drags use every core.

Only viewers without a file of their own take part, so no upload leaves its session.
"""

import os
import threading
from concurrent.futures import BrokenExecutor, Future
from contextlib import suppress

import psutil
from loky import ProcessPoolExecutor, cpu_count

from chanviz.cache import cached
from chanviz.engine.frames import Answer, Frame, Request, answer_to, frame_of
from chanviz.engine.live import Conceal, LiveLesson, Shown
from chanviz.engine.params import P, Parameters
from chanviz.engine.scene import Scene
from chanviz.lessons import LESSONS
from chanviz.lessons.opening import open_scene

LEAST_CROWD = 4  # open stages, for which the workers start

_MOST_WORKERS = 8
_MOST_FRAMES = 256


def shared_answer(live: LiveLesson[P], request: Request) -> Answer:
    shown = live.shown
    is_drag = request.control is not None and request.text is None and not request.final
    if is_drag and _is_shared(live, shown):
        with suppress(ValueError):  # the usual way finds the same error, and words it
            params = live.dragged(request.control or "", request.values)
            frame = _frame(live.lesson.name, params, shown.conceal, _look_of(request))
            status = {"revision": shown.revision, "final": False, "problem": "", "refused": None}
            return Answer(status, frame)
    return answer_to(live, request, _drawn)


def _is_shared(live: LiveLesson[P], shown: Shown[P]) -> bool:
    return bool(shown.scene and not shown.mode and not live.uploads)


def _look_of(request: Request) -> Request:
    return Request(final=request.final, dark=request.dark, type_scale=request.type_scale)


def _drawn(live: LiveLesson[P], shown: Shown[P], request: Request) -> Frame:
    if request.final and _is_shared(live, shown):
        return _frame(live.lesson.name, shown.params, shown.conceal, _look_of(request))
    return frame_of(live, shown, request)


@cached(_MOST_FRAMES)
def _frame(lesson: str, params: Parameters, conceal: Conceal, look: Request) -> Frame:
    """A final frame's scene is in this process already."""
    arguments = lesson, params, conceal, look
    return _computed(*arguments) if look.final else WORKERS.frame(*arguments)


def _computed(lesson: str, params: Parameters, conceal: Conceal, look: Request) -> Frame:
    live = LiveLesson(LESSONS[lesson], {})
    if look.final:
        live.show(params, conceal)
        return frame_of(live, live.shown, look)
    scene = Scene(live.lesson, params, {}, draft=True)
    return frame_of(live, Shown(params, 0, scene=scene, conceal=conceal), look)


def load_lessons() -> None:
    """With their samples, so that no viewer is the first."""
    for link in [*LESSONS, "retrieval?family=gaussian"]:
        open_scene(link).figures()


class _Workers:
    """A process for each core. Until they are ready, and for a lone drag, this one does it."""

    def __init__(self) -> None:
        self._pool: ProcessPoolExecutor | None = None
        self._ready: Future[int] = Future()
        self._lock, self._n_drags = threading.Lock(), 0

    def start(self) -> None:
        with self._lock:
            if self._pool is None and cpu_count() > 1:
                n_workers = min(cpu_count(), _MOST_WORKERS)
                self._pool = ProcessPoolExecutor(
                    n_workers, initializer=_begin, initargs=[os.getpid()]
                )
                self._ready = self._pool.submit(os.getpid)

    def stop(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)

    def frame(self, lesson: str, params: Parameters, conceal: Conceal, look: Request) -> Frame:
        with self._lock:
            self._n_drags += 1
            pool = self._pool if self._n_drags > 1 and self._ready.done() else None
        try:
            if pool:
                try:
                    return pool.submit(_computed, lesson, params, conceal, look).result()
                except BrokenExecutor:
                    self.stop()  # the next viewer to come starts new ones
            return _computed(lesson, params, conceal, look)
        finally:
            with self._lock:
                self._n_drags -= 1


WORKERS = _Workers()


def _begin(server: int) -> None:
    """A worker ends with the server, also when that is killed."""

    def end_with_server() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(server).wait()
        os._exit(0)

    threading.Thread(target=end_with_server, daemon=True).start()
    load_lessons()
