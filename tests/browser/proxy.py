"""The manual's nginx recipe on free ports of the loopback, for the tests and the benchmark."""

import os
import re
import shutil
import subprocess
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

from chanviz.paths import APP_ROOT
from tests.browser.harness import free_port, require, serving, serving_chanviz
from tests.browser.polls import NAME


def _make_certificate(folder):
    """Self-signed, for the class's name and for the loopback."""
    command = [
        *(require(shutil.which("openssl"), "openssl"), "req", "-x509", "-nodes", "-days", "1"),
        *("-newkey", "rsa:2048", "-keyout", "privkey.pem", "-out", "fullchain.pem"),
        *("-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME},IP:127.0.0.1"),
    ]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder / "fullchain.pem"


@contextmanager
def serving_proxy(folder):
    """Yields the HTTPS address and the plain one. Meanwhile Python trusts the certificate.

    The file `seen` in the folder names the process that answered each logged request.
    """
    nginx = require(shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin"), "nginx")
    certificate = _make_certificate(folder)
    secure, plain, *ports = (free_port() for _ in range(4))
    site = (APP_ROOT / "docs" / "nginx.conf").read_text()
    options = re.search(r"chanviz --port 8501 (.*)", site)[1].split()
    connections = re.search(r"worker_connections \d+;", site)[0]
    for given, own in {
        "listen 443 ": f"listen 127.0.0.1:{secure} ",
        "listen 80;": f"listen 127.0.0.1:{plain};",
        "127.0.0.1:8501;": f"127.0.0.1:{ports[0]};",
        "127.0.0.1:8502;": f"127.0.0.1:{ports[1]};",
        "/etc/ssl/chanviz": str(folder),
    }.items():
        assert given in site
        site = site.replace(given, own)
    folders = "".join(
        f"{kind}_temp_path {folder / kind};"
        for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    log = f"log_format seen $upstream_addr; access_log {folder / 'seen'} seen;"
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder / 'pid'}; error_log stderr;\n"
        f"events {{ {connections} }}\nhttp {{ {folders} {log}\n{site} }}"
    )
    with ExitStack() as stack:
        for port in ports:
            stack.enter_context(serving_chanviz(port, options=options))
        stack.enter_context(serving([nginx, "-c", folder / "nginx.conf"], secure))
        stack.enter_context(patch.dict(os.environ, SSL_CERT_FILE=str(certificate)))
        yield f"https://127.0.0.1:{secure}", f"http://127.0.0.1:{plain}"
