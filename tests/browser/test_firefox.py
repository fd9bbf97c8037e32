"""The keyboard and the downloads, in Firefox."""

import shutil

import pytest

from ssvq.store.database import FILE_NAME
from tests.browser.driver import CARD, slow_line
from tests.browser.firefox import ENTER, KEYPAD_1, running, until


@pytest.fixture
def firefox(need, tmp_path):
    with running(shutil.which("firefox") or need("firefox-esr"), tmp_path) as started:
        yield started


def test_keys_and_downloads(firefox, address, project):
    project.rename_class(project.snapshot().state.classes[0], "Valine enzyme")
    firefox.open(address, "label", project)
    expected = [(firefox.press(key), verb, "") for key, verb in [("ss", "skip"), ("x", "exclude")]]
    with firefox.answering() as record:
        firefox.hold("p")
    expected.append((record, "park", ""))
    with firefox.answering() as record:
        firefox.click("Skip", times=2)
    expected.append((record, "skip", ""))
    # Firefox has a use of its own for the slash.
    expected.append((firefox.press(f"/Vali{ENTER}"), "label", "Valine enzyme"))
    with firefox.answering() as record:
        firefox.type("/Typed")
        firefox.click("LabelA")
    expected.append((record, "label", "Typed"))
    firefox.press("u")

    firefox.click("Sequence and full alignments")
    until(lambda: firefox.text(".ssvq-sequence"))
    firefox.value("document.querySelector('.st-key-order').scrollIntoView()")
    top = f"document.querySelector('{CARD}').getBoundingClientRect().top"
    assert firefox.value(top) < 0
    first = firefox.text(".ssvq-wide-buttons span")
    assert firefox.press(KEYPAD_1) == record
    expected.append((record, "label", first))
    assert firefox.value(top) > 0
    log = project.snapshot().state.log
    assert [event[:3] for step in log[2:] for event in step.events] == expected

    until(lambda: "up to date" in firefox.text(".ssvq-status") and not project.snapshot().stale)
    with slow_line(address) as (far, slow):
        firefox.open(far, "export", project)
        until(lambda: firefox.text(".ssvq-download"))
        slow.set()
        assert {firefox.download("Download CSV") for _ in range(3)} == {project.export("csv")}
        file = project.folder / FILE_NAME
        file.write_bytes(file.read_bytes()[:5000])
        firefox.click("Download CSV")
        assert "damaged" in until(lambda: firefox.text(".ssvq-download .ssvq-problem"))
    file.unlink()  # so that the lists of later tests do not hold it
