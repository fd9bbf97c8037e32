"""Everything else that a curator waits for, through the API, the command line and the app.

python -m benchmarks.waits DATA_FOLDER [--sizes 500 5000 60000]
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
from ssvq.curation.evidence.record import evidence
from tests.browser.driver import CARD, FLAGS, Tab, installed_browser, serving

ADDED = 20
PRESSES = 60
FORMS = {"csv": "CSV", "xlsx": "Excel", "handover": "hand-over", "archive": "project archive"}
SUFFIXES = {"csv": ".csv", "xlsx": ".xlsx", "handover": ".zip", "archive": ".ssvq"}
PAGES = {
    "Exemplars": ".ssvq-hit",
    "Map": ".nsewdrag",
    "Quality": ".ytick",
    "History": "canvas",
    "Export": "[data-testid=stDownloadButton]",
    "Load": ".ssvq-receipt",
    "Label": CARD,
}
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

    def api(self):
        with self.timing("API: load"):
            project = self.project = Project.create(self.scratch / "project", self.first)
        with self.timing("API: compare, and first question"):
            asked = project.suggest(190)
        project.set_labels({record: f"class {k % 25}" for k, record in enumerate(asked)})
        project.train()
        with self.timing(f"API: add {ADDED} records, compare and retrain"):
            project.add(self.later)
            asked = project.suggest(10)
        with self.timing("API: store a label"):
            project.set_labels({asked[0]: "class 0"})
        with self.timing("API: retrain on it"):
            project.train()
        with self.timing("API: evidence for a record"):
            evidence(project.snapshot(), asked[1])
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

    def app(self, browser):
        with serving(self.scratch, STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE="true") as (address, _):
            tab = Tab(browser, address)
            tab.page.set_default_timeout(600_000)
            tab.page.add_init_script(
                "addEventListener('keydown', e => window.pressed = e.timeStamp, true)"
            )
            with self.timing("App: direct link to a question, on a new server"):
                tab.open("label", self.project).page.wait_for_selector(CARD)
            waits = []
            for _ in range(PRESSES):
                tab.read()
                tab.page.evaluate(STOPWATCH)
                tab.page.keyboard.press("1")
                waits.append(tab.page.evaluate("window.waited") / 1000)
            self.seconds["App: key to next record while retraining, median"] = np.median(waits)
            self.seconds["App: the same, 95th percentile"] = np.percentile(waits, 95)
            tab.page.get_by_text("is up to date").wait_for()
            for page, sign in PAGES.items():
                with self.timing(f"App: open {page}"):
                    tab.page.get_by_role("link", name=page, exact=True).click()
                    tab.page.locator(sign).first.wait_for(state="attached")
                    tab.page.wait_for_selector('[data-test-script-state="notRunning"]')
                if page == "Export":
                    for name in FORMS.values():
                        with self.timing(f"App: download {name}"):
                            tab.download(f"Download {name}")
            tab.context.close()


def sample_click(browser, scratch):
    """With nothing compiled, as on a new installation."""
    variables = {"NUMBA_CACHE_DIR": str(scratch / "compiled")}
    with serving(scratch, STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE="true", **variables) as (
        address,
        _,
    ):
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
    given, table = parser.parse_args(), defaultdict(list)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=installed_browser(), args=FLAGS)
        for size in given.sizes:
            with TemporaryDirectory() as scratch:
                session = Session(given.folder, Path(scratch), size)
                session.api()
                session.cli()
                session.app(browser)
            for step, seconds in session.seconds.items():
                table[step].append(f"{seconds:.{3 if seconds < 0.3 else 1}f}")
        with TemporaryDirectory() as scratch:
            click = sample_click(browser, Path(scratch))
    print_row("Seconds", *(f"{size:,} proteins" for size in given.sizes), header=True)
    for step, cells in table.items():
        print_row(step, *cells)
    print(f"\nThe sample, from click to first question, with nothing compiled yet: {click:.1f} s.")


if __name__ == "__main__":
    main()
