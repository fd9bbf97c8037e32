"""The Classes page, used as a curator would."""

from playwright.sync_api import expect


def open_class(tab, project, view):
    """Open a view of the first class, and return its name and the second's."""
    name, other = project.snapshot().state.classes[:2]
    accession = project.snapshot().state.facts(name).accession
    tab.open("classes", project, f"&class={accession}&view={view}")
    expect(tab.page.locator(".ssvq-class-heading h3")).to_contain_text(name)
    tab.settle()
    return name, other


def test_rename_stores_what_is_typed_and_warns_of_a_merge(tab, project):
    name, other = open_class(tab, project, "Change")
    before, heading = project.snapshot().state, tab.page.locator(".ssvq-class-heading h3")
    tab.click("Rename")
    tab.stored("Nothing was changed")
    tab.class_box().fill(other)
    tab.click("Rename")
    tab.sees("renaming merges the two")
    assert project.snapshot().state.revision == before.revision

    new = "<b>*new*</b> ![x](y)"
    tab.class_box().fill(new)
    tab.click("Rename")
    tab.stored(f"Renamed class {name} to {new}")
    expect(heading).to_have_text(f"{new} {before.facts(name).accession}")

    tab.page.get_by_placeholder("The class above it").fill(other)
    tab.click("Set parent")
    tab.stored(f"to {other};{new}")
    tab.fits(800)
    tab.click("Delete class")
    tab.stored("Deleted class")
    assert project.snapshot().state.classes == [c for c in before.classes if c != name]


def test_a_class_is_described_given_a_threshold_and_split(tab, project):
    name, _ = open_class(tab, project, "Describe")
    tab.page.get_by_role("textbox", name="Cross-references").fill("GO:0004672")
    tab.page.get_by_role("textbox", name="Definition").fill("Has <i>one</i> domain")
    tab.click("Save")
    tab.stored("Changed the definition")
    expect(tab.page.locator(".ssvq-class-heading")).to_contain_text("Has <i>one</i> domain")
    expect(tab.page.get_by_role("link", name="GO:0004672")).to_be_visible()

    tab.view("Profile")
    tab.sees("The proposed threshold")
    assert tab.download("Download logo").startswith(b"<svg")
    tab.page.get_by_role("spinbutton").fill("21.5")
    tab.click("Set threshold")
    tab.sees("Your threshold of 21.5 bits")
    assert project.snapshot().state.thresholds == {name: 21.5}

    tab.view("Members")
    tab.tick("curator", "predicted")
    tab.class_box().fill("Offshoot")
    tab.click("Split off")
    tab.stored("as Offshoot")
    state = project.snapshot().state
    assert state.sizes["Offshoot"] == 1 and list(state.hints.values()) == ["Offshoot"]
