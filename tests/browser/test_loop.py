"""From an empty app to an export."""

import re
import shutil
import sys

from playwright.sync_api import expect

from ssvq import File, Project
from tests.browser.driver import app_menus, serving


def test_sample_is_labelled_retrained_reloaded_and_exported(tab, rows):
    tab.open().click("Sample proteins")
    tab.sees("Model of step 1 is up to date")
    tab.read()
    for part in (
        tab.page.locator(".ssvq-candidate, .st-key-answers button").filter(visible=True).all()
    ):
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 768
        assert box["x"] + box["width"] <= 1366
    named = tab.name_class("My new class")
    tab.read()
    first = tab.candidates()[0]
    by_digit = tab.press("1")
    tab.sees("Model of step 3 is up to date")

    tab.page.reload()
    tab.sees("14 labels in 13 classes")
    assert tab.record() not in (named, by_digit)
    tab.go("Export")
    table = rows(tab.download("Download CSV"))
    assert len(table) == 794
    assert (table[named]["label"], table[named]["source"]) == ("My new class", "curator")
    assert (table[by_digit]["label"], table[by_digit]["source"]) == (first, "curator")
    assert sum(row["source"] == "predicted" for row in table.values()) > 100


def test_bad_file_is_named_and_a_good_one_loads(tab, home, few_proteins):
    fasta, answers = few_proteins
    before = set(home.iterdir())
    tab.open().upload("Sequences", "bad.fasta", b">a\nMKVLAAGIW\n>a\nMKVLWWWEE\n")
    tab.click("Create project")
    tab.sees(re.compile("bad.fasta.*different sequence"))
    assert set(home.iterdir()) == before

    text = fasta.read_text()
    first = list(answers)[:9]
    table = "name;colour;kingdom\n" + "".join(f"{r};red;{answers[r]}\n" for r in first)
    tab.open().upload("Sequences", "mine.fasta", text[: text.rindex(">")].encode())
    tab.upload("Label table", "mine.csv", table.encode())
    tab.choose("Label column", "kingdom")
    tab.settle()
    tab.click("Create project")
    tab.sees("99 records · 9 labels")
    (folder,) = set(home.iterdir()) - before
    assert Project.open(folder).snapshot().state.evidence == {r: answers[r] for r in first}


def test_labels_gained_and_lost_by_an_addition_are_listed(tab, home, few_proteins, rows):
    fasta, answers = few_proteins
    entries = [f">{entry}\n" for entry in fasta.read_text().removeprefix(">").split("\n>")]
    project = Project.create(home / "growing", File("some", "".join(entries[::2]).encode()))
    project.set_labels({record: answers[record] for record in project.suggest(2)})
    project.train()
    before = rows(project.export())
    more = [entry.split()[0][1:] for entry in entries[1:30:2]]
    table = "id,label\n" + "".join(f"{record},{answers[record]}\n" for record in more)
    tab.open("", project).upload("Sequences", "more.fasta", "".join(entries[1::2]).encode())
    tab.upload("Label table", "more.csv", table.encode())
    tab.click("Add to this project")
    tab.sees("Model of step 2 is up to date")
    after = rows(project.export())
    changed = {record for record in before if before[record]["label"] != after[record]["label"]}
    assert any(not before[record]["label"] for record in changed)
    tab.sees(f"{len(changed)} labels changed")
    listed = tab.page.locator(".ssvq-data-table").filter(has_text="before")
    assert set(listed.locator("td:first-child").all_text_contents()) == changed


def test_every_page_fits_a_narrow_window_and_names_no_flag(tab, project):
    tab.open("label", project).fits(800)
    for name in (name for pages in app_menus().values() for name in pages):
        tab.go(name)
        tab.fits(800)
        assert not tab.page.get_by_test_id("stException").count(), name
        assert not re.search(r"(^|[ (])--[a-z]", tab.page.inner_text("body")), name


def test_projects_are_told_apart_deleted_after_asking_and_restored(tab, home, project):
    twin = Project.open(shutil.copytree(project.folder, home / "twin"))
    twin.set_labels({twin.suggest(1)[0]: "One more"})
    tab.open()
    for each, count in (project, 12), (twin, 13):
        row = tab.page.locator(".ssvq-project").filter(has_text=f"folder {each.folder.name}")
        expect(row).to_contain_text(f"{count} labels")
    tab.page.locator(f".st-key-delete-{project.folder.name} button").first.click()
    tab.sees("Delete this project?")
    assert project.folder.exists()
    tab.click("Delete project")
    tab.page.get_by_text("Deleted projects (").click()
    assert not project.folder.exists()
    tab.click("Restore")
    expect(tab.page.get_by_text("Deleted projects (")).to_have_count(0)
    assert len(project.snapshot().state.labels) == 12


def test_direct_links_on_a_fresh_server_and_a_failed_job(new_tab, samples, tmp_path):
    project = Project.create(tmp_path / "bands", samples / "simulated_chromosomes.fasta")
    (project.folder / "cache").write_text("a file where the folder should be")
    streamlit = [sys.executable, "-m", "streamlit", "run", str(samples.parent / "app.py")]
    with serving(tmp_path, streamlit) as (address, _):
        tab = new_tab(address)
        tab.open("quality").sees("First open a project")
        tab.open("map", query="?project=../bands").sees("There is no such project here")
        tab.open("export", project).sees("Cannot write in")
        assert tab.download("Download CSV").count(b"\n") == 601
        (project.folder / "cache").unlink()
        tab.click("Try again")
        tab.sees("There are no labels yet")
        for page, words in [
            ("Exemplars", "label a few records first"),
            ("Quality", "label a few records first"),
            ("History", "Nothing has been decided yet"),
        ]:
            tab.go(page)
            tab.sees(words)
        tab.go("Label")
        expect(tab.class_box()).to_have_attribute("placeholder", re.compile("No classes yet"))
        tab.name_class("1")
        expect(tab.page.locator(".ssvq-candidate img").first).to_be_visible()
