"""Each lesson outside the browser, and how time and memory grow with the data."""

import tracemalloc
from dataclasses import replace
from functools import partial

import numpy as np

import chanviz as cv
from benchmarks.commands import python
from benchmarks.inputs import image_file, labelled_rows, noisy_regions, table_file
from benchmarks.report import heading, median_ms, row, verdict
from benchmarks.segmenting import noisy_colours
from chanviz.engine.data.uploads import Upload
from chanviz.engine.saving.exports import numbers_csv
from chanviz.engine.saving.look import Look
from chanviz.engine.saving.printing import Printer
from chanviz.figures.theme import LIGHT
from chanviz.files import read_table
from chanviz.lessons import LESSONS

MOST_GROWTH = 13  # for ten times the data: n log n, as ranking needs


def _report_lessons():
    kinds = ("png", "svg", "pdf", "html")
    heading("Lesson, ms", "`chanviz compute`", "Drawing", *map(str.upper, kinds), "CSV")
    with Printer() as printer:
        printer.still(
            cv.open_scene("simplex").screen(), Look(figure="view"), "png"
        )  # starts Chromium
        for name in LESSONS:
            scene = cv.open_scene(name)
            jobs = [
                python("-m", "chanviz", "compute", name),
                scene.figures,
                *(
                    partial(printer.still, scene.screen(), Look(figure="view"), kind)
                    for kind in kinds
                ),
                lambda scene=scene: numbers_csv(scene),
            ]
            row(name, *(median_ms(job, seconds=0.3) for job in jobs))


def _opening(lesson, kind, **settings):
    """An upload that has been read, to its first picture."""

    def prepared(size):
        content = table_file(size) if kind == "table" else image_file(round(size**0.5), 16)
        data = Upload(content, kind).read()
        params = LESSONS[lesson].params(data=data.name, **settings)
        return lambda: LESSONS[lesson].compute(params, replace(data), False).figures(LIGHT)

    return prepared


def _growing_jobs():
    basis, rng = cv.ChannelBasis(32), np.random.default_rng(0)
    yield "`read_table`", 10**5, lambda n: partial(read_table, table_file(n))
    yield (
        "`BayesClassifier.fit`",
        10**5,
        lambda n: partial(cv.BayesClassifier.fit, *labelled_rows(n)),
    )
    yield "`ChannelBasis.posterior`", 10**5, lambda n: partial(basis.posterior, rng.random(n))
    yield "`segment`", 10**6, lambda n: partial(cv.segment, noisy_regions(round(n**0.5)), 3)
    yield (
        "`segment`, in colour",
        2_400_000,
        lambda n: partial(cv.segment, noisy_colours(round(n**0.5)), 3),
    )
    for lesson in ("compare", "copula", "boundaries", "mixtures"):
        yield f"{lesson}, a table", 10**5, _opening(lesson, "table")
    yield "channels, a table", 10**5, _opening("channels", "table", view="density")
    for lesson in ("retrieval", "segmentation", "smoothing"):
        yield f"{lesson}, an image", 10**6, _opening(lesson, "image")


def _peak_megabytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def _report_growth():
    heading("Job", "Rows or pixels", "ms", "Ten times as many, ms", "MB", "Then, MB", "Target")
    for title, size, prepared in _growing_jobs():
        jobs = [prepared(size), prepared(10 * size)]
        times, peaks = list(map(median_ms, jobs)), list(map(_peak_megabytes, jobs))
        growth = max(times[1] / times[0], peaks[1] / peaks[0])
        row(title, f"{size:,}", *times, *peaks, verdict(growth <= MOST_GROWTH))


def run():
    _report_lessons()
    _report_growth()
