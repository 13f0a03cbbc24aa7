"""What the server says at its start, and whom it answers."""

import asyncio

import ifaddr
import pytest
from click.testing import CliRunner

from chanviz.cli import main
from chanviz.hosts.streamlit.server import routes as server
from chanviz.hosts.streamlit.server.guard import Guard


@pytest.mark.parametrize(
    ("host", "addresses", "said"),
    [
        ("0.0.0.0", ["127.0.0.1", "192.0.2.7"], "Share with your class: http://192.0.2.7:8501/a"),
        ("0.0.0.0", ["169.254.3.4"], "Share with your class: this machine is on no network."),
        ("127.0.0.1", ["192.0.2.7"], ""),
    ],
)
def test_the_address_to_share(host, addresses, said, monkeypatch, capsys):
    options = {"address": host, "port": 8501, "baseUrlPath": "a", "headless": True}
    adapter = ifaddr.Adapter("net", "net", [ifaddr.IP(each, 24, "net") for each in addresses])
    monkeypatch.setattr(server.st, "get_option", lambda name: options[name.split(".")[1]])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    monkeypatch.setattr(server, "_prepare", lambda: None)

    async def start():
        async with server.lifespan(None):
            pass

    asyncio.run(start())
    assert " ".join(capsys.readouterr().out.split()) == said


def configure(options, monkeypatch):
    for name in ("streamlit.get_option", "streamlit.config.get_option"):
        monkeypatch.setattr(name, lambda option: options.get(option, []))


def is_let_in(method, host, origin=None):
    """`method` is None for a socket."""
    events = []

    async def app(*_):
        events.append("app")

    async def send(message):
        events.append(message.get("status", message["type"]))

    headers = [(b"host", host.encode()), *([(b"origin", origin.encode())] if origin else [])]
    scope = {"type": "http", "method": method} if method else {"type": "websocket"}
    asyncio.run(Guard(app)({**scope, "headers": headers}, None, send))
    assert events in (["app"], ["websocket.close"], [403, "http.response.body"])
    return events == ["app"]


def started_with(arguments, monkeypatch):
    """The settings that the command gives to Streamlit."""
    given = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda options, **_: given.extend(options[2:]))
    assert CliRunner().invoke(main, arguments.split()).exit_code == 0
    pairs = [option.removeprefix("--").split("=") for option in given]
    names = [value for name, value in pairs if name == "server.allowedHosts"]
    return {**dict(pairs), "server.allowedHosts": names}


OWN = ["127.0.0.1:8501", "localhost:9000", "LOCALHOST", "[::1]:8501", "app.localhost"]
OTHERS = ["course.test", "other.test:8501", "localhost.other.test", "127.0.0.1.other.test", ""]


@pytest.mark.parametrize(
    ("arguments", "answered"),
    [
        (None, OWN),  # streamlit run app.py
        ("", OWN),
        ("--allow-host course.test", [*OWN, "course.test"]),
        ("--host 0.0.0.0", OWN + OTHERS),
        ("--host 0.0.0.0 --allow-host course.test", OWN + OTHERS),
    ],
)
@pytest.mark.parametrize("method", ["GET", "PUT", None])
def test_the_names_that_are_answered(arguments, answered, method, monkeypatch):
    plain = {"server.address": "127.0.0.1"}
    configure(plain if arguments is None else started_with(arguments, monkeypatch), monkeypatch)
    assert [host for host in OWN + OTHERS if is_let_in(method, host)] == answered


def test_an_address_is_not_taken_for_a_name():
    refused = CliRunner().invoke(main, ["--allow-host", "https://course.test/"])
    assert "without http://" in refused.stderr


@pytest.mark.parametrize("method", ["PUT", "DELETE", "POST", None])
def test_only_the_servers_own_pages_may_upload_or_open_a_socket(method, monkeypatch):
    own, proxy = "http://127.0.0.1:8501", "https://course.test"
    origins = [own, proxy, "http://127.0.0.1:9", "http://other.test", "null"]
    configure({"server.corsAllowedOrigins": [proxy]}, monkeypatch)
    assert [each for each in origins if is_let_in(method, "127.0.0.1:8501", each)] == [own, proxy]
