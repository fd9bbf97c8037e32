"""A small trained project."""

import pytest

from ssvq import Project


@pytest.fixture
def project(tmp_path, few_proteins):
    made = Project.create(tmp_path / "project", few_proteins[0])
    made.set_labels(dict(sorted(few_proteins[1].items())[::4]))
    made.train()
    return made
