"""The manual's `sh` and `python` blocks run as written, and its links lead somewhere.

Commands that need a person or a server are in `console` blocks, which are not run.
"""

import re
import runpy
import shlex
import shutil

import pytest

from ssvq.cli import main
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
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
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target
