"""The Load and Review pages."""

from playwright.sync_api import expect

from ssvq import File, Project, TableOptions

A, B = "MKVLAAGIVGLLLAQWERTY", "MSTNPKPQRKTKRNTNRRPQ"


def test_header_names_come_in_as_hints_under_a_receipt_of_losses(tab, home):
    before = set(home.iterdir())
    fasta = f">a Globin\n{A}\n>b hypothetical protein\n{B}\n>bad\nMK?V\n"
    tab.open().upload("Sequences", "mine.fasta", fasta.encode())
    tab.choose("Take labels from a header field or column (optional)", "name")
    tab.sees("Has a person verified the names in this field?")
    tab.settle()
    tab.click("Create project")
    expect(tab.page.locator(".ssvq-lost")).to_contain_text("'hypothetical protein' (1)")
    assert "--" not in "".join(tab.page.locator(".ssvq-receipt").all_text_contents())
    (folder,) = set(home.iterdir()) - before
    state = Project.open(folder).snapshot().state
    assert (state.labels, state.hints) == ({}, {"a": "Globin"})

    tab.type("Or paste them", f">a\n{A}\n")
    tab.click("Add to this project")
    tab.stored("Nothing was changed.")
    tab.page.get_by_text("Remove records").click()
    tab.tick("bad")
    tab.click("Remove 1 record")
    tab.stored("bad")
    assert [record.id for record in Project.open(folder).snapshot().records.items] == ["a", "b"]
    tab.fits(800)


def test_a_waiting_upload_survives_a_retrain_and_a_lost_one_is_named(tab, project):
    record, other = project.suggest(2)
    project.set_labels({other: "Stale"})
    tab.open("", project).upload("Label table", "more.csv", f"id,label\n{record},New\n".encode())
    tab.page.get_by_text("Settings", exact=True).click()
    tab.sees("is up to date")
    tab.settle()
    expect(tab.page.locator("details[open]").filter(has_text="Settings")).to_have_count(1)
    tab.click("Add to this project")
    tab.stored("Stored 1 label.")

    tab.upload("Label table", "lost.csv", f"id,label\n{record},Other\n".encode())
    tab.page.reload()
    tab.sees("The label table was lost")


def test_review_takes_a_proposed_name_and_exports(tab, project, few_proteins, rows):
    answers = dict(few_proteins[1])
    wrong = next(record for record in answers if record not in project.snapshot().state.labels)
    right = answers[wrong]
    answers[wrong] = next(name for name in answers.values() if name != right)
    table = "id\tlabel\n" + "".join(f"{record}\t{name}\n" for record, name in answers.items())
    project.import_labels(File("names", table.encode()), TableOptions(unverified=True))
    project.train()
    tab.open("review", project).tick(wrong)
    tab.click("Take the proposed name")
    tab.stored(right)
    assert rows(tab.download("review as CSV"))[wrong]["verdict"] == "corrected"
    tab.fits(800)
