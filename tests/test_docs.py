import re
import shlex

import pytest
from click.testing import CliRunner

from chanviz.cli import main
from chanviz.paths import APP_ROOT
from chanviz.scenes import SCENES, load_scene

DOCS = APP_ROOT / "docs"


def blocks(page, language):
    found = re.findall(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.DOTALL)
    assert found
    return "".join(found)


@pytest.mark.parametrize("page", ["../README.md", "library.md", "lessons/mixtures.md"])
def test_python_examples_run(page):
    exec(blocks(page, "python"), {})


def test_command_examples_run():
    for command in blocks("using.md", "sh").splitlines():
        assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0


@pytest.mark.parametrize("name", SCENES)
def test_every_parameter_is_in_the_manual(name):
    page = (DOCS / "lessons" / f"{name}.md").read_text("utf-8")
    fields = {re.sub("_[b-e]$", "_a", field) for field in load_scene(name).Params.model_fields}
    assert {field for field in fields if f"`{field}`" not in page} == set()
