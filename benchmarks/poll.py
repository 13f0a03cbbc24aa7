"""Ask the class: simulated voters on loopback, and a presenter in a real browser."""

import random
import statistics
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.report import heading, row, verdict
from tests.browser.harness import PROJECTOR, Viewer, launched_browser, serving_chanviz
from tests.browser.polls import NAME, Voter, ask, by_name, class_browser

N_VOTERS, SECONDS = 300, 10
MOST_DELAY_MS = 500
ANSWERS = ["bike", "bus", "car"]

# For each drawn frame: when the screen has it, and how many votes it holds.
DRAWN = """stage => {
  window.drawn = [];
  new MutationObserver(() => {
    const nVotes = parseInt(stage.querySelector(".cv-poll output").textContent);
    requestAnimationFrame(() => setTimeout(() => drawn.push([Date.now() / 1000, nVotes])));
  }).observe(stage, { attributeFilter: ["data-frame"] });
}"""


def _votes(address, choices, rng):
    """Each voter loads the page, votes and reloads it. Gives when each vote was sent and taken."""
    start = time.time()

    def vote(choice, due):
        time.sleep(max(0, start + due - time.time()))
        voter = Voter(address)
        voter.request()
        sent = time.time()
        voter.vote(choice)
        taken = time.time()
        voter.request()
        return sent, taken

    with ThreadPoolExecutor(len(choices)) as pool:
        return list(pool.map(vote, choices, [rng.uniform(0, SECONDS) for _ in choices]))


def _delays_ms(votes, drawn):
    """Upper bounds: a frame surely has a vote once it has as many as were sent before that one
    was taken. A vote that no frame has counts as infinitely late."""
    for sent, taken in votes:
        needed = sum(other <= taken for other, _ in votes)
        shown = min((at for at, n_votes in drawn if n_votes >= needed), default=float("inf"))
        yield 1000 * (shown - sent)


def polled(viewer, parameter, n_voters):
    """Asks on the viewer's page. Gives the number of lost votes, and each vote's delay in ms."""
    rng = random.Random(0)
    choices = rng.choices(range(len(ANSWERS)), [3, 5, 2], k=n_voters)
    address = ask(viewer, "How did you come here today?", ANSWERS)
    viewer.stage.evaluate(DRAWN)
    votes = _votes(address, choices, rng)
    viewer.page.wait_for_timeout(2000)
    counts = map(int, viewer.settled().settings[parameter].split(","))
    n_lost = sum(max(0, choices.count(index) - count) for index, count in enumerate(counts))
    return n_lost, sorted(_delays_ms(votes, viewer.page.evaluate("drawn")))


def _measure(viewer, lesson, parameter):
    n_lost, delays = polled(viewer.arrive(lesson), parameter, N_VOTERS)
    times = statistics.median(delays), delays[round(0.95 * N_VOTERS) - 1], delays[-1]
    row(lesson, n_lost, *times, verdict(n_lost == 0 and delays[-1] <= MOST_DELAY_MS))


def run():
    heading(
        f"{N_VOTERS} voters in {SECONDS} s",
        "Lost votes",
        "Vote to picture, median ms",
        "95% within, ms",
        "Worst, ms",
        "Target",
    )
    with (
        serving_chanviz(options=["--allow-host", NAME]) as address,
        launched_browser() as usual,
        class_browser(usual) as browser,
    ):
        for lesson, parameter in {"dirichlet": "counts", "compare": "counts_a"}.items():
            viewer = Viewer(browser.new_page(viewport=PROJECTOR), by_name(address))
            _measure(viewer, lesson, parameter)
            viewer.page.close()
