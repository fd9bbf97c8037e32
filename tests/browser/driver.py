"""Starting the app, and using it in a browser as a curator would. The benchmarks use this too."""

import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from threading import Event, Thread
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import expect

from ssvq.core.places import APP_FOLDER

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
CARD = "[data-ssvq-showing]"
READING_MS = 380
"""A little longer than the app wants a record to have been on screen."""
TWO_FRAMES = "new Promise(go => requestAnimationFrame(() => requestAnimationFrame(go)))"
DELAY_SECONDS = 0.25
SSVQ_APP = [sys.executable, "-m", "ssvq", "app"]

PATIENCE_MS = 1000 * int(os.environ.get("SSVQ_TEST_PATIENCE", 120))
"""How long to wait for anything. Only a failing test waits that long, so it can be generous."""
MENUS = "[data-testid=stTopNavSection]"

expect.set_options(timeout=PATIENCE_MS)


@cache
def app_menus():
    return runpy.run_path(str(APP_FOLDER / "app.py"))["MENUS"]


def installed_browser():
    return next(filter(None, map(shutil.which, ["chromium", "google-chrome", "chrome"])), None)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@contextmanager
def serving(home, command=SSVQ_APP, **variables):
    """Yields the address and the process. The server runs in a folder unrelated to the app."""
    port = free_port()
    home.mkdir(exist_ok=True)
    variables |= {"SSVQ_HOME": str(home), "STREAMLIT_SERVER_PORT": str(port)}
    variables |= {"STREAMLIT_SERVER_HEADLESS": "true"}
    process = subprocess.Popen(command, cwd=home, env=os.environ | variables)
    address = f"http://127.0.0.1:{port}"
    try:
        while process.poll() is None:
            with (
                suppress(OSError),
                build_opener(ProxyHandler({})).open(f"{address}/_stcore/health"),
            ):
                break
            time.sleep(0.1)
        assert process.poll() is None, "the app did not start"
        yield address, process
    finally:
        process.kill()
        process.wait()


@contextmanager
def slow_line(address):
    """Yields another address for the server, and a switch that delays all traffic each way."""
    slow = Event()

    def carry(source, target):
        def deliver(due, data):
            time.sleep(max(0, due - time.monotonic()))
            target.sendall(data)

        with suppress(OSError), target, ThreadPoolExecutor(1) as line:
            while data := source.recv(1 << 16):
                line.submit(deliver, time.monotonic() + DELAY_SECONDS * slow.is_set(), data)
            line.submit(target.shutdown, socket.SHUT_RDWR)

    def connect():
        with suppress(OSError):
            while near := listener.accept()[0]:
                far = socket.create_connection(("127.0.0.1", urlsplit(address).port))
                for ends in (near, far), (far, near):
                    Thread(target=carry, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        Thread(target=connect, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", slow


class Tab:
    def __init__(self, browser, address, **options):
        self.context = browser.new_context(viewport={"width": 1366, "height": 768}, **options)
        self.page, self.address, self.requests = self.context.new_page(), address, []
        self.page.set_default_timeout(PATIENCE_MS)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.errors = []
        self.page.on("pageerror", self._note)

    def _note(self, error):
        """Keep the errors that blank the page, or that come from our own components."""
        if "delta path" in error.message or "st-bidi-ssvq" in (error.stack or ""):
            self.errors.append(error.message)

    def open(self, page="", project=None, query=""):
        key = f"?project={project.folder.name}{query}" if project else query
        self.page.goto(f"{self.address}/{page}{key}")
        return self

    def go(self, name):
        """Follow the bar's link to a page, which may lie in one of its menus."""
        menu = next(menu for menu, pages in app_menus().items() if name in pages)
        if menu:
            self.page.locator(MENUS).filter(has_text=menu, visible=True).first.click()
        link = self.page.get_by_role("menuitem" if menu else "link", name=name, exact=True)
        link.filter(visible=True).first.click()
        self.settle()

    def view(self, name):
        self.page.get_by_role("tab", name=name, exact=True).click()
        self.settle()

    def settle(self):
        self.page.wait_for_timeout(250)
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')

    def button(self, name):
        """The first such button that is not a table's heading."""
        found = self.page.get_by_role("button", name=name).filter(visible=True)
        return found.and_(self.page.locator(":not(th > button)")).first

    def click(self, name):
        self.button(name).click()

    def sees(self, text):
        expect(self.page.get_by_text(text).filter(visible=True).first).to_be_visible()

    def type(self, label, text):
        self.page.get_by_role("textbox", name=label).filter(visible=True).fill(text)
        self.page.keyboard.press("Tab")
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label, exact=True).filter(visible=True).first
        box.click()
        box.press_sequentially(option[:24])
        self.page.get_by_role("option", name=option).last.click()

    def class_box(self, within=None):
        return (within or self.page).locator(".ssvq-class-box input").filter(visible=True).first

    def pick_class(self, name, within=None):
        """Type a class, old or new, and choose it from the list."""
        self.class_box(within).fill(name)
        exact = re.compile(f"^(New class: )?{re.escape(name)}$".replace("/", r"\/"))
        self.page.locator("[role=option] > :first-child").filter(
            has_text=exact, visible=True
        ).click()

    def stored(self, text):
        """Wait for the line at the foot of the window to hold this text."""
        expect(self.page.locator(".ssvq-outcome")).to_contain_text(text)
        self.settle()

    def fits(self, width):
        """Narrow the window, and check that nothing sticks out of it."""
        self.page.set_viewport_size({"width": width, "height": 768})
        self.page.wait_for_function(
            """() => [...document.querySelectorAll("html, .stMain")]
                .every(each => each.scrollWidth <= each.clientWidth + 1)"""
        )

    def upload(self, label, name, data):
        box = self.page.get_by_test_id("stFileUploader").filter(has_text=label)
        box.locator("input").set_input_files({"name": name, "mimeType": "", "buffer": data})
        self.sees(name)
        self.settle()

    def tick(self, *rows, within=None):
        """Tick rows of the first table that has boxes, each by its number or by text in it."""
        table = (
            (within or self.page).locator(".ssvq-data-table:has(.ssvq-tick)").filter(visible=True)
        )
        lines = table.first.locator("tbody tr")
        for row in rows:
            self.settle()
            line = lines.nth(row) if isinstance(row, int) else lines.filter(has_text=row).first
            line.locator("input").click()
        self.settle()

    def column(self, title):
        """The cells under this heading, in the first table that has it."""
        heading = self.page.get_by_role("columnheader", name=re.compile(f"^{title}( [↑↓])?$"))
        return heading.first.evaluate(
            """th => [...th.closest("table").tBodies[0].rows]
                .map(row => row.cells[th.cellIndex].textContent)"""
        )

    def download(self, name):
        with self.page.expect_download() as waiting:
            self.click(name)
        return waiting.value.path().read_bytes()

    # The Label page

    def token(self):
        return self.page.locator(CARD).get_attribute("data-ssvq-showing")

    def record(self):
        return self.page.locator(f"{CARD} .ssvq-id").first.text_content()

    def candidates(self):
        return self.page.locator(".ssvq-wide-buttons button span").all_text_contents()

    def read(self):
        """Wait for a question and its buttons, and take the time to look at it."""
        self.page.wait_for_selector(f'[data-ssvq-subject="{self.token()}"]')
        self.page.wait_for_selector('[data-test-script-state="notRunning"]')
        self.page.wait_for_timeout(READING_MS)
        return self.record()

    @contextmanager
    def answering(self):
        """Yields the record on screen, and waits for the next showing."""
        record, token = self.read(), self.token()
        yield record
        expect(self.page.locator(f'[data-ssvq-showing="{token}"]')).to_have_count(0)

    def press(self, key):
        with self.answering() as record:
            self.page.keyboard.press(key)
        return record

    def name_class(self, label):
        with self.answering() as record:
            self.page.keyboard.press("/")
            self.pick_class(label)
        return record
