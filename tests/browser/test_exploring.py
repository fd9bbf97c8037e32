"""The Groups, Exemplars and Map pages, and the evidence that they open."""

import re

from playwright.sync_api import expect

from ssvq import File, Project
from tests.curation.test_evidence import protein

CHART = "document.querySelector('.ssvq-map').parentNode.ssvq"
ON_SCREEN = f"""() => {{
    const chart = {CHART}, locate = chart.locator(), box = chart.canvas.getBoundingClientRect();
    return Array.from(chart.visible, at => {{
        const [x, y] = locate(at);
        return [chart.positions[at], box.x + x, box.y + y, chart.series[at] > 0];
    }});
}}"""
"""The map's visible points in the order of drawing: position, x, y, and whether it is coloured."""


def test_a_group_is_named_before_there_are_labels(tab, home, few_proteins):
    project = Project.create(home / "unlabelled", few_proteins[0])
    project.train()
    tab.open("groups", project).sees("Representative")
    tab.fits(800)
    group = project.grouping().summary(1)
    tab.page.get_by_text("Evidence", exact=True).first.click()
    tab.sees("Distance tree")
    tab.fits(800)
    tab.pick_class("First")
    tab.click("Name group")
    tab.stored("First")
    state = project.snapshot().state
    assert state.evidence == {group.representative.id: "First"}
    assert state.open_hints.keys() == set(group.ids) - {group.representative.id}
    tab.page.get_by_text("Finest", exact=True).click()
    tab.sees(f"{len(project.grouping(2).groups)} groups")


def test_exemplars_are_searched_sorted_and_corrected(tab, project):
    table, titles = project.exemplars(), tab.page.locator(".ssvq-title")
    tab.open("exemplars", project).sees("Conservation along the exemplar")
    tab.page.get_by_text("A to Z").click()
    expect(titles).to_have_text(project.snapshot().state.classes)
    tab.type("Find a class", table["id"].iloc[0])
    expect(titles).to_have_text([table["label"].iloc[0]])
    tab.fits(800)
    tab.pick_class("Corrected")
    tab.click(re.compile("^(Label|Correct)$"))
    tab.stored("Corrected")
    assert project.snapshot().state.evidence[table["id"].iloc[0]] == "Corrected"


def test_the_map_keeps_its_zoom_filter_and_lasso_through_a_retrain(tab, project):
    project.delete_class(project.snapshot().state.classes[0])
    project.train()
    view, mouse = project.snapshot(), tab.page.mouse
    tab.open("map", project).sees("Whole map")
    tab.settle()
    points = tab.page.evaluate(ON_SCREEN)
    coloured = [point[3] for point in points]
    assert coloured == sorted(coloured) != coloured[::-1]
    position, x, y, _ = points[-1]
    mouse.move(x, y)
    expect(tab.page.locator(".ssvq-map-tip")).to_contain_text(view.records.ids[position])
    mouse.click(x, y)
    expect(tab.page.locator(".ssvq-id")).to_have_text(view.records.ids[position])

    hidden = view.state.classes[0]
    tab.page.locator(".ssvq-map-rows").get_by_role("button", name=hidden).click()
    tab.page.get_by_role("button", name="−").click()  # noqa: RUF001
    tab.click("Lasso")
    points, box = tab.page.evaluate(ON_SCREEN), tab.page.locator("canvas").bounding_box()
    edge = sorted(point[1] for point in points)[len(points) // 2]
    top, bottom, left = box["y"] + 3, box["y"] + box["height"] - 3, box["x"] + 3
    edge = round(edge)
    mouse.move(left, top)
    mouse.down()
    for corner in (edge, top), (edge, bottom), (left, bottom):
        mouse.move(*corner)
    mouse.up()
    caught = {view.records.ids[position] for position, x, *_ in points if x < edge}
    expect(tab.page.locator(".ssvq-group")).to_contain_text(f"{len(caught)} records")

    kept = next(record for record, name in view.state.evidence.items() if name != hidden)
    step = project.set_labels({kept: "Elsewhere"})
    tab.choose("Colour by", "Group")
    tab.choose("Colour by", "Class")
    tab.sees(f"Model of step {step} is up to date")
    expect(tab.page.locator(".ssvq-map-rows")).to_contain_text("Elsewhere")
    before = {position: place for position, *place, _ in points}
    after = {position: place for position, *place, _ in tab.page.evaluate(ON_SCREEN)}
    assert after[view.records.position[kept]] == before[view.records.position[kept]]
    assert len(after) < len(view.records.items)
    tab.fits(800)
    tab.pick_class("Western")
    tab.click(f"Label {len(caught)} records")
    tab.click("Yes, go on")
    tab.stored("Western")
    labels = project.snapshot().state.evidence
    assert {record for record in labels if labels[record] == "Western"} == caught


def test_an_audit_question_shows_references_and_a_stranger_takes_a_line(tab, project):
    project.add(File("stranger.fasta", f">stranger\n{protein(0)}\n".encode()))
    project.train()
    project.start_audit(3)
    tab.open("label", project, "&view=Audit")
    classes = tab.page.locator(".ssvq-reference > :nth-child(2)")
    expect(classes).to_have_text(project.snapshot().state.classes)
    assert tab.page.locator(".ssvq-verdict, .ssvq-candidate, .ssvq-hits").count() == 0
    tab.view("Find")
    tab.type("Find", "stranger")
    tab.tick(0)
    tab.sees("20 no better than chance")
    expect(tab.page.locator(".ssvq-verdict")).to_contain_text("No call")
    assert tab.page.locator(".ssvq-coverage, .ssvq-tree, .ssvq-stack").count() == 0
