"""Downloads and large uploads: over a slow line, through the manual's proxy, and when they fail."""

import re
import subprocess
import time
import zipfile
from contextlib import contextmanager
from io import BytesIO

import pytest
from playwright.sync_api import expect

from ssvq import Project
from ssvq.core import SsvqError
from ssvq.store.database import FILE_NAME
from tests.browser.driver import free_port, serving, slow_line
from tests.conftest import ROOT


def test_downloads_arrive_over_a_slow_line_with_a_second_tab_open(new_tab, address, project):
    new_tab().open("label", project).read()
    with slow_line(address) as (far, slow):
        tab = new_tab(far).open("export", project)
        tab.button("Download CSV").wait_for()
        slow.set()
        assert {tab.download("Download CSV") for _ in range(3)} == {project.export("csv")}


def test_download_from_a_damaged_project_gives_the_cause(tab, project):
    tab.open("export", project).sees("is up to date")
    file = project.folder / FILE_NAME
    file.write_bytes(file.read_bytes()[:5000])
    with pytest.raises(SsvqError) as cause:
        Project.open(project.folder).export()
    for number, name in enumerate(["Download CSV", "Download hand-over"]):
        tab.click(name)
        problem = tab.page.locator(".ssvq-download .ssvq-problem:not(:empty)").nth(number)
        expect(problem).to_have_text(str(cause.value))
        expect(problem).to_be_in_viewport()
    file.unlink()  # so that the lists of later tests do not hold it


def test_archive_of_215_megabytes_opens(tab, project, tmp_path):
    archive = tmp_path / "copy.ssvq"
    # A zip file is read from its end, so what comes before it changes only its size.
    archive.write_bytes(bytes(215 << 20) + tab.open("export", project).download("project archive"))
    tab.open().page.get_by_text("Open a project archive").click()
    box = tab.page.get_by_test_id("stFileUploader").filter(has_text=".ssvq file")
    box.locator("input").set_input_files(archive)
    tab.click("Open archive")
    tab.sees("100 records · 12 labels in 4 classes")
    assert "project=copy-" in tab.page.url
    archive.unlink()


@contextmanager
def documented_proxy(need, folder, upstream, user):
    """Runs the manual's nginx set-up with this test's ports and files, and yields its address."""
    port, manual = free_port(), (ROOT / "docs/using/sharing.md").read_text()
    site = re.search("```nginx\n(.*?)```", manual, re.S)[1]
    site = site.replace("listen 443", f"listen 127.0.0.1:{port}")
    site = site.replace("http://127.0.0.1:8501", upstream)
    site = re.sub("/etc/(ssl|nginx)", str(folder), site)
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}"
        f"http {{ access_log off; {scratch} {site} }}"
    )
    (folder / "ssvq.htpasswd").write_text(f"{user}:{{PLAIN}}test\n", "utf-8")
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout ssvq.key -out ssvq.pem"
    subprocess.run([need("openssl"), *request.split()], cwd=folder, check=True, capture_output=True)
    nginx = subprocess.Popen([need("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"])
    try:
        while nginx.poll() is None and not (folder / "pid").exists():
            time.sleep(0.05)
        yield f"https://127.0.0.1:{port}"
    finally:
        nginx.kill()
        nginx.wait()


def test_documented_proxy_carries_downloads_and_the_login_name(
    new_tab, need, home, project, tmp_path
):
    user, trusted = "curátor-Ω", '{"X-Curator": "name"}'
    with (
        serving(home, STREAMLIT_SERVER_TRUSTED_USER_HEADERS=trusted) as (upstream, _),
        documented_proxy(need, tmp_path, upstream, user) as address,
    ):
        login = {"username": user, "password": "test"}
        tab = new_tab(address, http_credentials=login, ignore_https_errors=True)
        record = tab.open("label", project).name_class("Through the proxy")
        assert project.snapshot().state.labels[record].curator == user
        tab.go("Export")
        assert user in tab.download("Download CSV").decode()
        assert "methods.txt" in zipfile.ZipFile(BytesIO(tab.download("hand-over"))).namelist()
