"""The pages around the queue."""

import re

from playwright.sync_api import expect

from ssvq.curation.quality import audit


def newest(project):
    return project.snapshot().state.log[-1]


def test_exemplar_is_corrected(tab, project):
    tab.open("exemplars", project).sees("Conservation along the exemplar")
    record = tab.page.locator(".ssvq-id").first.text_content()
    tab.choose("Class", "Corrected")
    tab.sees("labels in 5 classes")
    assert project.snapshot().state.evidence[record] == "Corrected"


def test_map_is_clicked_for_evidence_and_lassoed_to_label(tab, project):
    project.draw_map()
    tab.open("map", project)
    area = tab.page.locator(".nsewdrag")
    area.wait_for()
    tab.settle()
    box, mouse = area.bounding_box(), tab.page.mouse
    x, y, position = tab.page.evaluate(
        """() => {
            const plot = document.querySelector(".js-plotly-plot"), axes = plot._fullLayout;
            const trace = plot._fullData.findLast(trace => trace.customdata);
            return [axes.xaxis.l2p(trace.x[0]), axes.yaxis.l2p(trace.y[0]), trace.customdata[0]];
        }"""
    )
    mouse.move(box["x"] + x, box["y"] + y, steps=3)
    tab.page.locator(".hovertext").wait_for()
    tab.settle()
    mouse.click(box["x"] + x, box["y"] + y)
    expect(tab.page.locator(".ssvq-id")).to_have_text(project.snapshot().records.items[position].id)

    tab.click("Close")
    tab.page.get_by_text("Lasso", exact=True).click()
    tab.page.wait_for_function(
        "document.querySelector('.js-plotly-plot')?.layout.dragmode == 'lasso'"
    )
    tab.settle()
    corners = [(0.5, 0.005), (0.5, 0.995), (0.995, 0.995), (0.995, 0.005), (0.5, 0.005)]
    for number, (across, down) in enumerate(corners):
        mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"], steps=4)
        if number == 0:
            mouse.down()
    mouse.up()
    tab.choose("Class", "Eastern")
    tab.click(re.compile(r"Label \d+ records"))
    tab.sees(re.compile(r"Labelled \d+ records"))
    layout, view = project.layout(), project.snapshot()
    east = [
        view.state.evidence.get(view.records.items[at].id) == "Eastern" for at in layout.positions
    ]
    assert layout.points[east, 0].min() > layout.points[[not e for e in east], 0].max()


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
