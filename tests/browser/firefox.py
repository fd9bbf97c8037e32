"""Using the system's Firefox through WebDriver BiDi. Playwright needs a build of its own."""

import json
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from tests.browser.driver import CARD, PATIENCE_MS, READING_MS, free_port

ENTER, KEYPAD_1 = "\ue006", "\ue01b"
TOKEN = f"document.querySelector('{CARD}')?.dataset.ssvqShowing"


def until(condition):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := condition()):
        assert time.monotonic() < deadline, "Firefox did not get there in time"
        time.sleep(0.05)
    return found


@contextmanager
def running(program, folder):
    """Yields a Firefox whose profile and downloads lie in `folder`."""
    port, downloads = free_port(), folder / "downloads"
    downloads.mkdir()
    preferences = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
        "network.proxy.type": 0,
    }
    lines = (f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in preferences.items())
    (folder / "user.js").write_text("".join(lines))
    flags = ["--headless", "--no-remote", "--profile", folder, f"--remote-debugging-port={port}"]
    process = subprocess.Popen([program, *flags])

    def attempt():
        with suppress(OSError):
            return connect(f"ws://127.0.0.1:{port}/session", proxy=None, open_timeout=None)

    try:
        with until(attempt) as socket:
            yield Firefox(socket, downloads)
    finally:
        process.terminate()
        process.wait()


class Firefox:
    def __init__(self, socket, downloads):
        self.socket, self.downloads, self.numbers = socket, downloads, count(1)
        self.send("session.new", capabilities={})

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (answer := json.loads(self.socket.recv(PATIENCE_MS / 1000))).get("id") != number:
            pass
        assert answer["type"] == "success", answer
        return answer["result"]

    def open(self, address, page, project):
        """In a new tab, which the other methods then use."""
        self.tab = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1366, "height": 768}
        self.send("browsingContext.setViewport", context=self.tab, viewport=size)
        url = f"{address}/{page}?project={project.folder.name}"
        self.send("browsingContext.navigate", context=self.tab, url=url, wait="interactive")

    def value(self, expression):
        script = f"JSON.stringify(({expression}) ?? null)"
        target = {"context": self.tab}
        found = self.send("script.evaluate", expression=script, target=target, awaitPromise=False)
        assert found["type"] == "success", found
        return json.loads(found["result"]["value"])

    def text(self, selector):
        return self.value(f"document.querySelector({json.dumps(selector)})?.textContent") or ""

    def perform(self, kind, steps):
        source = {"type": kind, "id": kind, "actions": steps}
        self.send("input.performActions", context=self.tab, actions=[source])

    def type(self, keys):
        moves = ("keyDown", "keyUp")
        self.perform("key", [{"type": move, "value": key} for key in keys for move in moves])

    def hold(self, key):
        repeats = [{"type": "keyDown", "value": key}, {"type": "pause", "duration": 40}] * 25
        self.perform("key", [*repeats, {"type": "keyUp", "value": key}])

    def click(self, text, times=1):
        place = f"""(() => {{
            const found = [...document.querySelectorAll("button:enabled, summary")]
                .find(each => each.textContent.includes({json.dumps(text)}) && each.offsetWidth);
            found?.scrollIntoView({{block: "center"}});
            return found?.getBoundingClientRect();
        }})()"""
        box = until(lambda: self.value(place))
        move = {"type": "pointerMove", "x": int(box["x"] + 12), "y": int(box["y"] + 12)}
        press = [{"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
        self.perform("pointer", [move, *press * times])

    def download(self, text):
        self.click(text)
        until(lambda: [file for file in self.downloads.glob("*.csv") if file.stat().st_size])
        until(lambda: not any(self.downloads.glob("*.part")))
        (file,) = self.downloads.iterdir()
        data = file.read_bytes()
        file.unlink()
        return data

    @contextmanager
    def answering(self):
        """Yields the record on screen once it has been read, and waits for the next showing."""
        ready = f"""!!document.querySelector(`[data-ssvq-subject="${{{TOKEN}}}"]`)"""
        until(lambda: self.value(ready))
        time.sleep(READING_MS / 1000)
        token = self.value(TOKEN)
        yield self.text(f"{CARD} .ssvq-id")
        until(lambda: self.value(TOKEN) not in (token, None))

    def press(self, keys):
        with self.answering() as record:
            self.type(keys)
        return record
