"""Files are written whole or not at all, by every writer."""

import os
import stat
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

import chanviz as cv
from chanviz.cli import main
from chanviz.files.writing import check_writable, write_whole

resource = pytest.importorskip("resource")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch, rng):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(rng.integers(0, 255, (6, 6), np.uint8)).save("in.png")


@contextmanager
def room_for(n_bytes):
    """The system refuses to let any file grow beyond this."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (n_bytes, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def everything():
    return {str(path): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def command(line):
    return CliRunner().invoke(main, line.split(), catch_exceptions=False).stderr


def save_picture(n, folder):
    try:
        cv.save_picture(cv.open_scene("dirichlet", alpha=n), f"{folder}/a.html")
    except OSError as error:
        return f"{error.filename}: {error.strerror}"
    return ""


# Each writes a result that depends on n into a folder, and returns its complaint.
WRITERS = {
    "segment": lambda n, folder: command(
        f"segment in.png --regions {n} --method otsu --masks --statistics --out {folder}"
    ),
    "render": lambda n, folder: command(
        f"render dirichlet --set alpha={n} --out {folder}/{{figure}}.html"
    ),
    "save_picture": save_picture,
}


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_a_full_disk_changes_nothing(write):
    write(3, "sizes")
    largest = max(path.stat().st_size for path in Path("sizes").iterdir())
    write(4, "out")
    before = everything()
    for folder in ("out", "new/deep"):
        with room_for(largest - 1):  # so the smaller files of a set do fit
            complaint = write(3, folder)
        assert f"{folder}/" in complaint
        assert "cannot be written: File too large" in complaint
        assert "in.png" not in complaint
        assert everything() == before


@pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)
def test_an_unwritable_folder_is_noticed_before_the_work(write, monkeypatch):
    monkeypatch.setattr("chanviz.maths.segmentation.methods.segment", None)
    monkeypatch.setattr("chanviz.engine.saving.printing.Printer.still", None)
    assert "cannot be written" in write(3, "in.png/out")


def test_links_and_permissions_are_as_after_a_plain_write():
    Path("plain").write_bytes(b"")
    Path("private").write_bytes(b"old")
    Path("private").chmod(0o640)
    Path("link").symlink_to("private")
    Path("loose").symlink_to("absent")
    longest = "n" * 255
    write_whole({Path(name): b"new" for name in ("link", "loose", longest)})
    assert Path("link").is_symlink()
    assert Path("private").read_bytes() == Path("absent").read_bytes() == b"new"
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o640
    assert Path(longest).stat().st_mode == Path("plain").stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole({Path("pipe"): b"new"})
        assert reader.read() == b"new"


def test_a_folder_in_the_way_of_one_file_stops_them_all():
    Path("b").mkdir()
    before = everything()
    with pytest.raises(IsADirectoryError):
        write_whole({Path("a"): b"new", Path("b"): b"new"}, remove=[Path("in.png")])
    assert everything() == before


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_what_is_read_only_is_refused():
    Path("in.png").chmod(0o444)
    Path("shut").mkdir(0o555)
    for name in ("in.png", "shut/a", "shut/new/a"):
        for attempt in (check_writable, lambda path: write_whole({path: b"new"})):
            with pytest.raises(PermissionError, match=name):
                attempt(Path(name))
