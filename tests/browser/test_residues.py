"""The Residues page, the settings, and the offer of a language model."""

from uuid import uuid4

from playwright.sync_api import expect

from ssvq import Project
from tests.language.invented import Enzymes, fasta, random_proteins, write_tiny_model


def test_residues(tab, home, tmp_path):
    enzymes, names = Enzymes(160), ["Asp", "<i>Lys</i>", "Glu", "Phe"]
    project = Project.create(home / uuid4().hex, fasta(tmp_path / "in.fasta", enzymes.sequences))
    project.set_labels({f"p{n}": names[n % 4] for n in range(60)})
    project.train()
    tab.open("residues", project).sees("Choose two classes")
    tab.choose("First class", "Asp")
    tab.choose("Second class", "<i>Lys</i>")
    tab.sees("15 of Asp and 15 of <i>Lys</i>")
    assert set(tab.column("position")[:3]) == {"21", "48", "72"}
    tab.type("Number the positions on", f"MMMMM{enzymes.root}")
    tab.sees("numbered on the given sequence")
    assert b"\n26," in tab.download("Download table")
    tab.fits(800)

    tab.open("residues", project, "&record=p3").sees("p3 sides with Phe")
    tab.type("Record", "nobody")
    tab.sees("No single record has the ID")
    tab.view("What the model learnt")
    tab.sees("held-out labels are predicted better")
    assert set(tab.column("position")[:3]) == {"21", "48", "72"}


def test_the_offer_of_a_language_model(tab, home, tmp_path):
    project = Project.create(home / uuid4().hex, fasta(tmp_path / "in.fasta", random_proteins(40)))
    project.train()
    tab.open("", project).sees("100% of the records have no significant hit")
    expect(tab.button("Use the language model")).to_be_enabled()
    assert project.snapshot().settings.scoring.language_model is None


def test_settings(new_tab, project, tmp_path):
    first, second = new_tab().open("", project), new_tab().open("", project)
    for tab in first, second:
        tab.page.get_by_text("Settings", exact=True).click()
    first.page.get_by_role("textbox", name="Project name").fill("Renamed")
    first.click("Save settings")
    first.stored("Saved the name.")

    rate = second.page.get_by_role("spinbutton", name="Error rate")
    rate.fill("5")
    second.click("Save settings")
    expect(second.page.locator(".ssvq-refusal")).to_contain_text("between 0 and 1")
    rate.fill("0.2")
    second.click("Save settings")
    second.stored("Saved the error rate.")
    settings = project.snapshot().settings
    assert (settings.name, settings.error_rate) == ("Renamed", 0.2)
    second.click("Save settings")
    second.stored("Nothing was changed.")

    second.choose("Protein language model", "From a folder")
    second.type("The model's folder", str(tmp_path))
    second.click("Save settings")
    expect(second.page.locator(".ssvq-refusal")).to_contain_text("has no config.json")
    write_tiny_model(tmp_path)
    second.click("Save settings")
    second.stored("Saved the scoring.")
    assert project.snapshot().settings.scoring.language_model == str(tmp_path)
    second.fits(800)
