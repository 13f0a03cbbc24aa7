"""Timing, and Markdown tables printed a row at a time."""

import statistics
import time


def median_ms(job, seconds=1):
    """After one call to warm up: up to 200 calls in about `seconds`. A slow job is timed once."""
    times, deadline = [], time.perf_counter() + seconds
    while not times or (len(times) <= 200 and time.perf_counter() < deadline):
        start = time.perf_counter()
        job()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:] or times)


def heading(*titles):
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells):
    print(
        "| " + " | ".join(cell if isinstance(cell, str) else _figure(cell) for cell in cells) + " |"
    )


def verdict(is_met):
    return "met" if is_met else "**missed**"


def _figure(value):
    return f"{float(f'{value:.{2 if value < 100 else 3}g}'):,g}"
