import pytest

from tests.browser.harness import (
    PROJECTOR,
    Viewer,
    find_browser,
    launched_browser,
    network_to,
    require,
    serving_chanviz,
)


@pytest.fixture(scope="package")
def browser():
    require(find_browser(), "Chromium or Chrome (BROWSER_PATH may name it)")
    with launched_browser() as launched:
        yield launched


@pytest.fixture(scope="package")
def address(browser):
    with serving_chanviz() as served:
        yield served


@pytest.fixture
def visit(browser, address):
    """Opens windows. Each must stay free of script errors and of requests to any other host."""
    contexts, faults = [], []

    def new_viewer(at=address, **options):
        contexts.append(browser.new_context(**{"viewport": PROJECTOR, **options}))
        page, own = contexts[-1].new_page(), (at, "data:", "blob:")
        page.on("pageerror", lambda error: faults.append(error.stack or error))
        page.on("request", lambda each: each.url.startswith(own) or faults.append(each.url))
        return Viewer(page, at)

    yield new_viewer
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def viewer(visit):
    return visit()


@pytest.fixture
def distant_viewer(visit, address):
    """Each message takes 150 ms there and back."""
    with network_to(address, round_trip=0.15) as (distant, _):
        viewer = visit(distant)
        yield viewer
        viewer.page.close()
