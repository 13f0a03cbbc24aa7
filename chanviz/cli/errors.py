"""Failures as the commands report them."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

FAILURES = (ValueError, OSError, MemoryError)


def message(error: Exception, about: Path | None = None) -> str:
    """It starts with the file that failed, which may be another than the one worked on."""
    reason = "there is not enough memory" if isinstance(error, MemoryError) else str(error)
    if isinstance(error, OSError) and error.strerror:
        about, reason = error.filename or about, error.strerror
    return f"{about}: {reason}" if about else reason


@contextmanager
def explained_errors() -> Iterator[None]:
    try:
        yield
    except FAILURES as error:
        from chanviz.engine.data.datasets import MissingUploadError

        if isinstance(error, MissingUploadError):
            raise click.ClickException(
                "the scene was made with an uploaded file; "
                "give it with --data, --mask or --true-map"
            ) from None
        raise click.ClickException(message(error)) from None
