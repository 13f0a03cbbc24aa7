"""What the server says at its start."""

import asyncio

import ifaddr
import pytest

from chanviz.ui import server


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
