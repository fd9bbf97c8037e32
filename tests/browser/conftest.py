import csv
import shutil
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from playwright.sync_api import sync_playwright

from ssvq import Project
from tests.browser.driver import FLAGS, Tab, installed_browser, serving


@pytest.fixture(scope="session")
def need(request):
    """Finds a program. Without it a test is skipped, or fails under --require-browser."""

    def find(name):
        if path := shutil.which(name) or shutil.which(name, path="/usr/sbin"):
            return path
        required = request.config.getoption("--require-browser")
        (pytest.fail if required else pytest.skip)(f"{name} is not installed")

    return find


@pytest.fixture(scope="session")
def browser(need):
    with sync_playwright() as playwright:
        path = installed_browser() or playwright.chromium.executable_path
        if not Path(path).exists():
            subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"])
        yield playwright.chromium.launch(executable_path=need(path), args=FLAGS)


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("projects")


@pytest.fixture(scope="session")
def address(home):
    with serving(home) as (address, _):
        yield address


@pytest.fixture
def new_tab(browser, address):
    tabs = []

    def make(at=address, **options):
        tabs.append(Tab(browser, at, **options))
        return tabs[-1]

    yield make
    for tab in tabs:
        crashes = tab.page.get_by_test_id("stException").all_text_contents()
        tab.context.close()
        assert not crashes
        assert not tab.errors
        assert all(url.startswith((tab.address, "data:", "blob:")) for url in tab.requests)


@pytest.fixture
def tab(new_tab):
    return new_tab()


@pytest.fixture(scope="session")
def template(tmp_path_factory, few_proteins):
    fasta, answers = few_proteins
    made = Project.create(tmp_path_factory.mktemp("template") / "Few proteins", fasta)
    by_class = {}
    for record, name in answers.items():
        by_class.setdefault(name, []).append(record)
    made.set_labels({record: name for name, ids in by_class.items() for record in ids[:3]})
    made.train()
    made.draw_map()  # or the app would start a process to draw it, for every test
    return made.folder


@pytest.fixture
def project(home, template):
    """Trained, with three labels in each of four classes."""
    return Project.open(shutil.copytree(template, home / uuid4().hex))


@pytest.fixture
def rows():
    return lambda data: {row["id"]: row for row in csv.DictReader(data.decode().splitlines())}
