"""Everything else that a curator waits for, through the API, the command line and the app.

python -m benchmarks.waits DATA_FOLDER [--sizes 500 5000 60000] [--keys]

With --keys, only the time from a key press to the next record is measured.
"""

import argparse
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks import scale_sets
from benchmarks.draws import print_row
from ssvq import Project
from tests.browser.driver import CARD, FLAGS, Tab, installed_browser, serving

ADDED = 20
PRESSES = 60
FORMS = {"csv": "CSV", "xlsx": "Excel", "handover": "hand-over", "archive": "project archive"}
SUFFIXES = {"csv": ".csv", "xlsx": ".xlsx", "handover": ".zip", "archive": ".ssvq"}
PAGES = ["Groups", "Exemplars", "Map", "Classes", "Quality", "Review", "History", "Export", "Load"]
QUIET = {"STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE": "true"}
# From the key going down to the frame that shows the next record, by the page's own clock.
STOPWATCH = f"""() => {{
    const token = () => document.querySelector("{CARD}")?.dataset.ssvqShowing, before = token();
    window.waited = new Promise(done => new MutationObserver((_, observer) => {{
        if (!token() || token() === before) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => done(performance.now() - window.pressed)));
    }}).observe(document.body, {{childList: true, subtree: true, attributes: true}}));
}}"""


class Session:
    """One size of project. The labels are arbitrary, since only the time matters."""

    def __init__(self, data, scratch, size):
        self.scratch, self.seconds = scratch, {}
        entries = [f">r{k}\n{s}\n" for k, s in enumerate(scale_sets.proteins(data, size))]
        self.first, self.later = scratch / "first.fasta", scratch / "later.fasta"
        self.first.write_text("".join(entries[ADDED:]))
        self.later.write_text("".join(entries[:ADDED]))

    @contextmanager
    def timing(self, step):
        start = time.perf_counter()
        yield
        self.seconds[step] = time.perf_counter() - start

    def prepare(self):
        with self.timing("API: load"):
            project = self.project = Project.create(self.scratch / "project", self.first)
        with self.timing("API: compare, and first question"):
            asked = project.suggest(190)
        project.set_labels({record: f"class {k % 25}" for k, record in enumerate(asked)})
        project.train()

    def api(self):
        project = self.project
        with self.timing(f"API: add {ADDED} records, compare and retrain"):
            project.add(self.later)
            asked = project.suggest(10)
        with self.timing("API: store a label"):
            project.set_labels({asked[0]: "class 0"})
        with self.timing("API: retrain on it"):
            project.train()
        with self.timing("API: evidence for a record"):
            project.evidence(asked[1]).table()
        with self.timing("API: draw the map"):
            project.draw_map()
        ids = [record.id for record in project.snapshot().records.items]
        project.accept(dict.fromkeys(ids, "class 0"))
        with self.timing("API: undo a batch of every record"):
            project.undo()
            project.snapshot()
        project.train()
        for form, name in FORMS.items():
            with self.timing(f"API: export {name}"):
                Project.open(project.folder).export(form)

    def cli(self):
        folder, record = self.project.folder, self.project.suggest(1)[0]
        commands = {
            "new": ["new", self.scratch / "other", self.first],
            "add": ["add", self.scratch / "other", self.later],
            "label": ["label", folder, record, "class 1"],
            "next, which retrains": ["next", folder],
            "status": ["status", folder],
        } | {
            f"export {name}": ["export", folder, "-o", self.scratch / f"out{SUFFIXES[form]}"]
            for form, name in FORMS.items()
        }
        for name, words in commands.items():
            with self.timing(f"CLI: {name}"):
                command = [sys.executable, "-m", "ssvq", *map(str, words)]
                subprocess.run(command, check=True, capture_output=True)

    def app(self, browser, *, keys_only):
        with serving(self.scratch, **QUIET) as (address, _):
            tab = Tab(browser, address)
            tab.page.set_default_timeout(600_000)
            with self.timing("App: direct link to a question, on a new server"):
                tab.open("label", self.project).page.wait_for_selector(CARD)
            waits = key_waits(tab, PRESSES)
            self.seconds["App: key to next record while retraining, median"] = np.median(waits)
            self.seconds["App: the same, 95th percentile"] = np.percentile(waits, 95)
            if not keys_only:
                self.pages(tab)
            tab.context.close()

    def pages(self, tab):
        tab.page.get_by_text("is up to date").wait_for()
        for page in PAGES:
            with self.timing(f"App: open {page}"):
                tab.go(page)
            if page == "Export":
                for name in FORMS.values():
                    with self.timing(f"App: download {name}"):
                        tab.download(f"Download {name}")


def key_waits(tab, presses):
    """Seconds from each key press to the next record. A record without candidates is skipped."""
    tab.page.evaluate("addEventListener('keydown', e => window.pressed = e.timeStamp, true)")
    waits = []
    while len(waits) < presses:
        tab.read()
        if not tab.candidates():
            tab.press("s")
            continue
        tab.page.evaluate(STOPWATCH)
        tab.page.keyboard.press("1")
        waits.append(tab.page.evaluate("window.waited") / 1000)
    return waits


def sample_click(browser, scratch):
    """With nothing compiled, as on a new installation."""
    with serving(scratch, NUMBA_CACHE_DIR=str(scratch / "compiled"), **QUIET) as (address, _):
        tab = Tab(browser, address).open()
        tab.button("Sample proteins").wait_for()
        start = time.perf_counter()
        tab.click("Sample proteins")
        tab.page.wait_for_selector(CARD)
        return time.perf_counter() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", type=int, default=[500, 5_000, 60_000])
    parser.add_argument("--keys", action="store_true")
    given, table = parser.parse_args(), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser(), args=FLAGS)
        for size in given.sizes:
            with TemporaryDirectory() as scratch:
                session = Session(given.folder, Path(scratch), size)
                session.prepare()
                if not given.keys:
                    session.api()
                    session.cli()
                session.app(browser, keys_only=given.keys)
            for step, seconds in session.seconds.items():
                table[step].append(f"{seconds:.{3 if seconds < 0.3 else 1}f}")
        with TemporaryDirectory() as scratch:
            click = None if given.keys else sample_click(browser, Path(scratch))
    print_row("Seconds", *(f"{size:,} proteins" for size in given.sizes), header=True)
    for step, cells in table.items():
        print_row(step, *cells)
    if click:
        print(f"\nThe sample, from click to first question, with nothing compiled: {click:.1f} s.")


if __name__ == "__main__":
    main()
