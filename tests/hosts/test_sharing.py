"""What Share says about a link."""

import pytest

from chanviz.files.qr import qr_svg
from chanviz.hosts.streamlit.dialogs.sharing import _is_loopback


def test_loopback_addresses_are_told_from_others():
    own = ["127.0.0.1:8501", "127.8.0.1", "[::1]:80", "localhost", "a.localhost", "0.0.0.0"]
    others = ["192.0.2.7:8501", "course.example.org", "localhost.example.org", "notlocalhost"]
    assert [host for host in own + others if _is_loopback(f"http://{host}/simplex")] == own


def test_a_link_that_is_too_long_for_a_qr_code_is_refused():
    with pytest.raises(ValueError, match="4,000 characters are too many"):
        qr_svg("a" * 4000)
