"""Writing files whole or not at all."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from chanviz.files.interrupts import interrupts_deferred


def write_whole(files: Mapping[Path, bytes], remove: Iterable[Path] = ()) -> None:
    """Writes all the `files` and deletes those in `remove`, or else changes nothing.

    Each is written beside its place, and all are renamed once all are complete. Folders are made
    if need be. As in a plain write, a symbolic link is followed and a file keeps its permissions.
    """
    with interrupts_deferred(), ExitStack() as undo:
        drafts = {}
        for path, content in files.items():
            with _naming(path):
                if _is_stream(path):
                    path.write_bytes(content)
                else:
                    drafts[path] = _draft(_target(path), content, undo)
        for path, draft in drafts.items():
            with _naming(path):
                draft.replace(_target(path))
        undo.pop_all()
        for path in remove:
            path.unlink()


def check_writable(path: Path) -> None:
    """Raises what `write_whole` would, short of a full disk, so that no work is done in vain."""
    with interrupts_deferred(), _naming(path):
        if not _is_stream(path):
            folder = next(each for each in _target(path).parents if each.exists())
            tempfile.TemporaryFile(dir=folder).close()


def _is_stream(path: Path) -> bool:
    """A device or a pipe has no content to lose, and must not be replaced."""
    return path.is_char_device() or path.is_fifo()


def _target(path: Path) -> Path:
    """Where `path` leads. A rename would replace even a read-only file, so that is refused here."""
    with suppress(FileNotFoundError):
        os.close(os.open(path, os.O_WRONLY))
    return path.resolve()


def _draft(target: Path, content: bytes, undo: ExitStack) -> Path:
    for folder in reversed(target.parents):
        if not folder.exists():
            folder.mkdir(exist_ok=True)
            undo.callback(_remove_if_empty, folder)
    draft = target.with_name(f".chanviz-{secrets.token_hex(8)}")
    with draft.open("xb") as file:
        undo.callback(draft.unlink, missing_ok=True)
        if target.exists():
            _copy_permissions(target, draft)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # some disks say only now that they are full
    return draft


def _copy_permissions(source: Path, draft: Path) -> None:
    """As far as this user and this disk allow."""
    if hasattr(os, "chown"):
        for owner in ((-1, source.stat().st_gid), (source.stat().st_uid, -1)):
            with suppress(OSError):
                os.chown(draft, *owner)
    with suppress(OSError):
        shutil.copymode(source, draft)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, f"cannot be written: {error.strerror}", str(path)) from None
