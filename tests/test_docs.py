import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from chanviz.cli import main
from chanviz.engine.tours.tour import read_tour
from chanviz.lessons import LESSONS
from chanviz.paths import APP_ROOT, ASSETS
from docs.make_tables import tables, with_table
from tests.browser.harness import find_browser, require

DOCS = APP_ROOT / "docs"
PAGES = {
    str(page.relative_to(APP_ROOT).as_posix()): page.read_text("utf-8")
    for page in [APP_ROOT / "README.md", APP_ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
}
TABLES = tables()


def blocks(page, language):
    return "".join(re.findall(rf"```{language}\n(.*?)```", PAGES[page], re.DOTALL))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(blocks(page, "python"), {})


COMMANDS = blocks("docs/command-line.md", "sh") + blocks("docs/own-data.md", "sh")


@pytest.mark.parametrize("command", COMMANDS.splitlines())
def test_command_examples_run(command, tmp_path, monkeypatch):
    if "render" in command:
        require(find_browser(), "Chromium or Chrome")
    monkeypatch.chdir(tmp_path)
    for name in ("images/coins.png", "images/cell.png", "tables/penguins.csv"):
        shutil.copy(ASSETS / name, tmp_path)
    assert CliRunner().invoke(main, shlex.split(command)[1:]).exit_code == 0


def test_the_example_tour_opens():
    assert len(read_tour(blocks("docs/files.md", "toml").encode(), LESSONS).stops) == 5


@pytest.mark.parametrize(("page", "heading"), TABLES)
def test_a_reference_table_is_the_generated_one(page, heading):
    text = PAGES[f"docs/{page}"]
    is_current = with_table(text, heading, TABLES[page, heading]) == text
    assert is_current, "run python -m docs.make_tables"


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = re.sub(r"`!\[.*?`", "", PAGES[page])  # an example of an image's Markdown
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        path = (APP_ROOT / page).parent / target if target else APP_ROOT / page
        assert path.exists(), target
        headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.M) if anchor else [""]
        assert anchor in [
            re.sub(r"[^\w -]", "", each).replace(" ", "-").lower() for each in headings
        ]
