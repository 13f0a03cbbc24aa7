"""The voters' page: one form, with no script and no Streamlit session."""

import re
import secrets
from html import escape

from starlette import status
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from chanviz.engine.poll import Poll
from chanviz.figures.theme import DARK, LIGHT
from chanviz.hosts.streamlit.polls.open_polls import find_poll

_COOKIE = "chanviz_ballot"
_BALLOT_BYTES = 16
_BALLOT_SECONDS = 12 * 60 * 60
_MOST_BODY_BYTES = 32
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:",
}
_COLOURS = "--paper: {0.paper}; --ink: {0.ink}; --muted: {0.muted}; --accent: {0.accent}"
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
:root {{ color-scheme: light dark; {light} }}
@media (prefers-color-scheme: dark) {{ :root {{ {dark} }} }}
body {{ max-width: 30rem; margin: auto; padding: 1.2rem; overflow-wrap: anywhere;
  background: var(--paper); color: var(--ink); font: 1.1rem/1.35 system-ui, sans-serif }}
h1 {{ margin: .4rem 0; font-size: 1.6rem; line-height: 1.2 }}
form {{ display: grid; gap: .7rem; margin: 1.2rem 0 }}
button {{ min-height: 3.8rem; padding: .6rem 1rem; border: 2px solid var(--accent);
  border-radius: .8rem; background: none; color: inherit; font: 600 1.25rem system-ui, sans-serif;
  overflow-wrap: anywhere; cursor: pointer; touch-action: manipulation }}
button:active, [aria-pressed=true] {{ background: var(--accent); color: var(--paper) }}
[aria-pressed=true]::before {{ content: "✓ " }}
:focus-visible {{ outline: 3px solid var(--ink); outline-offset: 2px }}
small {{ color: var(--muted) }}
</style>
<main>
<h1 dir="auto">{heading}</h1>
<p role="status">{said}</p>
{form}
</main>
</html>"""
_FORM = """<form method="post">{buttons}</form>
<small>Only your answer is kept, not who you are.</small>"""


async def serve_voter(request: Request) -> Response:
    code = request.path_params["code"]
    if (poll := find_poll(code.lower())) is None:
        # On this status, nginx.conf asks the next process.
        said = "It has been closed, or the address has a mistake."
        return _page("No poll is open here", said, status.HTTP_404_NOT_FOUND)
    # The cookie belongs to one spelling of the address.
    itself = RedirectResponse(code.lower(), status.HTTP_303_SEE_OTHER)
    if code != code.lower():
        return itself
    ballot = request.cookies.get(_COOKIE, "")
    has_ballot = len(ballot) == 2 * _BALLOT_BYTES
    if request.method != "POST":
        response = _form(poll, ballot)
        if not has_ballot:
            ballot, path = secrets.token_hex(_BALLOT_BYTES), request.url.path
            response.set_cookie(_COOKIE, ballot, _BALLOT_SECONDS, path=path, httponly=True)
        return response
    try:
        if not has_ballot:
            raise ValueError("Allow cookies for this page, and open its address again.")
        poll.vote(ballot, await _choice_in(request))
    except (ValueError, ClientDisconnect) as error:
        return _page("Your vote was not counted", str(error), status.HTTP_400_BAD_REQUEST)
    return itself


async def _choice_in(request: Request) -> int:
    """-1 for anything but the form's own request."""
    body = b""
    async for part in request.stream():
        if len(body := body + part) > _MOST_BODY_BYTES:
            return -1
    return int(found[1]) if (found := re.fullmatch(rb"bin=(\d+)", body)) else -1


def _form(poll: Poll, ballot: str) -> Response:
    choice = poll.choice_of(ballot)
    buttons = "".join(
        f'<button name="bin" value="{index}" aria-pressed="{str(index == choice).lower()}" '
        f'dir="auto">{escape(name)}</button>'
        for index, name in enumerate(poll.bins)
    )
    said = "Tap one answer."
    if choice is not None:
        said = f"You chose “{poll.bins[choice]}”. You can still change it."
    return _page(poll.question, said, status.HTTP_200_OK, _FORM.format(buttons=buttons))


def _page(heading: str, said: str, status_code: int, form: str = "") -> Response:
    """A screen reader begins a new page with its title, so that tells the outcome too."""
    page = _PAGE.format(
        title=escape(f"{heading} · {said}"),
        heading=escape(heading),
        said=escape(said),
        form=form,
        light=_COLOURS.format(LIGHT),
        dark=_COLOURS.format(DARK),
    )
    return HTMLResponse(page, status_code, _HEADERS)
