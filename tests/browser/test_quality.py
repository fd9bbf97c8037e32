"""The Quality page: advice, audits and bulk acceptance."""

import re


def test_an_audit_is_blind_can_be_cancelled_and_is_kept(tab, project):
    project.set_labels({project.start_audit(1)[0]: "Surprise"})
    project.train()
    tab.open("quality", project).sees("Class sizes")
    tab.fits(800)
    tab.view("Error rate")
    tab.sees("2.5% to 100.0%")
    tab.page.get_by_role("spinbutton").fill("3")
    tab.click("Start an audit")
    shown = tab.read()
    assert shown == project.snapshot().audit_pending[0]
    tab.sees("drawn at random")
    tab.open("quality", project, "&part=Error+rate").sees("Finish the audit: 3 records to go")
    tab.click("Cancel the audit")
    tab.stored("Cancelled the audit")
    assert tab.column("state") == ["cancelled", "finished"]
    tab.sees("2.5% to 100.0%")
    tab.fits(800)


def test_bulk_acceptance_says_what_it_stored_and_contradicted_labels_are_released(tab, project):
    project.set_labels(dict(project.acceptable(0.0)[["id", "label"]].to_numpy()[::3]))
    table = project.acceptable()
    first, *rest = table["id"]
    tab.open("quality", project, "&part=Accept+in+bulk").sees("The model expects")
    wrong = next(name for name in table["label"] if name != table["label"][0])
    project.accept({first: wrong})
    tab.click(re.compile(r"Accept \d+ predictions"))
    tab.stored(f"Accepted {len(rest)} predictions")
    tab.click("Release 1 contradicted label")
    tab.stored(f"Cleared the label of {first}")
    labels = project.snapshot().state.labels
    assert {record for record, event in labels.items() if event.source == "accepted"} == set(rest)
