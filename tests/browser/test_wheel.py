import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from chanviz.lessons import LESSONS
from chanviz.paths import APP_ROOT
from tests.browser.harness import serving_chanviz


def test_the_wheel_serves_the_whole_app_from_any_folder(tmp_path, visit):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=APP_ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    # A mark that only the wheel's copy has, in case the clone were served instead.
    home = tmp_path / "site" / "chanviz" / "_app" / "pages" / "home.py"
    home.write_bytes(home.read_bytes() + b"\nst.text('from the wheel')\n")

    with serving_chanviz(environment={"PYTHONPATH": str(tmp_path / "site")}) as address:
        viewer = visit(address)
        for link in [*LESSONS, "boundaries?data=penguins"]:
            assert viewer.open(link).headlines
        viewer.page.goto(address)
        expect(viewer.page.get_by_text("from the wheel")).to_be_visible()
        expect(viewer.page.get_by_test_id("stApp")).to_have_css("color", "rgb(29, 36, 51)")
