"""Thirty viewers who all drag, sweep, open one heavy link or upload at once, on loopback."""

import asyncio
import io
import math
import statistics
import time
from contextlib import AsyncExitStack
from uuid import uuid4

import numpy as np
import psutil
import requests
from PIL import Image
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState

from benchmarks.classroom import N_VIEWERS, Student, arrived
from benchmarks.report import heading, row, verdict
from tests.browser.harness import serving_chanviz

SECONDS, MOST_DELAY_MS, BUDGETS_GB = 8, 100, (2, 8)
# (lesson, slider or None for the main handle, least redraws a second for each viewer)
DRAGS = [("dirichlet", None, 12), ("dirichlet", "alpha", 12), ("boundaries", None, 8)]
HEAVY_LINK = "view=learning&n_classes=6&n_components=2&n_train=2000&seed={}"


async def _beside(address, jobs):
    """The jobs' results, their seconds, and another viewer's median answer meanwhile, in ms."""
    async with AsyncExitStack() as stack:
        other, delays = await Student(address, "bayes-rule", time.time()).arrive(stack), []
        task = asyncio.ensure_future(_timed(jobs))
        while not task.done():
            start = time.perf_counter()
            await other.use_slider()
            delays.append(1000 * (time.perf_counter() - start))
            await asyncio.sleep(0.25)
        return *task.result(), statistics.median(delays)


async def _drag(viewer, slider_name):
    """Redraws a second. Each viewer has a path of their own, and comes to no point twice."""
    start, n_frames = time.perf_counter(), 0
    phase, speed, reach = (viewer.rng.uniform(*each) for each in [(0, 7), (2, 5), (0.1, 0.3)])
    slider = next((s for s in viewer.controls["sliders"] if s["name"] == slider_name), None)
    handle = viewer.controls["handles"][0]
    while (elapsed := time.perf_counter() - start) < SECONDS:
        x, y = (reach * turn(phase + speed * elapsed) for turn in (math.sin, math.cos))
        if slider:
            await viewer.frame(control=slider_name, values=[slider["value"] * 10**x], final=False)
        else:
            values = [handle["x"] + x, handle["y"] + y]
            await viewer.frame(control=handle["name"], values=values, final=False)
        n_frames += 1
    return n_frames / elapsed


async def _dragging(address, lesson, slider):
    async with AsyncExitStack() as stack:
        viewers = await arrived(stack, Student, address, [lesson])
        rates, _, delay = await _beside(address, [_drag(viewer, slider) for viewer in viewers])
        return statistics.mean(rates), delay


async def _timed(jobs):
    start = time.perf_counter()
    results = await asyncio.gather(*jobs)
    return results, time.perf_counter() - start


async def _one_and_all(address, lesson, prepare, act):
    """Seconds for one viewer and for all. They differ in their seed, so nothing is reused."""
    results = []
    for seed, n_viewers in enumerate([1, N_VIEWERS], start=1):
        async with AsyncExitStack() as stack:
            viewers = await arrived(stack, Student, address, [lesson], n_viewers)
            for viewer in viewers:
                await prepare(viewer, seed)
            results.append(await _beside(address, [act(each, seed) for each in viewers]))
    return results[0][1], *results[1][1:]


async def _nothing(*_):
    pass


async def _open_heavy(viewer, seed):
    await viewer.frame(link=HEAVY_LINK.format(seed))


def _pressed(viewer, label):
    button = next(each for each in viewer.found("button") if each.label == label)
    return WidgetState(id=button.id, trigger_value=True)


async def _plan_sweep(viewer, seed):
    await viewer.frame(link=f"seed={seed}")
    await viewer.rerun(_pressed(viewer, "Sweep"))
    steps = next(each for each in viewer.found("number_input") if each.label == "Steps")
    await viewer.rerun(WidgetState(id=steps.id, int_value=200))


async def _run_sweep(viewer, _):
    await viewer.rerun(_pressed(viewer, "Run"))
    assert _pressed(viewer, "Close the sweep")


def _photograph(seed):
    """Twelve megapixels, as a phone saves them."""
    coarse = np.random.default_rng(seed).integers(0, 256, (30, 40, 3), dtype=np.uint8)
    Image.fromarray(coarse).resize((4000, 3000)).save(file := io.BytesIO(), "JPEG", quality=90)
    return file.getvalue()


async def _upload(viewer, address, content):
    """Whether the file was taken."""
    message = BackMsg()
    request = message.file_urls_request
    request.request_id, request.session_id = str(uuid4()), viewer.session
    request.file_names.append("photo.jpg")
    await viewer.socket.send(message.SerializeToString())
    while not (answer := ForwardMsg.FromString(await viewer.socket.recv())).HasField(
        "file_urls_response"
    ):
        pass
    (urls,) = answer.file_urls_response.file_urls
    files = {"file": ("photo.jpg", content)}
    sent = await asyncio.to_thread(requests.put, address + urls.upload_url, files=files)
    sent.raise_for_status()
    state = WidgetState(id=viewer.found("file_uploader")[0].id)
    state.file_uploader_state_value.uploaded_file_info.add(
        file_id=urls.file_id, name="photo.jpg", size=len(content), file_urls=urls
    )
    await viewer.rerun(state)
    await viewer.frame()
    return not any("memory" in each.body for each in viewer.found("alert"))


def _gigabytes():
    return sum(each.memory_info().rss for each in psutil.Process().children(recursive=True)) / 1e9


async def _uploading(address):
    """The files that were taken, and the most memory that the server and its workers had."""
    photographs = [_photograph(seed) for seed in range(2)]

    async def upload_both(viewer):
        return sum([await _upload(viewer, address, each) for each in photographs])

    async with AsyncExitStack() as stack:
        viewers = await arrived(stack, Student, address, ["segmentation"])
        work, most = asyncio.gather(*map(upload_both, viewers)), 0
        while not work.done():
            most = max(most, _gigabytes())
            await asyncio.sleep(0.05)
        return sum(work.result()), most


def run():
    other = "Another viewer's answer, ms", "Target"
    with serving_chanviz() as address:
        for lesson, slider, _ in DRAGS[1:]:  # the workers start
            asyncio.run(_dragging(address, lesson, slider))
        heading("30 viewers drag", "Redraws a second, each", "Target", *other)
        for lesson, slider, least in DRAGS:
            rate, delay = asyncio.run(_dragging(address, lesson, slider))
            verdicts = verdict(rate >= least), delay, verdict(delay < MOST_DELAY_MS)
            row(f"{lesson}, {slider or 'main handle'}", rate, *verdicts)
        heading("The same job", "One viewer, s", "30 viewers, s", "Target: 3 times", *other)
        for title, *job in [
            ("a heavy link in boundaries", "boundaries", _nothing, _open_heavy),
            ("200 steps in dirichlet", "dirichlet", _plan_sweep, _run_sweep),
            ("200 steps in boundaries", "boundaries", _plan_sweep, _run_sweep),
        ]:
            one, every, delay = asyncio.run(_one_and_all(address, *job))
            row(title, one, every, verdict(every <= 3 * one), delay, verdict(delay < MOST_DELAY_MS))
    heading("60 photographs of 12 megapixels", "Taken", "Refused", "Most memory, GB")
    for budget in BUDGETS_GB:
        with serving_chanviz(options=[f"--memory={budget}"]) as address:
            n_taken, most = asyncio.run(_uploading(address))
        row(f"--memory {budget}", n_taken, 2 * N_VIEWERS - n_taken, most)
