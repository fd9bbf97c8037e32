"""No key labels a record that the curator did not see, or stores a class that was not meant."""

import subprocess
import sys

from filelock import FileLock
from playwright.sync_api import expect

from ssvq.store.database import WORK_LOCK
from tests.browser.driver import CARD


def decided(project):
    return [
        (e.record, e.verb) for action in project.snapshot().state.log[1:] for e in action.events
    ]


def label_of(project, record):
    return project.snapshot().state.evidence.get(record)


def test_each_key_does_its_job(tab, project):
    tab.open("label", project)
    skipped, excluded = tab.press("s"), tab.press("x")
    tab.stored(f"Excluded {excluded}")
    tab.read()
    tab.page.get_by_placeholder("Note").fill("ask about this")
    tab.page.keyboard.press("Enter")
    parked = tab.press("p")
    by_keypad = tab.press("Shift+Numpad1")
    tab.press("u")
    assert tab.press("n") == by_keypad
    tab.sees("is up to date")
    while tab.read() and tab.button("Accept").is_disabled():
        tab.press("n")
        tab.sees("is up to date")
    tab.settle()
    predicted = tab.page.locator(".ssvq-verdict b").text_content()
    accepted = tab.press("a")

    view = project.snapshot()
    state = view.state
    assert (list(state.skipped), list(state.excluded)) == ([skipped], [excluded])
    assert state.parked[parked].note == "ask about this"
    assert state.labels[by_keypad].label == view.records[by_keypad].extra["name"]
    assert state.labels[by_keypad].note == ""
    assert (state.labels[accepted].label, state.labels[accepted].source) == (predicted, "curator")
    assert state.log[-1].asked

    with tab.answering():
        tab.page.locator(".st-key-outcome button").click()
    assert tab.read() == accepted
    assert label_of(project, accepted) is None


def test_double_press_or_held_key_labels_one_record(tab, project):
    tab.open("label", project)
    seen = []
    for gap in (0, 200):
        with tab.answering() as record:
            # Timed in the page, since a busy machine would stretch a gap timed from here.
            tab.page.evaluate(
                """async gap => {
                    const began = performance.now();
                    for (const at of [began, began + gap]) {
                        await new Promise(go => setTimeout(go, at - performance.now()));
                        const press = new KeyboardEvent("keydown", {key: "s", bubbles: true});
                        Object.defineProperty(press, "timeStamp", {value: at});
                        document.body.dispatchEvent(press);
                    }
                }""",
                gap,
            )
        seen.append((record, "skip"))
    with tab.answering() as record:
        tab.button("Skip").dblclick(delay=20)
    seen.append((record, "skip"))
    with tab.answering() as record:
        for _ in range(25):
            tab.page.keyboard.down("1")
            tab.page.wait_for_timeout(40)
        tab.page.keyboard.up("1")
    tab.read()
    assert decided(project) == [*seen, (record, "label")]


def test_the_class_on_screen_is_the_one_stored(tab, project):
    first, second, *_ = project.snapshot().state.classes
    project.rename_class(first, "Valine enzyme")
    project.rename_class(second, "Proline enzyme")
    keys = tab.open("label", project).page.keyboard

    with tab.answering() as record:
        keys.press("/")
        keys.type("Vali")
        keys.press("Enter")
    assert label_of(project, record) == "Valine enzyme"

    with tab.answering() as record:
        accept = tab.button("Accept").element_handle()
        tab.class_box().fill("proline  ENZYME")
        accept.click()
    assert label_of(project, record) == "Proline enzyme"

    with tab.answering() as record:
        keys.press("/")
        keys.type("enzyme")
        keys.press("Enter")
        tab.sees("Choose one from the list, or make it a new class")
        assert label_of(project, record) is None
        keys.press("ArrowUp")
        expect(tab.page.locator("[role=option][aria-selected=true]")).to_have_text(
            "New class: enzyme"
        )
        keys.press("Enter")
    tab.stored(f"Labelled {record} as enzyme")
    expect(tab.class_box()).to_have_value("")


def test_new_record_comes_into_view(tab, project):
    tab.open("label", project).read()
    tab.page.get_by_text("Sequence and full alignments").click()
    tab.page.locator(".ssvq-block").last.scroll_into_view_if_needed()
    expect(tab.page.locator(CARD)).not_to_be_in_viewport()
    tab.press("1")
    assert tab.page.locator(CARD).bounding_box()["y"] > 0


def test_stale_tab_overrules_nothing_unwarned(new_tab, project):
    tab, other = new_tab().open("label", project), project.snapshot().state.classes[-1]
    for key in "1xu":
        shown = tab.read()
        step = project.set_labels({shown: f"{other} {key}"})
        assert tab.press(key) == shown
        refusal = tab.page.locator(".st-key-answers .ssvq-refusal")
        expect(refusal).to_contain_text("Meanwhile")
        expect(refusal).to_be_in_viewport()
        assert project.snapshot().state.revision == step
        assert tab.name_class("Overruled") == shown
        assert label_of(project, shown) == "Overruled"


def test_card_learns_of_the_last_label_and_keeps_the_curators_place(tab, project, few_proteins):
    tab.open("label", project).read()
    with FileLock(project.folder / WORK_LOCK):  # holds the retrain back
        tab.press("n")
        record, token, digits = tab.read(), tab.token(), tab.candidates()
        tab.page.get_by_placeholder("Note").fill("half a note")
        tab.class_box().fill("half a cl")
        others = [each for each in few_proteins[1] if each != record]
        project.set_labels(dict.fromkeys(others[::2], "Another class"))
    expect(tab.page.locator(".ssvq-hits")).to_contain_text("Another class")
    assert (tab.record(), tab.token()) == (record, token)
    standing = [name for name in digits if name in project.snapshot().state.sizes]
    assert tab.candidates()[: len(standing)] == standing
    expect(tab.class_box()).to_have_value("half a cl")
    expect(tab.class_box()).to_be_focused()
    expect(tab.page.get_by_placeholder("Note")).to_have_value("half a note")


def test_two_tabs_and_the_shell_lose_nothing(new_tab, project):
    one, two = new_tab().open("label", project), new_tab().open("label", project)
    two.page.get_by_text("Lowest credibility").click()
    two.settle()
    from_shell = project.suggest(100)[-2:]
    label = [sys.executable, "-m", "ssvq", "label", project.folder]
    shells = [subprocess.Popen([*label, record, "From the shell"]) for record in from_shell]
    from_tabs = [tab.press("n") for _ in range(2) for tab in (one, two)]
    assert [shell.wait() for shell in shells] == [0] * 2
    state = project.snapshot().state
    assert {record for record, _ in decided(project)} == {*from_shell, *from_tabs}
    one.sees(f"Model of step {state.revision} is up to date")
    revisions = [each.revision for each in project.rounds()]
    assert revisions == sorted(set(revisions))


def test_question_follows_a_rename_and_an_undo_forgets_the_mistake(tab, project):
    tab.open("label", project).read()
    with FileLock(project.folder / WORK_LOCK):  # or a retrain would bring the new name first
        project.rename_class(tab.candidates()[0], "Renamed")
        record = tab.press("1")
    assert label_of(project, record) == "Renamed"

    record = tab.name_class("A mistake")
    tab.sees("Model of step 4 is up to date")
    tab.press("u")
    assert tab.read() == record
    assert "A mistake" not in tab.page.locator(CARD).text_content() + str(tab.candidates())
