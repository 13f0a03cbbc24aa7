"""Thirty viewers on loopback. They speak the browser's two protocols, and draw nothing."""

import asyncio
import json
import random
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack
from itertools import cycle

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import connect

from benchmarks.inputs import image_file, table_file
from benchmarks.page import serving_stock
from benchmarks.report import heading, row, verdict
from chanviz.lessons import LESSONS
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz

N_VIEWERS, PAUSE_SECONDS = 30, 2
MOST_DELAY_MS, LEAST_CAPACITY_RATIO = 250, 3


class Visitor:
    """A viewer of any Streamlit page."""

    def __init__(self, address, page, seed):
        self.address, self.page, self.rng = address.replace("http", "ws"), page, random.Random(seed)
        self.elements, self.page_hash = [], ""
        self.headers = {"Cookie": f"chanviz_seat={seed}"}  # by which nginx chooses the process

    async def arrive(self, stack):
        self.socket = await stack.enter_async_context(self._connect("_stcore/stream"))
        await self.rerun()
        return self

    def _connect(self, path):
        options = {"max_size": None, "ping_interval": None, "proxy": None}
        return connect(f"{self.address}/{path}", additional_headers=self.headers, **options)

    async def rerun(self, *widgets):
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.page_script_hash = self.page, self.page_hash
        state.widget_states.widgets.extend(widgets)
        await self.socket.send(message.SerializeToString())
        self.elements = []
        while True:
            answer = ForwardMsg.FromString(await self.socket.recv())
            kind = answer.WhichOneof("type")
            if kind == "new_session":
                self.session, self.elements = answer.new_session.initialize.session_id, []
            if kind == "script_finished":
                if answer.script_finished == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                    continue
                assert not self.found("exception"), self.page
                return
            if kind == "navigation":
                self.page_hash = answer.navigation.page_script_hash
            elif answer.delta.HasField("new_element"):
                self.elements.append(answer.delta.new_element)

    def found(self, kind):
        return [getattr(each, kind) for each in self.elements if each.HasField(kind)]

    async def use_widget(self):
        value = {"data": [round(self.rng.uniform(-4, 4), 2)]}
        await self.rerun(WidgetState(id=self.found("slider")[0].id, double_array_value=value))


class Student(Visitor):
    """A viewer of a lesson."""

    async def arrive(self, stack):
        await super().arrive(stack)
        self.stage = await stack.enter_async_context(self._connect("_stage/socket"))
        await self.stage.send(self._mounted()["token"])
        await self.frame()
        return self

    def _mounted(self):
        return json.loads(self.found("bidi_component")[0].json)

    async def frame(self, **request):
        """Reads the answer but for its figures."""
        await self.stage.send(json.dumps(request))
        answer = await self.stage.recv()
        head = json.loads(answer[: answer.index(b',"figures":')] + b"}")
        self.toolbar = head["toolbar"] or self.toolbar
        self.controls = json.loads(b"{" + answer[answer.rindex(b'"grid":') :])

    async def use_toolbar(self):
        """Picks from the toolbar's first row of choices, or else from its first menu."""
        choices = [field for field in self.toolbar["fields"] if "options" in field]
        field = min(choices, key=lambda each: each["kind"] != "switch")
        await self.frame(control=field["name"], text=self.rng.choice(field["options"])[0])

    async def use_widget(self):
        await self.use_toolbar()
        await self.rerun()

    async def use_slider(self):
        slider = self.rng.choice(self.controls["sliders"])
        low, high, share = slider["low"], slider["high"], self.rng.random()
        value = low * (high / low) ** share if slider["is_log"] else low + share * (high - low)
        value = round(value) if slider["step"] >= 1 else value
        await self.frame(control=slider["name"], values=[min(max(value, low), high)])


async def arrived(stack, kind, address, pages, n_viewers=N_VIEWERS):
    pages = cycle(pages)
    return [await kind(address, next(pages), n).arrive(stack) for n in range(n_viewers)]


async def capacity(kind, address, pages, action, seconds=15):
    """Answers a second, when every viewer asks again as soon as it has one."""
    async with AsyncExitStack() as stack:
        viewers, start = await arrived(stack, kind, address, pages), time.perf_counter()

        async def count(viewer):
            n_answers = 0
            while time.perf_counter() < start + seconds:
                await action(viewer)
                n_answers += 1
            return n_answers

        return sum(await asyncio.gather(*map(count, viewers))) / (time.perf_counter() - start)


async def lecture(address, seconds, n_viewers=N_VIEWERS, pause=PAUSE_SECONDS, has_begun=None):
    """(lesson, ms to the new picture) for each change: a slider's release or a toolbar's choice."""
    delays = []
    async with AsyncExitStack() as stack:
        viewers = await arrived(stack, Student, address, LESSONS, n_viewers)
        start = time.perf_counter()
        if has_begun:
            has_begun.set()

        async def attend(viewer):
            due = start + viewer.rng.uniform(0, pause)
            while due < start + seconds:
                await asyncio.sleep(due - time.perf_counter())
                is_slider = viewer.controls.get("sliders") and viewer.rng.random() < 0.5
                await (viewer.use_slider() if is_slider else viewer.use_toolbar())
                # Counted from when it was due, so that a server that falls behind shows it.
                delays.append((viewer.page, 1000 * (time.perf_counter() - due)))
                await viewer.rerun()  # for the explanation, as the browser asks
                due += pause * viewer.rng.uniform(0.75, 1.25)

        await asyncio.gather(*map(attend, viewers))
    return delays


def _beside_heavy_jobs(browser, address):
    """A viewer's slowest answer while another's big upload is opened, from a real browser."""
    heading("Another viewer's job", "It takes, ms", "Median answer meanwhile, ms", "Slowest, ms")
    jobs = {
        "a million rows into boundaries": ("boundaries", table_file(10**6)),
        "24 megapixels into segmentation": ("segmentation", image_file(4900, 8)),
    }

    async def keep_asking(is_done):
        async with AsyncExitStack() as stack:
            viewer, delays = await Student(address, "bayes-rule", 0).arrive(stack), []
            while not is_done.is_set():
                start = time.perf_counter()
                await viewer.use_slider()
                delays.append(1000 * (time.perf_counter() - start))
                await asyncio.sleep(0.05)
            return delays

    for title, (lesson, content) in jobs.items():
        other = Viewer(browser.new_page(viewport=PROJECTOR), address).open(lesson)
        is_done, start = threading.Event(), time.perf_counter()
        with ThreadPoolExecutor(1) as pool:
            asking = pool.submit(asyncio.run, keep_asking(is_done))
            try:
                with other.redrawn():
                    other.upload("file", content)
            finally:
                is_done.set()
            took, delays = 1000 * (time.perf_counter() - start), asking.result()
        row(title, took, statistics.median(delays), max(delays))


def _megabytes():
    return sum(child.memory_info().rss for child in psutil.Process().children(True)) / 2**20


def run():
    with serving_stock() as address:
        stock = asyncio.run(capacity(Visitor, address, [""], Visitor.use_widget))
    with serving_chanviz() as address:
        asyncio.run(lecture(address, 20))  # a warm server
        delays = [ms for _, ms in asyncio.run(lecture(address, 60))]
        rates = {
            title: asyncio.run(capacity(Student, address, LESSONS, action))
            for title, action in [
                ("chanviz, a rerun alone", Student.rerun),
                ("chanviz, a toolbar change with its new picture", Student.use_widget),
            ]
        }
        with launched_browser() as browser:
            _beside_heavy_jobs(browser, address)
    heading("30 viewers at once", "Reruns a second", "Times the stock page", "Target")
    row("the stock page", stock, "", "")
    for title, rate in rates.items():
        row(title, rate, rate / stock, verdict(rate >= LEAST_CAPACITY_RATIO * stock))
    slow = statistics.quantiles(delays, n=20)[-1]
    heading("30 viewers, a change every 2 s each", "Median, ms", "95% within, ms", "Target")
    row(f"{len(delays):,} changes", statistics.median(delays), slow, verdict(slow <= MOST_DELAY_MS))


def soak(minutes=20):
    """The server's memory, with the whole class leaving and a new one coming every two minutes."""
    heading("Minutes", "Server's memory, MB")
    with serving_chanviz() as address:
        for done in range(2, minutes + 1, 2):
            asyncio.run(lecture(address, 120))
            row(done, _megabytes())
