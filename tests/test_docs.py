"""The manual's examples run as written, its links lead somewhere, and its reference is complete.

Commands that need a person or a server are in `console` blocks, which are not run.
"""

import re
import runpy
import shlex
import shutil

import pytest

import ssvq
from docs import make_api
from ssvq.cli import main
from ssvq.cli.arguments import parse
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
LINKED = [*PAGES, ROOT / "CHANGELOG.md", ROOT / "sample_data" / "README.md"]


def relative(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.M | re.S)


def links(page):
    """Each local link's file and anchor."""
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """The headings' anchors, as GitHub makes them."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def help_of(words, capsys):
    with pytest.raises(SystemExit):
        parse([*words, "--help"])
    return capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=relative)
def test_examples_run(page, samples, tmp_path, monkeypatch):
    shutil.copytree(samples, tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {}
    for language, block in re.findall(r"^```(sh|python)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            (tmp_path / "example.py").write_text(block, "utf-8")
            names = runpy.run_path("example.py", names)
            continue
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("ssvq ") and not line.startswith("ssvq app"):
                assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("page", LINKED, ids=relative)
def test_links_lead_to_a_file_and_a_heading(page):
    broken = [
        f"{target.name}#{anchor}"
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert not broken


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {target for target, _ in links(ROOT / "README.md")}


def test_the_api_page_is_current():
    assert make_api.PAGE.read_text("utf-8") == make_api.page(), "run python -m docs.make_api"


def test_the_api_page_has_every_method_that_the_manual_names():
    text = "\n".join(page.read_text("utf-8") for page in LINKED if page != make_api.PAGE)
    named = set(re.findall(r"[.`](\w+)[(`]", text))
    methods = {name for name in named if callable(getattr(ssvq.Project, name, None))}
    assert {"create", "set_labels", "split_class"} <= methods
    assert methods <= set(re.findall(r"^### Project\.(\w+)", prose(make_api.PAGE), re.M))


def test_the_cli_page_has_every_command_and_option(capsys):
    text = prose(ROOT / "docs" / "reference" / "cli.md")
    commands = re.findall(r"^    ([a-z-]+)", help_of([], capsys), re.M)
    assert {"classify", "edit-class"} <= set(commands)
    assert set(commands) == set(re.findall(r"^\| `([a-z][a-z-]*)[ `]", text, re.M))
    helps = "".join(help_of([command], capsys) for command in commands)
    offered = set(re.findall(r"^  (?:-\w[^,\n]*, )?(--[a-z-]+)", helps, re.M))
    assert {"--labels", "--output"} <= offered
    assert offered - set(re.findall(r"--[a-z-]+", text)) == set()


def test_the_citation_and_the_changelog_name_this_version():
    assert f"\nversion: {ssvq.__version__}\n" in (ROOT / "CITATION.cff").read_text("utf-8")
    assert re.findall(r"^## (.*)", prose(ROOT / "CHANGELOG.md"), re.M)[0] == ssvq.__version__


def test_an_import_returns_the_public_receipt(samples, tmp_path):
    project = ssvq.Project.create(tmp_path / "project", samples / "proteins.fasta")
    assert isinstance(project.import_labels(samples / "proteins_labels.csv"), ssvq.Receipt)
