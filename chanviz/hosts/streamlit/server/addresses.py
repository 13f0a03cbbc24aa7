"""The addresses at which others can reach the server."""

from ipaddress import ip_address
from urllib.parse import urlsplit

import ifaddr
import streamlit as st

EVERYWHERE = ("0.0.0.0", "::")


def root_path() -> str:
    return f"/{st.get_option('server.baseUrlPath').strip('/')}".rstrip("/")


def address_of(name: str) -> str:
    host = f"[{name}]" if ":" in name else name
    return f"http://{host}:{st.get_option('server.port')}{root_path()}"


def is_loopback(name: str) -> bool:
    try:
        return ip_address(name).is_loopback
    except ValueError:
        return name.lower().rstrip(".").rpartition(".")[2] == "localhost"


def network_addresses() -> list[str]:
    """Where the server listens, other than on the loopback."""
    host = st.get_option("server.address")
    if host and host not in EVERYWHERE:
        return [] if is_loopback(host) else [address_of(host)]
    found = [each.ip for adapter in ifaddr.get_adapters() for each in adapter.ips if each.is_IPv4]
    return [address_of(ip) for ip in map(str, found) if not ip.startswith(("127.", "169.254."))]


def class_addresses(page: str) -> list[str]:
    """For the students of a presenter whose browser shows the address `page`.

    Only that address tells a proxy's scheme, name and port.
    """
    parts = urlsplit(page)
    if not parts.hostname or is_loopback(parts.hostname) or parts.hostname in EVERYWHERE:
        return network_addresses()
    return [f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{root_path()}"]
