"""Set B, Find, Parked and History: what is stored is what was on screen, and the place is kept."""

from datetime import datetime
from zoneinfo import ZoneInfo

from filelock import FileLock
from playwright.sync_api import expect

from ssvq import File
from ssvq.store.database import WORK_LOCK


def newest(project):
    return project.snapshot().state.log[-1]


def ticked(tab):
    return tab.page.locator("tbody tr:has(:checked) td:nth-child(2)").all_text_contents()


def test_class_typed_over_a_chosen_one_is_stored_and_the_place_outlives_a_retrain(tab, project):
    a, b, c, d = project.snapshot().state.classes
    project.delete_class(d)
    project.train()
    tab.open("label", project, "&view=Set+B")
    heading = tab.page.get_by_role("columnheader", name="id").first
    heading.get_by_role("button").click()
    expect(heading).to_have_attribute("aria-sort", "ascending")
    tab.tick(0, 2)
    ids = tab.column("id")
    assert ids == sorted(ids, key=str.casefold)
    tab.pick_class(a)
    tab.class_box().fill(b)
    tab.page.get_by_placeholder("Note").fill("both")

    with FileLock(project.folder / WORK_LOCK):  # holds the retrain back until the page has rerun
        project.undo()  # the class is back, so the model takes its members out of set B
        tab.tick(1)
    tab.sees("Model of step 3 is up to date")
    tab.page.wait_for_function("n => document.querySelector('tbody').rows.length < n", arg=len(ids))
    assert ticked(tab) == ids[:3]
    tab.click("Label 3 records")
    tab.stored(f"Labelled 3 records as {b}")
    assert {(e.record, e.label, e.note) for e in newest(project).events} == {
        (record, b, "both") for record in ids[:3]
    }
    assert not ticked(tab)

    tab.view("Find")
    tab.type("Find", c[2:-2])
    tab.tick(next(r for r, name in project.snapshot().state.evidence.items() if name == c))
    tab.page.get_by_label("Tick all rows").first.click()
    tab.settle()
    tab.page.get_by_label("Tick all rows").first.click()
    tab.sees(f"Label {len(project.snapshot().find(c[2:-2]))} records")
    tab.class_box().fill("Another")
    tab.page.locator(".ssvq-picker .ssvq-primary").click()
    tab.sees("This replaces a person's label on")
    assert newest(project).revision == 4
    tab.click("Yes, go on")
    tab.stored("as Another")
    tab.tick(0)
    expect(tab.class_box()).to_have_value("Another")
    tab.view("Queue")
    tab.view("Find")
    expect(tab.page.get_by_role("textbox", name="Find")).to_have_value(c[2:-2])
    assert len(ticked(tab)) == 1


def test_parked_records_keep_their_notes_while_the_model_catches_up(tab, project):
    parked, excluded = project.suggest(4)[:3], project.suggest(4)[3]
    project.mark("park", parked, note="ask about this")
    project.mark("exclude", [excluded])
    tab.open("label", project, "&view=Parked").fits(800)
    tab.tick(parked[0])
    assert sorted(tab.column("status")) == ["excluded", "parked", "parked", "parked"]
    expect(tab.page.get_by_role("cell", name="excluded", exact=True).first).to_be_in_viewport()
    tab.click("Park")
    tab.stored("Nothing was changed")
    tab.click("Exclude")
    tab.stored(f"Excluded {parked[0]}")
    tab.sees("Model of step 4 is up to date")
    tab.tick(parked[1])
    tab.click("Restore")
    tab.stored(f"Restored {parked[1]}")
    state = project.snapshot().state
    assert (list(state.parked), state.excluded[parked[0]].note) == (parked[2:], "ask about this")


def test_several_ids_are_found_and_labelled_under_the_curators_name(tab, project):
    records = project.suggest(40)[-2:]
    tab.open("label", project, "&view=Find")
    tab.page.wait_for_function("window.ssvqKeys")  # the script that remembers the name
    tab.page.get_by_test_id("stPopoverButton").first.click()
    tab.type("Your name", "curator-b")
    tab.button("curator-b").wait_for()
    tab.page.reload()
    tab.type("Find", ", ".join(record.split("|")[1] for record in records))
    tab.tick(records[0])
    assert sorted(tab.column("id")) == sorted(records)
    expect(tab.page.locator(".ssvq-record .ssvq-id")).to_have_text(records[0])
    tab.click("Label 1 record")
    expect(tab.page.get_by_text("Choose a class first")).to_be_in_viewport()
    tab.pick_class("Found")
    # As if the click had been on its way while the ticked rows changed.
    tab.page.locator(".ssvq-picker").evaluate("e => e.parentElement.ssvq.data.subject = 'others'")
    tab.click("Label 1 record")
    tab.sees("The page changed as you clicked")
    assert newest(project).revision == 1
    tab.click("Label 1 record")
    tab.stored("as Found")
    assert newest(project).events[0][:5] == (records[0], "label", "Found", "curator", "curator-b")


def test_inner_level_is_an_answer_among_thousands_of_classes(tab, project):
    record, *others = project.suggest(3)
    project.configure(levels=":")
    project.set_labels({others[0]: "TK:Src"})
    project.set_hints({others[1]: "TK:Abl"})
    tab.open("label", project, "&view=Find")
    names = [[f"Family {number}", "1 labelled"] for number in range(5_000)]
    tab.type("Find", record)
    tab.tick(0)
    tab.class_box().fill("tk")
    expect(tab.page.get_by_role("option")).to_have_text(
        ["TKsomewhere below here", "TK:Abl1 unverified", "TK:Src1 labelled"]
    )
    tab.click("Label 1 record")
    tab.stored(f"Labelled {record} as TK")

    project.configure(keep_case=True)
    tab.tick(0)
    tab.class_box().fill("TK:SRC")
    tab.click("Label 1 record")
    tab.sees("No class is called “TK:SRC”")
    tab.page.get_by_role("option", name="New class").click()
    tab.click("Label 1 record")
    tab.stored(f"Labelled {record} as TK:SRC")

    def with_thousands(route):
        answer = route.fetch().json()
        route.fulfill(json=answer | {"names": names})

    tab.page.route("**/_ssvq/*", with_thousands)
    tab.tick(0)
    tab.class_box().fill("family")
    tab.sees("4,950 more")
    tab.class_box().fill("4999 fam")
    expect(tab.page.get_by_role("option").first).to_contain_text("Family 4999")
    tab.page.unroute_all(behavior="wait")


def test_history_undoes_redoes_and_tells_a_records_story_in_local_time(new_tab, project):
    record, name = next(iter(project.snapshot().state.evidence.items()))
    project.rename_class(name, "Renamed")
    project.delete_class("Renamed")
    tab = new_tab(timezone_id="Asia/Kathmandu").open("history", project)
    tab.tick("Renamed class")
    local = datetime.fromisoformat(newest(project).time).astimezone(ZoneInfo("Asia/Kathmandu"))
    assert tab.column("time")[0] == f"{local:%Y-%m-%d %H:%M:%S}"
    tab.click("Undo step 2")
    expect(tab.page.locator(".ssvq-refusal")).to_contain_text("Undo step 3 first")
    expect(tab.page.locator(".ssvq-refusal")).to_be_in_viewport()
    assert len(project.snapshot().state.classes) == 3

    tab.tick("Renamed class", "Deleted class")
    tab.click("Undo step 3")
    tab.stored("Undid step 3 (Deleted class Renamed)")
    assert project.snapshot().state.evidence[record] == "Renamed"
    tab.click("Redo step 3")
    tab.stored("Redid step 3")
    assert record not in project.snapshot().state.evidence
    tab.view("One record")
    tab.type("A record's ID", record)
    assert tab.column("label") == [name, "Renamed", "", "Renamed", ""]
    tab.fits(800)


def test_conflicts_are_settled(tab, project):
    ours = dict(list(project.snapshot().state.evidence.items())[:2])
    table = "id,label\n" + "".join(f"{record},Theirs\n" for record in ours)
    project.import_labels(File("colleague.csv", table.encode()))
    tab.open("history", project, "&list=Conflicts")
    for choice, news in ("Take theirs", "as Theirs"), ("Keep ours", "Turned down"):
        tab.tick(0)
        tab.click(choice)
        tab.stored(news)
    tab.sees("No conflicts")
    first, second = ours
    evidence = project.snapshot().state.evidence
    assert (evidence[first], evidence[second]) == ("Theirs", ours[second])
