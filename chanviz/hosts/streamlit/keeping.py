"""Handing an own tour or a draft to the browser's tab, and taking it back after a reload."""

from collections.abc import Callable
from typing import Any

from chanviz.engine.tours.draft import Draft
from chanviz.hosts.streamlit.components import mount
from chanviz.hosts.streamlit.shelf import Kept, Shelf
from chanviz.lessons import LESSONS


def keep_own_tour(shelf: Shelf, is_wanted: bool) -> None:
    def restore(draft: Draft) -> None:
        shelf.own = draft.tour(LESSONS, shelf.uploads)

    _keep(shelf.kept_own, "tour", "keep-tour", is_wanted, restore)


def keep_draft(shelf: Shelf, key: str, is_wanted: bool) -> None:
    _keep(shelf.kept_draft, "draft", key, is_wanted, lambda _: None)


def _keep(
    kept: Kept, name: str, key: str, is_wanted: bool, restore: Callable[[Draft], None]
) -> None:
    """The browser is asked only when it is needed, and is sent each revision until it has it."""

    def hear(message: dict[str, Any]) -> None:
        if "stored" in message:
            kept.stored_revision, kept.problem = message["stored"], ""
            if not message.get("fits"):
                kept.problem = (
                    f"This browser cannot keep the {name}, or has no room for its files, so a "
                    "reload will lose it."
                )
        elif not kept.is_known:
            kept.is_known = True
            try:
                if text := message.get("text"):
                    restore(draft := Draft.model_validate_json(text))
                    kept.draft = draft
            except ValueError as error:
                kept.problem = f"The {name} that this tab kept was not opened: {str(error)[:300]}"

    if kept.revision != kept.stored_revision:
        text = kept.draft.model_dump_json(exclude_defaults=True)
        mount("keep.js", key, hear, name=name, revision=kept.revision, text=text)
    elif is_wanted and not kept.is_known:
        mount("keep.js", key, hear, name=name)
