import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(20)


@pytest.fixture(scope="session")
def reference():
    """Values computed independently, with mpmath and with quadrature, by name."""
    files = (Path(__file__).parent / "reference").glob("*.json")
    return {name: case for file in files for name, case in json.loads(file.read_text()).items()}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser":
            item.add_marker(pytest.mark.browser)


def pytest_xdist_auto_num_workers(config):
    """A browser and its server need the cores to themselves."""
    if config.option.markexpr != "not browser":
        return 0
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    return os.cpu_count()
