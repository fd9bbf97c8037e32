"""The pages around the queue."""

import re

from ssvq.curation.quality import audit


def newest(project):
    return project.snapshot().state.log[-1]


def test_audit_is_blind_and_bulk_acceptance_spares_peoples_labels(tab, project):
    tab.open("quality", project).sees("Class sizes")
    tab.view("Doubts")
    tab.sees("Suspect labels")
    tab.view("Error rate")
    tab.sees("Copying the best hit")
    tab.page.get_by_role("spinbutton").fill("3")
    tab.click("Start an audit")
    for _ in range(3):
        tab.read()
        assert tab.page.locator(".ssvq-verdict, .ssvq-candidate").count() == 0
        tab.press("n")
    tab.go("Quality")
    tab.view("Error rate")
    low, high = audit.report(project.snapshot()).interval
    tab.sees(f"{low:.1%} to {high:.1%}")

    tab.sees("is up to date")
    people = project.snapshot().state.evidence
    tab.view("Accept in bulk")
    tab.click(re.compile(r"Accept \d+ predictions"))
    tab.sees(re.compile(r"Accepted \d+ predictions"))
    assert {event.source for event in newest(project).events} == {"accepted"}
    assert project.snapshot().state.evidence == people
