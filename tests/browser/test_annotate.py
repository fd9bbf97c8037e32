"""The Annotate page, from a pasted sequence to records moved into the project."""

from tests.homology.families import Inventor


def test_paste_upload_and_move(tab, project, rows):
    make, view = Inventor(), project.snapshot()
    known, label = next(iter(view.state.evidence.items()))
    relative = make.mutant(view.records[known].sequence, 0.02)
    tab.open("annotate", project)
    tab.type("Or paste them", relative)
    tab.sees("Called: 1.")
    assert tab.column("label") == [label]
    tab.page.locator(".ssvq-id").first.wait_for()
    tab.fits(800)

    # This much goes to the background.
    strangers = "".join(f">s{n}\n{each}\n" for n, each in enumerate(make.unrelated(80, 300)))
    tab.upload("New sequences", "genome.faa", strangers.encode())
    tab.sees("Sequences: 81. Called: 1.")
    assert rows(tab.download("Download CSV"))["s0"]["label"] == ""
    assert project.snapshot().state.revision == view.state.revision
    tab.tick(0, 1)
    tab.click("Add 2 records to the project")
    tab.stored("2 records")
    added = set(project.snapshot().records.position) - set(view.records.position)
    assert added == {"s0", "s1"}
