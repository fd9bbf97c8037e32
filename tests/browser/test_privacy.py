"""The server answers its own pages only, and users' text stays text.

The `new_tab` fixture fails any test whose page asks for anything from another address.
"""

import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit
from uuid import uuid4

import psutil
import pytest

from ssvq import File, Project
from tests.browser.driver import SSVQ_APP, serving
from tests.conftest import ROOT

SOCKET = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "c3N2cXNzdnFzc3Zxc3N2cQ==",
}


@pytest.mark.parametrize(
    "command", [SSVQ_APP, [sys.executable, "-m", "streamlit", "run", str(ROOT / "app.py")]]
)
def test_server_is_private_from_any_folder(tmp_path, command):
    with serving(tmp_path, command) as (address, process):
        port = urlsplit(address).port

        def status(path, **headers):
            connection = HTTPConnection("127.0.0.1", port)
            connection.request("GET", path, headers=headers)
            return connection.getresponse().status

        server = psutil.Process(process.pid)
        sockets = [s for p in [server, *server.children(True)] for s in p.net_connections()]
        assert {s.laddr for s in sockets if s.status == "LISTEN"} == {("127.0.0.1", port)}
        assert status("/") == status("/", Host=f"localhost:{port}") == 200
        assert status("/", Host="foreign.invalid") == 400
        assert status("/_stcore/stream", **SOCKET, Origin=address) == 101
        assert status("/_stcore/stream", **SOCKET, Origin="http://foreign.invalid") == 403
        assert status("/_stcore/stream", **SOCKET, Host="foreign.invalid") in (400, 403)


def test_markdown_and_html_show_literally(tab, home):
    label = "![x](/leak) <img src=/leak> **b** $x$ -> `c` :smile:"
    fasta = "".join(
        f"><b>{n}</b>*x* {label}\nMKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRF{'ACDEFGHIKL'[n:]}\n"
        for n in range(8)
    )
    project = Project.create(home / uuid4().hex, File(label, fasta.encode()), name=label)
    project.as_curator(label).set_labels({"<b>0</b>*x*": label, "<b>1</b>*x*": "1"}, note=label)
    project.train()
    project.draw_map()

    tab.open("label", project)
    assert tab.read().startswith("<b>")
    assert tab.page.locator(".ssvq-title").text_content() == label.partition(" src=")[0]
    assert label in tab.candidates()
    for page, sign in [
        ("Exemplars", ".ssvq-exemplar"),
        ("Map", ".ssvq-map canvas"),
        ("Quality", ".ytick"),
        ("History", ".ssvq-rows"),
        ("Load", ".ssvq-receipt"),
    ]:
        tab.go(page)
        tab.page.locator(sign).first.wait_for(state="attached")
        tab.sees(label)
    assert not [url for url in tab.requests if "leak" in url]
    assert tab.page.locator("img[src*=leak], .katex").count() == 0
